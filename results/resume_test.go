package results

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/twinbench/twinbench/internal/base/files"
)

func save(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "r.csv")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestResumeKeepsEveryCell(t *testing.T) {
	released := string(must(os.ReadFile(example)))
	noted := func(_, cells []string) []string { return slices.Concat([]string{"caf\xe9"}, cells, []string{"=A1"}) }
	added := sampleRows()
	added[0].SamplesUS = nil
	for name, text := range map[string]string{
		"released":        released,
		"no last newline": strings.TrimSpace(released),
		"own columns":     "\ufeffMy title\n\n" + resave(',', noted),
		"decimal commas":  resave(';', eachCell("", `^([\d]+)\.([\de-]+)$`, "$1,$2")),
		"joined":          released + ",,\n" + released,
		"present columns": strings.Replace(plainHeader+string(plain.encode(added[:1])), "\n", ",note\n", 2),
	} {
		path := save(t, text)
		want := append(must(ReadFile(path)), added...)
		write(t, path, Resume, added...)
		if got, err := ReadFile(path); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: %d rows of %d, %v", name, len(got), len(want), err)
		}
		lines := strings.Split(string(must(os.ReadFile(path))), "\n")
		for i, line := range strings.Split(text, "\n") {
			if !strings.HasPrefix(lines[i], strings.TrimSuffix(line, "\r")) {
				t.Fatalf("%s: line %d was %q and is %q", name, i+1, line, lines[i])
			}
		}
	}
}

func TestAnOldFileChangesOnlyWithARowAndStaysLocked(t *testing.T) {
	released := string(must(os.ReadFile(example)))
	path := save(t, released)
	write(t, path, Resume)
	if string(must(os.ReadFile(path))) != released {
		t.Error("a run that added nothing changed the file")
	}
	mode := must(os.Stat(path)).Mode()
	s := must(OpenStore(path, Resume))
	if err := s.Append(sampleRows()...); err != nil {
		t.Fatal(err)
	}
	if err := files.WriteText(path, "lost"); !errors.Is(err, ErrBusy) {
		t.Errorf("a second writer got %v", err)
	}
	if err := s.Close(); err != nil || must(os.Stat(path)).Mode() != mode {
		t.Errorf("its permissions changed (%v)", err)
	}
	if left := must(os.ReadDir(filepath.Dir(path))); len(left) != 1 {
		t.Errorf("it left %v", left)
	}
}

func TestAUsersColumnWithALaterNameIsTheirOwn(t *testing.T) {
	own := func(_, cells []string) []string { return append(cells, "drift", "checked", "disturbance") }
	path := save(t, resave(',', own))
	if !reflect.DeepEqual(must(ReadFile(path)), must(ReadFile(example))) {
		t.Error("the column changed the rows")
	}
	if _, err := OpenStore(path, Resume); err == nil || !strings.Contains(err.Error(), "rename it") {
		t.Errorf("resuming gave %v", err)
	}
}

func TestATearAtAnyByteDamagesNoRow(t *testing.T) {
	row := sampleRows()[0]
	row.SamplesUS = nil
	first := plainHeader + string(plain.encode([]Row{row}))
	last := strings.TrimSuffix(string(plain.encode([]Row{row})), "\n")
	for size := 1; size < len(last); size++ {
		rows, err := Read(strings.NewReader(first + last[:size]))
		if !errors.Is(err, ErrTorn) || !reflect.DeepEqual(rows, []Row{row}) {
			t.Fatalf("cut after %q: %+v, %v", last[:size], rows, err)
		}
	}
	for _, drift := range []Figure{Of(0.25), {}} {
		row.Drift = drift
		text := strings.TrimSuffix(plainHeader+string(plain.encode([]Row{row, row})), "\n")
		if rows, err := Read(strings.NewReader(text)); err != nil || !reflect.DeepEqual(rows, []Row{row, row}) {
			t.Errorf("without a last line end: %+v, %v", rows, err)
		}
	}
}

func TestAStrayByteMattersOnlyWhereItNamesACase(t *testing.T) {
	want := sampleRows()[0]
	want.SamplesUS = nil
	want.Message = "5 \ufffds"
	var asCSV, asJSON strings.Builder
	_ = WriteCSV(&asCSV, []Row{want})
	_ = WriteJSON(&asJSON, []Row{want})
	for where, text := range map[string]string{"line 2": asCSV.String(), "row 1": asJSON.String()} {
		rows, err := Read(strings.NewReader(strings.Replace(text, "\ufffd", "\xb5", 1)))
		if err != nil || !reflect.DeepEqual(rows, []Row{want}) {
			t.Errorf("in the message: %+v, %v", rows, err)
		}
		_, err = Read(strings.NewReader(strings.Replace(text, "naive", "na\xefve", 1)))
		if err == nil || err.Error() != where+": "+strayError("variant").Error() {
			t.Errorf("in the variant: %v", err)
		}
		_, err = Read(strings.NewReader(strings.Join(strings.Split(text, ""), "\x00")))
		if err == nil || !strings.Contains(err.Error(), "UTF-16 without a byte-order mark") {
			t.Errorf("as UTF-16 without a mark: %v", err)
		}
	}
}

func TestAnUntimedLastRowNeedsNoLineEnd(t *testing.T) {
	timed := steady(5).with(disturbedBy(0.2))
	skipped := Row{Workload: timed.Workload, Status: Skipped}
	text := strings.TrimSuffix(plainHeader+string(plain.encode([]Row{timed, skipped})), "\n")
	if rows, err := Read(strings.NewReader(text)); err != nil || len(rows) != 2 {
		t.Errorf("%d rows, %v", len(rows), err)
	}
}
