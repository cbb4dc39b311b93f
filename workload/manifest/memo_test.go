package manifest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/workload"
)

// fanOut returns five levels of names, of which each mentions the next 60 times in the given format.
func fanOut(format, mention, separator string) string {
	var text strings.Builder
	for level := range 5 {
		next := fmt.Sprintf(mention, level+1)
		fmt.Fprintf(&text, format, level, strings.Repeat(next+separator, 59)+next)
	}
	return text.String()
}

const wideHead = `opencl: k.cl
global: 1
args:
  - {name: y, type: double, count: 3, expect: "W0"}
`

func TestWideNamesDoNotMultiplyTheWork(t *testing.T) {
	for name, text := range map[string]string{
		"placeholders": "defines:\n" + fanOut("  W%d: \"{%s}\"\n", "W%d", "+") + "  W5: 1",
		"plain macros": "defines:\n" + fanOut("  W%d: %s\n", "W%d", "+") + "  W5: 1",
		"parameters":   "params:\n" + fanOut("  W%d: [%s]\n", "W%d", "+") + "  W5: [1]",
		"scalars": fanOut("  - {name: W%d, type: long, value: %s}\n", "W%d", "+") +
			"  - {name: W5, type: long, value: 1}",
	} {
		_, job, err := describe(t, wideHead+text)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		chunk := workload.Chunk{Data: make([]byte, 8)}
		if err := job.Buffer("y").Expect(&chunk); err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if got := backend.Values[float64](chunk.Data)[0]; got != 60*60*60*60*60 {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestNamesPastALimitAreRefused(t *testing.T) {
	wide := fanOut("  W%d: \"{%s}\"\n", "W%d", "+")
	for want, text := range map[string]string{
		"over the limit of 256 KiB of text": "defines:\n" + fanOut("  W%d: \"%s\"\n", "{W%d}", "") + "  W5: text",

		// Within its own define, W4 is the scalar.
		"over the limit of 200000 lookups": "  - {name: W4, type: int, value: 1}\ndefines:\n" +
			strings.ReplaceAll(wide, "W5", "W4"),
	} {
		_, _, err := describe(t, wideHead+text)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %.300v, want %q", err, want)
		}
	}
}

func TestRememberedNamesFollowThePassAndTheStep(t *testing.T) {
	_, job, err := describe(t, `opencl: k.cl
global: 1
local: 8
defines: {TWICE: "{2*pass}", MORE: "{TWICE + local_x}"}
args: [{name: a, type: uchar, value: MORE}, {name: b, type: uchar, value: a + TWICE}]
steps: [{repeat: 2}, {local: 4}]`)
	if err != nil {
		t.Fatal(err)
	}
	var got string
	for _, step := range job.Steps {
		got += fmt.Sprintf("%v %v%s;", step.Args[0].Value, step.Args[1].Value, step.Source.Defines[1].Value)
	}
	if want := "[8] [8]8;[10] [12]10;[8] [8]4;"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
