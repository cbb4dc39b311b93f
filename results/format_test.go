package results

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"testing"
)

// cells returns each row of a CSV or JSON file by its columns' names, without this package's reader.
func cells(data []byte) (rows []map[string]any) {
	var file struct{ Rows []map[string]any }
	if json.Unmarshal(data, &file) == nil {
		return file.Rows
	}
	lines := must(csv.NewReader(bytes.NewReader(data)).ReadAll())
	for _, line := range lines[1:] {
		row := map[string]any{}
		for i, name := range lines[0] {
			row[name] = line[i]
		}
		rows = append(rows, row)
	}
	return rows
}

func TestColumnsAreOnlyEverAppended(t *testing.T) {
	var again bytes.Buffer
	if err := WriteCSV(&again, must(ReadFile(example))); err != nil {
		t.Fatal(err)
	}
	written := bytes.Split(again.Bytes(), []byte("\n"))
	for i, line := range bytes.Split(must(os.ReadFile(example)), []byte("\n")) {
		if !bytes.HasPrefix(written[i], line) {
			t.Fatalf("line %d was\n%s\nand is written as\n%s", i+1, line, written[i])
		}
	}
}

// The files in testdata are as releases stored them. A new format adds its own, and none is ever rewritten.
func TestStoredFilesOpenWhole(t *testing.T) {
	paths := must(filepath.Glob("testdata/format*"))
	if len(paths) != 2*Format {
		t.Errorf("each format needs a CSV and a JSON file, and there are %v", paths)
	}
	for _, path := range paths {
		var again bytes.Buffer
		write := WriteCSV
		if filepath.Ext(path) == ".json" {
			write = WriteJSON
		}
		if err := write(&again, must(ReadFile(path))); err != nil {
			t.Fatal(err)
		}
		stored, read := cells(must(os.ReadFile(path))), cells(again.Bytes())
		if len(read) != len(stored) || len(stored) == 0 {
			t.Fatalf("%s: %d rows of %d", path, len(read), len(stored))
		}
		for i, row := range stored {
			for name, want := range row {
				if name != "format" && !reflect.DeepEqual(read[i][name], want) {
					t.Errorf("%s: row %d: %s was %v, and is %v", path, i+1, name, want, read[i][name])
				}
			}
		}
	}
}
