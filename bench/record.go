package bench

import (
	"github.com/twinbench/twinbench/internal/stage/plan"
	"github.com/twinbench/twinbench/internal/stage/record"
	"github.com/twinbench/twinbench/results"
)

// ErrChanged means that a results file comes from other sources or settings.
var ErrChanged = record.ErrChanged

// A Record ties measurements to a results file: it says which are there
// already, and adds the rest as they finish. It is safe for concurrent use.
type Record struct {
	file *record.File
}

// NewRecord returns the record that a store holds. With a nil store, rows are only kept in memory.
func NewRecord(store *results.Store) *Record { return &Record{file: record.NewFile(store)} }

// Resumed returns the row that the file held, when it was opened, for the same case and card as row.
func (r *Record) Resumed(row results.Row) (results.Row, bool) { return r.file.Resumed(row) }

// Missing returns the cases that the file lacks. It refuses a file
// whose rows come from other sources or settings, and says what changed.
func (r *Record) Missing(settings Settings, cases [][]Trial) ([][]Trial, error) {
	if !r.file.Resuming() {
		return cases, nil
	}
	planned := record.Planned{Cache: string(settings.Cache)}
	var missing [][]Trial
	for _, trials := range cases {
		whole := true
		for _, row := range Rows(settings, trials...) {
			planned.Add(row)
			_, resumed := r.Resumed(row)
			whole = whole && resumed
		}
		if !whole {
			missing = append(missing, trials)
		}
	}
	if err := r.file.CheckUnchanged(&planned); err != nil {
		return nil, err
	}
	return missing, nil
}

// Add appends, in one piece, those of the rows that the file lacks.
func (r *Record) Add(rows ...results.Row) error { return r.file.Add(rows...) }

// Rows returns the rows that were resumed and those added since.
func (r *Record) Rows() []results.Row { return r.file.Rows() }

// Rows returns the rows that trials measured together will have, with only
// the columns that are known beforehand. They identify the trials in a file.
func Rows(settings Settings, trials ...Trial) []results.Row {
	spelt := settings.withDefaults(devicesOf(trials)).forRecord()
	rows := make([]results.Row, len(trials))
	for i, t := range trials {
		rows[i] = record.Blank(plan.Trial(t), spelt)
	}
	return rows
}

// SavedFile returns the name under which [Settings.Save] stores one buffer of a row's case.
func SavedFile(row results.Row, buffer string) string { return record.SavedFile(row, buffer) }
