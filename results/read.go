package results

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/twinbench/twinbench/internal/base/textfile"
)

// ErrTorn means that a file ends in the middle of a row, as after a crash. The rows before it are returned with this error.
var ErrTorn = errors.New("the last line is cut short")

// Read reads results in CSV or JSON. A CSV may have been through a spreadsheet: it may have another
// encoding, separator or decimal mark, moved or added columns, empty rows, and a title.
func Read(r io.Reader) ([]Row, error) {
	data, err := io.ReadAll(r)
	if err != nil {
		return nil, err
	}
	switch text := textfile.Decode(data); {
	case text == "":
		return nil, errors.New("it is empty, as after a run that was killed before its first row")
	case strings.HasPrefix(text, "PK\x03\x04"):
		return nil, errors.New("it is a spreadsheet's own format, or an archive: save it as CSV")
	case strings.HasPrefix(strings.TrimSpace(text), "{"):
		return readJSON([]byte(text))
	default:
		return readCSV(text)
	}
}

// ReadFile is [Read] for a named file.
func ReadFile(path string) ([]Row, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	rows, err := Read(f)
	if err != nil {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return rows, err
}

// AddedColumns returns the columns of a results CSV that are not the format's, which [Read] leaves out.
func AddedColumns(path string) []string {
	data, _ := os.ReadFile(path) // ReadFile says what is wrong with a file
	s, _ := findHeader(textfile.Decode(data))
	return slices.DeleteFunc(s.names, func(name string) bool { return name == "" || slices.Contains(columnNames, name) })
}

// sheet is the part of a CSV from its header on.
type sheet struct {
	text      string
	separator rune
	names     []string
	skipped   int // lines before the header
}

func (s sheet) reader() *csv.Reader {
	r := csv.NewReader(strings.NewReader(s.text))
	r.Comma, r.FieldsPerRecord, r.ReuseRecord, r.TrimLeadingSpace = s.separator, -1, true, s.separator != '\t'
	return r
}

func columnName(cell string) string {
	return strings.ReplaceAll(strings.ToLower(strings.Trim(cell, " \u00a0\ufeff")), " ", "_")
}

// findHeader looks among the first lines for one that has the columns of a results file.
func findHeader(text string) (sheet, error) {
	for line := 0; line < 50 && text != ""; line++ {
		first, rest, _ := strings.Cut(text, "\n")
		for _, separator := range ",;\t|" {
			s := sheet{first, separator, nil, line}
			cells, _ := s.reader().Read()
			for _, cell := range cells {
				s.names = append(s.names, columnName(cell))
			}
			if s.text = text; slices.Contains(s.names, "workload") && slices.Contains(s.names, "status") {
				return s, nil
			}
		}
		text = rest
	}
	return sheet{}, errors.New("it is not a results file: no line near its start has the columns workload and status")
}

// places returns where each of a row's columns stands, or -1.
func (s sheet) places() ([]int, error) {
	var places []int
	for _, name := range columnNames {
		i := slices.Index(s.names, name)
		if places = append(places, i); i >= 0 && slices.Contains(s.names[i+1:], name) {
			return nil, fmt.Errorf("line %d: there are two columns named %s", s.skipped+1, name)
		} else if i < 0 && slices.Contains([]string{"variant", "size", "params", "local", "backend", "median_us"}, name) {
			return nil, fmt.Errorf("line %d: the column %s is missing", s.skipped+1, name)
		}
	}
	return places, nil
}

var decimalComma = regexp.MustCompile(`,(\d{1,2}|\d{4,})$|^0,|\d{4},\d+$`)

// survey refuses a newer format before anything else in it can confuse, and finds whether the decimal mark is a comma.
func (s sheet) survey() (commas bool, err error) {
	r, format := s.reader(), slices.Index(s.names, "format")
	commas = s.separator == ';' // where no number says otherwise
	_, _ = r.Read()
	for row := range 200 {
		cells, err := r.Read()
		if err != nil {
			break
		}
		if row == 0 && format >= 0 && format < len(cells) {
			if err := (column{"format", formatVersion{}}).set(cells[format], false); errors.Is(err, errNewer) {
				return false, err
			}
		}
		for i, cell := range cells[:min(len(cells), len(s.names))] {
			if name := s.names[i]; strings.HasSuffix(name, "_us") && name != "round_medians_us" && slices.Contains(columnNames, name) {
				if decimalComma.MatchString(cell) {
					return true, nil
				} else if decimalComma.MatchString(strings.NewReplacer(".", ",", ",", "").Replace(cell)) && strings.LastIndex(cell, ".") > strings.LastIndex(cell, ",") {
					return false, nil
				}
			}
		}
	}
	return commas, nil
}

func readCSV(text string) (rows []Row, err error) {
	s, err := findHeader(text)
	if err != nil {
		return nil, err
	}
	commas, err := s.survey()
	if err != nil {
		return nil, err
	}
	places, err := s.places()
	if err != nil {
		return nil, err
	}
	r, width, status := s.reader(), slices.Max(places)+1, slices.Index(s.names, "status")
	rows = make([]Row, 0, min(strings.Count(s.text, "\n"), len(s.text)/len(s.names)))
	for {
		cells, err := r.Read()
		torn := r.InputOffset() == int64(len(s.text)) && !strings.HasSuffix(s.text, "\n")
		if bad, ok := errors.AsType[*csv.ParseError](err); ok && torn && !strings.Contains(s.text[strings.LastIndex(s.text, `"`)+1:], "\n") {
			return rows, fmt.Errorf("line %d: %w", s.skipped+bad.StartLine, ErrTorn)
		} else if ok {
			return nil, fmt.Errorf("line %d: %w", s.skipped+bad.StartLine, bad.Err)
		} else if err != nil {
			return rows, nil
		}
		line, _ := r.FieldPos(0)
		line += s.skipped
		switch filled := func(cell string) bool { return strings.TrimSpace(cell) != "" }; {
		case !slices.ContainsFunc(cells, filled), status < len(cells) && columnName(cells[status]) == "status":
			continue // an empty row, or the header, which stands again where files were joined
		case torn && (len(cells) < width || s.names[width-1] == "format" && cells[width-1] == ""):
			return rows, fmt.Errorf("line %d: %w", line, ErrTorn)
		case len(cells) < width || slices.ContainsFunc(cells[min(len(s.names), len(cells)):], filled):
			return nil, fmt.Errorf("line %d: it has %d cells, and the header %d", line, len(cells), len(s.names))
		}
		rows = append(rows, Row{})
		row := &rows[len(rows)-1]
		for k, c := range row.columns() {
			if places[k] >= 0 && err == nil {
				err = c.set(unneutralise(strings.TrimRight(cells[places[k]], " \u00a0")), commas)
			}
		}
		if !slices.Contains(s.names, "traits") {
			row.migrate()
		}
		if err == nil || errors.Is(err, errNewer) { // as a row of totals would seem to be
			err = cmp.Or(row.validate(), err)
		}
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", line, err)
		}
	}
}
