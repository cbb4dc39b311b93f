// Package t4 reads and writes tuning results in the T4 format, which Kernel Tuner and KTT share.
package t4

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/base/textfile"
	"github.com/twinbench/twinbench/internal/base/units"
	"github.com/twinbench/twinbench/results"
	"github.com/twinbench/twinbench/workload"
)

// maxBytes is the largest file, unpacked.
const maxBytes = 2 << 30

// Result is one configuration's.
type Result struct {
	Params workload.Params // in the file's order
	Status results.Status
	TimeUS float64
}

var statuses = map[string]results.Status{"correct": results.OK, "correctness": results.Wrong, "compile": results.BuildError,
	"runtime": results.Fault, "timeout": results.Timeout, "constraints": results.Skipped}

type file struct {
	SchemaVersion string `json:"schema_version"`
	Metadata      struct {
		TimeUnit string `json:"timeunit"`
	} `json:"metadata"`
	Results []entry `json:"results"`
}

type entry struct {
	Timestamp     string          `json:"timestamp,omitempty"`
	Configuration json.RawMessage `json:"configuration"`
	Times         struct {
		Compilation any     `json:"compilation_time,omitempty"`
		Runtimes    numbers `json:"runtimes,omitempty"`
	} `json:"times"`
	Invalidity   string        `json:"invalidity"`
	Correctness  any           `json:"correctness"`
	Measurements []measurement `json:"measurements"`
	Objectives   []any         `json:"objectives"`
}

type measurement struct {
	Name  string `json:"name"`
	Value any    `json:"value"`
	Unit  string `json:"unit"`
}

// numbers is a list of times. In its place a failed measurement may have a text, or a list of them.
type numbers []float64

func (n *numbers) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, (*[]float64)(n)) != nil {
		*n = nil
	}
	return nil
}

// Read reads a .json file, which may be compressed with gzip. Of a configuration that is listed twice it keeps the first.
func Read(path string) ([]Result, error) {
	f, err := textfile.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	all, err := read(bufio.NewReader(f))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return all, nil
}

func read(in *bufio.Reader) (all []Result, err error) {
	var r io.Reader = in
	if magic, _ := in.Peek(2); string(magic) == "\x1f\x8b" {
		if r, err = gzip.NewReader(in); err != nil {
			return nil, err
		}
	}
	data, err := io.ReadAll(io.LimitReader(r, maxBytes+1))
	if err != nil {
		return nil, fmt.Errorf("it is damaged: %w", err)
	} else if len(data) > maxBytes {
		return nil, fmt.Errorf("it is over the limit of %s, unpacked", units.Bytes(maxBytes))
	}
	var f file
	// Python writes NaN and Infinity, which JSON lacks.
	if err := json.Unmarshal([]byte(strings.NewReplacer(" NaN", " null", " Infinity", " null").Replace(textfile.Decode(data))), &f); err != nil {
		return nil, fmt.Errorf("it is not a T4 results file: %w", err)
	} else if len(f.Results) == 0 {
		return nil, errors.New(`it is not a T4 results file, or is empty: it has no "results"`)
	}
	seen := map[string]bool{}
	for i, e := range f.Results {
		result, err := e.result(f.Metadata.TimeUnit)
		if err == nil && i > 0 {
			result.Params, err = inOrderOf(all[0].Params, result.Params)
		}
		if err != nil {
			return nil, fmt.Errorf("result %d: %w", i+1, err)
		}
		if key := fmt.Sprintf("%q", result.Params); !seen[key] {
			seen[key], all = true, append(all, result)
		}
	}
	return all, nil
}

func inOrderOf(first, params workload.Params) (ordered workload.Params, err error) {
	for _, p := range first {
		if i := slices.IndexFunc(params, func(q backend.Define) bool { return q.Name == p.Name }); i >= 0 {
			ordered = append(ordered, params[i])
		}
	}
	if len(ordered) != len(first) || len(params) != len(first) {
		return nil, errors.New("its configuration has other parameters than the first result's")
	}
	return ordered, nil
}

