package tune

import (
	"io"
	"slices"
	"strings"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/results"
	"github.com/twinbench/twinbench/tune/internal/t4"
	"github.com/twinbench/twinbench/workload"
)

// t4Key is one key of a T4 configuration. Every configuration in a file must have the same keys.
type t4Key struct {
	name  string
	value func(results.Row) string
}

// WriteT4 writes rows in the T4 format. A configuration has the local size under Kernel Tuner's
// names, and the variant, size and device only where the rows differ in them.
func WriteT4(w io.Writer, rows []results.Row) error {
	params := paramNames(rows)
	keys := slices.Concat(localKeys(rows, params), paramKeys(params), varyingKeys(rows))
	return t4.Write(w, rows, func(row results.Row) workload.Params {
		var config workload.Params
		for _, key := range keys {
			config = append(config, backend.Define{Name: key.name, Value: key.value(row)})
		}
		return config
	})
}

func paramNames(rows []results.Row) []string {
	var names []string
	for _, row := range rows {
		for _, p := range workload.ParseParams(row.Params) {
			if !slices.Contains(names, p.Name) {
				names = append(names, p.Name)
			}
		}
	}
	return names
}

// localKeys returns a key for each side that any row's local size has, under a name that no parameter has.
func localKeys(rows []results.Row, params []string) []t4Key {
	dims := 0
	for _, row := range rows {
		if row.Local != "" {
			dims = max(dims, strings.Count(row.Local, "x")+1)
		}
	}
	var keys []t4Key
	for axis, letter := range []string{"x", "y", "z"}[:dims] {
		name := "block_size_" + letter
		if slices.Contains(params, name) {
			name = "local_" + letter
		}
		side := func(row results.Row) string { return strings.Split(row.Local+"x1x1", "x")[axis] }
		keys = append(keys, t4Key{name: name, value: side})
	}
	return keys
}

func paramKeys(params []string) []t4Key {
	var keys []t4Key
	for _, name := range params {
		value := func(row results.Row) string { return workload.ParseParams(row.Params).Get(name) }
		keys = append(keys, t4Key{name: name, value: value})
	}
	return keys
}

// varyingKeys returns those of the variant, the size and the device in which the rows differ.
func varyingKeys(rows []results.Row) []t4Key {
	var keys []t4Key
	for _, key := range []t4Key{
		{name: "variant", value: func(row results.Row) string { return row.Variant }},
		{name: "problem_size", value: func(row results.Row) string { return row.Size }},
		{name: "device", value: func(row results.Row) string { return row.Device }},
	} {
		differs := func(row results.Row) bool { return key.value(row) != key.value(rows[0]) }
		if slices.ContainsFunc(rows, differs) {
			keys = append(keys, key)
		}
	}
	return keys
}
