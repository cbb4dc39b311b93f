package results

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// WriteJSON writes rows as {"format": 1, "rows": [...]}. A row has the CSV's
// columns as keys, with null for an unmeasured figure, and every sample in samples_us.
func WriteJSON(w io.Writer, rows []Row) error {
	out := bufio.NewWriter(w)
	fmt.Fprintf(out, "{\"format\": %d, \"rows\": [", Format)
	for i := range rows {
		var members []string
		for _, c := range rows[i].jsonColumns() {
			members = append(members, fmt.Sprintf("%q: %s", c.name, c.json()))
		}
		fmt.Fprintf(out, "%s\n  {%s}", strings.Repeat(",", min(i, 1)), strings.Join(members, ", "))
	}
	fmt.Fprint(out, "\n]}\n")
	return out.Flush()
}

func (r *Row) jsonColumns() []column {
	return append(r.columns(), column{name: "samples_us", field: &r.SamplesUS})
}

func (c column) json() string {
	switch field := c.field.(type) {
	case *Figure:
		if !field.Valid {
			return "null"
		}
		if !math.IsInf(field.Value, 0) && !math.IsNaN(field.Value) { // which JSON can only hold as text
			return c.text()
		}
	case *[]float64:
		return "[" + strings.ReplaceAll(c.text(), " ", ", ") + "]"
	case formatVersion:
		return c.text()
	}
	quoted, _ := json.Marshal(c.text()) // a string always marshals
	return string(quoted)
}

var errNoList = errors.New(`"rows" is not a list of objects`)

// jsonFile decodes a row at a time, so that a large file's text is never in memory.
type jsonFile struct {
	*json.Decoder
	format json.Number
	rows   []Row
}

func readJSON(r io.Reader) ([]Row, error) {
	f := jsonFile{Decoder: json.NewDecoder(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))}
	err := f.readObject()
	_, malformed := errors.AsType[*json.SyntaxError](err)
	switch {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return nil, errors.New("it is not valid JSON: it is cut short")
	case malformed:
		return nil, fmt.Errorf("it is not valid JSON: %w", err)
	case err != nil:
		return nil, err
	case f.format == "" || f.rows == nil:
		return nil, errors.New(`it is not a results file: it lacks "format" and "rows"`)
	}
	return f.rows, nil
}

func (f *jsonFile) readObject() error {
	if _, err := f.Token(); err != nil {
		return err
	}
	for f.More() {
		if err := f.readMember(); err != nil {
			return err
		}
	}
	if _, err := f.Token(); err != nil {
		return err
	}
	if _, err := f.Token(); !errors.Is(err, io.EOF) {
		return cmp.Or(err, errors.New("it is not valid JSON: there is more after its end"))
	}
	return nil
}

func (f *jsonFile) readMember() error {
	key, err := f.Token()
	if err != nil {
		return err
	}
	switch strings.ToLower(fmt.Sprint(key)) {
	case "format":
		if err := f.Decode(&f.format); err != nil {
			return fmt.Errorf("format is not a version: %w", err)
		}
		return checkFormat(f.format.String())
	case "rows":
		return f.readRows()
	}
	return f.Decode(new(json.RawMessage))
}

func (f *jsonFile) readRows() error {
	if start, err := f.Token(); start != json.Delim('[') {
		return cmp.Or(err, errNoList)
	}
	f.rows = []Row{}
	for f.More() {
		var object map[string]json.RawMessage
		err := f.Decode(&object)
		if _, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			return errNoList
		}
		if err != nil {
			return err
		}
		var row Row
		if err := row.fillFromJSON(object); err != nil {
			return fmt.Errorf("row %d: %w", len(f.rows)+1, err)
		}
		f.rows = append(f.rows, row)
	}
	_, err := f.Token()
	return err
}

func (r *Row) fillFromJSON(object map[string]json.RawMessage) error {
	var stray []string
	for _, c := range r.jsonColumns() {
		raw, present := object[c.name]
		if !present {
			continue
		}
		if !utf8.Valid(raw) { // which Unmarshal marks without a word
			stray = append(stray, c.name)
		}
		if err := c.set(jsonText(raw), false); err != nil {
			return err
		}
	}
	if object["traits"] == nil {
		r.migrate()
	}
	return cmp.Or(r.refuseStray(stray), r.validate())
}

// jsonText spells a valid JSON value as a CSV's cell.
func jsonText(raw json.RawMessage) string {
	if raw[0] != '"' && string(raw) != "null" { // a number, or a list of them
		return strings.ReplaceAll(strings.Trim(string(raw), "[]"), ",", " ")
	}
	var text string
	_ = json.Unmarshal(raw, &text) // a string or null always fits
	return text
}
