package tune

import (
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/base/table"
)

var notInNames = regexp.MustCompile(`[^A-Za-z0-9]+`)

// WriteHeader writes answers as C macros: WORKLOAD_API_SIZE_NAME for each size, and WORKLOAD_API_NAME for all of them.
// Where one API has several devices, the device's id stands for the API.
func WriteHeader(w io.Writer, answers []Answer) error {
	var out strings.Builder
	out.WriteString("/* The best configurations that twinbench found. */\n")
	for _, a := range answers {
		for _, o := range a.Overall {
			prefix := macroPrefix(a.Workload, a.Problem, deviceLabel(o.Device, answers))
			writeMacros(&out, prefix, o.Device, o.Config)
		}
		for _, winner := range a.Winners {
			if winner.Best == nil || winner.Size == nil {
				continue
			}
			prefix := macroPrefix(a.Workload, a.Problem, deviceLabel(winner.Device, answers), winner.Size.String())
			writeMacros(&out, prefix, winner.Device, *winner.Best)
		}
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// deviceLabel returns a device's API, or its id if the answers have another device of that API.
func deviceLabel(device backend.Info, answers []Answer) string {
	for _, a := range answers {
		for _, w := range a.Winners {
			if w.Device.API == device.API && w.Device.ID != device.ID {
				return device.ID
			}
		}
	}
	return string(device.API)
}

// macroPrefix joins words into a C identifier in capitals.
func macroPrefix(words ...string) string {
	name := notInNames.ReplaceAllString(strings.Join(words, " "), "_")
	name = strings.ToUpper(strings.Trim(name, "_"))
	if name[0] <= '9' {
		return "TUNED_" + name
	}
	return name
}

func writeMacros(out *strings.Builder, prefix string, device backend.Info, c Config) {
	fmt.Fprintf(out, "\n/* %s */\n", notInNames.ReplaceAllString(device.Name, " "))
	variant := strings.ReplaceAll(c.Variant, "?", "_") // which could begin a trigraph
	fmt.Fprintf(out, "#define %s_VARIANT %q\n", prefix, variant)
	for axis, side := range c.Local {
		fmt.Fprintf(out, "#define %s_LOCAL_%c %d\n", prefix, "XYZ"[axis], side)
	}
	for _, p := range c.Params {
		fmt.Fprintf(out, "#define %s_%s %s\n", prefix, p.Name, table.Plain(p.Value))
	}
}
