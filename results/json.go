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

func readJSON(data []byte) ([]Row, error) {
	var file struct {
		Format json.Number
		Rows   json.RawMessage
	}
	if err := json.Unmarshal(data, &file); err != nil {
		return nil, fmt.Errorf("it is not valid JSON: %w", err)
	}
	if file.Format == "" || file.Rows == nil {
		return nil, errors.New(`it is not a results file: it lacks "format" and "rows"`)
	}
	if err := checkFormat(file.Format.String()); err != nil {
		return nil, err
	}
	var objects []map[string]json.RawMessage
	if err := json.Unmarshal(file.Rows, &objects); err != nil {
		return nil, errors.New(`"rows" is not a list of objects`)
	}
	rows := make([]Row, len(objects))
	for i, object := range objects {
		if err := rows[i].fillFromJSON(object); err != nil {
			return nil, fmt.Errorf("row %d: %w", i+1, err)
		}
	}
	return rows, nil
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
		var text string
		if json.Unmarshal(raw, &text) != nil { // a number, or a list of them
			text = strings.ReplaceAll(strings.Trim(string(raw), "[]"), ",", " ")
		}
		if err := c.set(text, false); err != nil {
			return err
		}
	}
	if object["traits"] == nil {
		r.migrate()
	}
	return cmp.Or(r.refuseStray(stray), r.validate())
}
