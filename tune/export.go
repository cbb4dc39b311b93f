package tune

import (
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/base/table"
	"github.com/twinbench/twinbench/results"
	"github.com/twinbench/twinbench/tune/internal/t4"
	"github.com/twinbench/twinbench/workload"
)

type object = map[string]any

func (c *Config) object() object {
	if c == nil {
		return nil
	}
	return object{"variant": c.Variant, "local": c.Local, "params": t4.Object(c.Params)}
}

func estimateObject(e *results.Estimate) object {
	switch {
	case e == nil:
		return nil
	case !e.Bounded:
		return object{"value": e.Value, "low": nil, "high": nil}
	}
	return object{"value": e.Value, "low": e.Low, "high": e.High}
}

// WriteJSON writes answers for programs. The project's docs/tuning.md gives the keys.
func WriteJSON(w io.Writer, answers []Answer) error {
	winners, overall := []object{}, []object{}
	for _, a := range answers {
		on := func(d backend.Info, o object) object {
			o["workload"], o["problem"], o["backend"], o["device"], o["device_name"] = a.Workload, a.Problem, d.API, d.ID, d.Name
			return o
		}
		for _, w := range a.Winners {
			ties, borrowed := []object{}, []object{}
			for _, c := range w.Ties {
				ties = append(ties, c.object())
			}
			for _, b := range w.Borrowed {
				borrowed = append(borrowed, object{"device": b.From.ID, "config": b.Config.object(), "loss": estimateObject(b.Loss)})
			}
			o := object{"size": w.Size.String(), "strategy": w.Strategy, "tried": w.Tried, "best": w.Best.object(), "median_us": nil,
				"default": w.Default.object(), "gain": nil, "ties": ties, "others_best": borrowed}
			if w.Best != nil {
				o["median_us"] = estimateObject(&w.Time)
			}
			if w.Default != nil {
				o["gain"] = estimateObject(&w.Gain)
			}
			winners = append(winners, on(w.Device, o))
		}
		for _, o := range a.Overall {
			overall = append(overall, on(o.Device, object{"best": o.Config.object(), "sizes": o.Sizes, "mean_loss": o.MeanLoss, "worst_loss": o.WorstLoss}))
		}
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(object{"format": 1, "winners": winners, "overall": overall})
}

var notInNames = regexp.MustCompile(`[^A-Za-z0-9]+`)

// WriteHeader writes answers as C macros: WORKLOAD_API_SIZE_NAME for each size, and WORKLOAD_API_NAME for all of them.
// Where one API has several devices, the device's id stands for the API.
func WriteHeader(w io.Writer, answers []Answer) error {
	var devices []backend.Info
	for _, a := range answers {
		for _, w := range a.Winners {
			devices = append(devices, w.Device)
		}
	}
	var out strings.Builder
	out.WriteString("/* The best configurations that twinbench found. */\n")
	define := func(a Answer, d backend.Info, size string, c Config) {
		where := string(d.API)
		if slices.ContainsFunc(devices, func(other backend.Info) bool { return other.API == d.API && other.ID != d.ID }) {
			where = d.ID
		}
		prefix := strings.ToUpper(strings.Trim(notInNames.ReplaceAllString(fmt.Sprint(a.Workload, " ", a.Problem, " ", where, " ", size), "_"), "_"))
		if prefix[0] <= '9' {
			prefix = "TUNED_" + prefix
		}
		fmt.Fprintf(&out, "\n/* %s */\n", notInNames.ReplaceAllString(d.Name, " "))
		fmt.Fprintf(&out, "#define %s_VARIANT %q\n", prefix, strings.ReplaceAll(c.Variant, "?", "_"))
		for axis, side := range c.Local {
			fmt.Fprintf(&out, "#define %s_LOCAL_%c %d\n", prefix, "XYZ"[axis], side)
		}
		for _, p := range c.Params {
			fmt.Fprintf(&out, "#define %s_%s %s\n", prefix, p.Name, table.Plain(p.Value))
		}
	}
	for _, a := range answers {
		for _, o := range a.Overall {
			define(a, o.Device, "", o.Config)
		}
		for _, w := range a.Winners {
			if w.Best != nil && w.Size != nil {
				define(a, w.Device, w.Size.String(), *w.Best)
			}
		}
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// WriteT4 writes rows in the T4 format. A configuration has the local size under Kernel Tuner's
// names, and the variant, size and device only where the rows differ in them.
func WriteT4(w io.Writer, rows []results.Row) error {
	type column struct {
		name string
		of   func(results.Row) string
	}
	extras := []column{
		{"variant", func(r results.Row) string { return r.Variant }}, {"problem_size", func(r results.Row) string { return r.Size }},
		{"device", func(r results.Row) string { return r.Device }},
	}
	var names []string // of all the rows' parameters, since every configuration must have the same
	dims := 0
	for _, r := range rows {
		for _, p := range workload.ParseParams(r.Params) {
			if !slices.Contains(names, p.Name) {
				names = append(names, p.Name)
			}
		}
		dims = max(dims, len(strings.FieldsFunc(r.Local, func(r rune) bool { return r == 'x' })))
	}
	extras = slices.DeleteFunc(extras, func(extra column) bool {
		return !slices.ContainsFunc(rows, func(r results.Row) bool { return extra.of(r) != extra.of(rows[0]) })
	})
	return t4.Write(w, rows, func(r results.Row) (config workload.Params) {
		for axis, side := range strings.Split(r.Local+"x1x1", "x")[:dims] {
			name := "block_size_" + "xyz"[axis:axis+1]
			if slices.Contains(names, name) {
				name = "local_" + "xyz"[axis:axis+1]
			}
			config = append(config, backend.Define{Name: name, Value: side})
		}
		for _, name := range names {
			config = append(config, backend.Define{Name: name, Value: workload.ParseParams(r.Params).Get(name)})
		}
		for _, extra := range extras {
			config = append(config, backend.Define{Name: extra.name, Value: extra.of(r)})
		}
		return config
	})
}