func (e entry) result(unit string) (r Result, err error) {
	decoder := json.NewDecoder(bytes.NewReader(e.Configuration))
	if open, _ := decoder.Token(); open != json.Delim('{') || !decoder.More() {
		return r, errors.New("it has no configuration")
	}
	for decoder.More() { // the whole file was valid JSON, so these cannot fail
		name, _ := decoder.Token()
		var value json.RawMessage
		_ = decoder.Decode(&value)
		text := strings.Join(strings.Fields(string(value)), "")
		_ = json.Unmarshal(value, &text)
		r.Params = append(r.Params, backend.Define{Name: fmt.Sprint(name), Value: text})
	}
	if r.Status = cmp.Or(statuses[cmp.Or(strings.ToLower(e.Invalidity), "correct")], results.Fault); r.Status != results.OK {
		return r, nil
	}
	time := math.NaN()
	i := slices.IndexFunc(e.Measurements, func(m measurement) bool { return strings.EqualFold(m.Name, "time") })
	if i < 0 {
		i = slices.IndexFunc(e.Measurements, func(m measurement) bool { return strings.Contains(strings.ToLower(m.Name), "duration") })
	}
	if i >= 0 {
		unit = cmp.Or(e.Measurements[i].Unit, unit)
		time, _ = strconv.ParseFloat(fmt.Sprint(e.Measurements[i].Value), 64) // a failure's text gives 0
	} else if len(e.Times.Runtimes) > 0 {
		time = results.Median(e.Times.Runtimes)
	}
	scale, known := map[string]float64{"": 1e3, "m": 1e3, "milli": 1e3, "mili": 1e3, "second": 1e6, "s": 1e6, "u": 1, "µ": 1, "micro": 1, "n": 1e-3, "nano": 1e-3}[unitStem(unit)]
	switch {
	case !known:
		return r, fmt.Errorf("the unit of time %q is unknown", unit)
	case e.Correctness == 0.0 || e.Correctness == false:
		r.Status = results.Wrong
	case !(time > 0 && time < 1e19): // Kernel Tuner has marked failures with 1e20
		r.Status = results.Fault
	default:
		r.TimeUS = time * scale
	}
	return r, nil
}

// unitStem returns a unit's prefix, or the unit if it has none.
func unitStem(unit string) string {
	unit = strings.ToLower(unit)
	singular := cmp.Or(strings.TrimSuffix(unit, "s"), unit)
	return cmp.Or(strings.TrimSuffix(singular, "second"), singular)
}

// Write writes rows, with the configuration that a function gives each.
func Write(w io.Writer, rows []results.Row, configuration func(results.Row) workload.Params) error {
	f := file{SchemaVersion: "1.0.0", Results: []entry{}}
	f.Metadata.TimeUnit = "milliseconds"
	for _, row := range rows {
		e := entry{Correctness: 0, Measurements: []measurement{}, Objectives: []any{"time"}, Configuration: Object(configuration(row))}
		for word, status := range statuses {
			if status == row.Status {
				e.Invalidity = word
			}
		}
		if !row.Time.IsZero() {
			e.Timestamp = row.Time.UTC().Format("2006-01-02 15:04:05-07:00")
		}
		if row.CompileMS.Valid {
			e.Times.Compilation = row.CompileMS.Value
		}
		samples := row.SamplesUS
		if samples == nil {
			samples = row.RoundMediansUS
		}
		for _, us := range samples {
			e.Times.Runtimes = append(e.Times.Runtimes, us/1e3)
		}
		if row.Timed() {
			e.Correctness, e.Measurements = 1, []measurement{{"time", row.MedianUS.Value / 1e3, "ms"}}
		} else {
			e.Measurements = []measurement{{"time", string(row.Status), "ms"}}
		}
		f.Results = append(f.Results, e)
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", " ")
	return encoder.Encode(f)
}

// Object spells parameters as a JSON object, in order, with numbers as numbers.
func Object(params workload.Params) json.RawMessage {
	var members []string
	for _, p := range params {
		name, _ := json.Marshal(p.Name) // a string always marshals
		value, _ := json.Marshal(p.Value)
		if _, err := strconv.ParseFloat(p.Value, 64); err == nil && json.Valid([]byte(p.Value)) {
			value = []byte(p.Value)
		}
		members = append(members, string(name)+":"+string(value))
	}
	return json.RawMessage("{" + strings.Join(members, ",") + "}")
}
