package report

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"golang.org/x/perf/benchfmt"

	"github.com/twinbench/twinbench/results"
)

func example(t testing.TB) []results.Row {
	rows, err := results.ReadFile("../examples/results/h100.csv")
	if err != nil {
		t.Fatal(err)
	}
	return rows
}

func written(t testing.TB, write func(io.Writer) error) string {
	var out strings.Builder
	if err := write(&out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

const hostile = `=<script>x=1</script><img src=x onerror="x=1">|[a](b) *c* &amp;` + "\x1b[2J"

func hostileRows(t *testing.T) []results.Row {
	rows := example(t)[:12]
	for i := range rows {
		rows[i].Workload, rows[i].DeviceName = hostile, hostile
	}
	rows[0].Status, rows[0].Message = results.Wrong, hostile
	return rows
}

// twin returns a case's two rows, with the given times.
func twin(workload, local string, cuda, opencl float64) []results.Row {
	rows := []results.Row{{Backend: "cuda", Device: "cuda:0"}, {Backend: "opencl", Device: "opencl:1", Baseline: "cuda:0", Parity: results.Exact}}
	for i, us := range []float64{cuda, opencl} {
		r := &rows[i]
		r.Workload, r.Variant, r.Size, r.Local, r.DeviceUUID, r.Status = workload, "v", "100", local, "a", results.OK
		r.MedianUS, r.CILowUS, r.CIHighUS = results.Of(us), results.Of(us), results.Of(us)
	}
	rows[1].SetRatio(results.Estimate{Value: opencl / cuda, Low: opencl / cuda, High: opencl / cuda, Bounded: true})
	return rows
}

func TestEachAPIIsShownAtItsBestVerifiedLocalSize(t *testing.T) {
	rows := slices.Concat(twin("a", "64", 10, 90), twin("a", "128", 30, 40), twin("a", "256", 1, 1), twin("b", "64", 20, 5))
	rows[4].Status, rows[5].Status = results.Wrong, results.Wrong
	text := strings.Join(strings.Fields(written(t, func(w io.Writer) error { return WriteSuite(w, rows) })), " ")
	page := written(t, NewPage(rows).WriteHTML)
	for _, want := range []string{"a v 100 10.00 µs 64 40.00 µs 128 4.000 ±0.000 slower exact", "2 ratios, OpenCL over CUDA: 1.000", "8 rows: 6 ok, 2 wrong",
		"CUDA is faster at a v 100 (4.00×)", "OpenCL is faster at b v 100 (4.00×)", "Of 8 rows, 2 failed"} {
		if !strings.Contains(text+page, want) {
			t.Errorf("%q is missing from %s", want, text)
		}
	}
}

func TestNamesStayText(t *testing.T) {
	rows := hostileRows(t)
	page := NewPage(rows)
	markdown := written(t, func(w io.Writer) error { return page.WriteMarkdown(w, func(name string) string { return name }) })
	all := markdown + written(t, page.WriteHTML) + written(t, func(w io.Writer) error { return WriteSummary(w, rows) })
	if strings.Contains(all, "\x1b") || strings.Contains(markdown, "<") || !strings.Contains(markdown, `\|\[a\](b) \*c\* &amp;amp;`) {
		t.Errorf("in Markdown:\n%s", markdown)
	}
	if wide := written(t, func(w io.Writer) error { return WriteWide(w, rows) }); strings.Count(wide, "\n\"'=<script>") != 6 {
		t.Errorf("in the wide CSV:\n%s", wide)
	}
	for _, f := range page.Figures() {
		decoder := xml.NewDecoder(strings.NewReader(written(t, func(w io.Writer) error { return f.Write(w, "svg") })))
		for token, err := decoder.Token(); !errors.Is(err, io.EOF); token, err = decoder.Token() {
			if start, ok := token.(xml.StartElement); err != nil || ok && start.Name.Local == "script" {
				t.Fatalf("%s: %v %v", f.Name, token, err)
			}
		}
	}
}

func TestBenchstatsReaderTakesEveryRound(t *testing.T) {
	rows, want, got := append(example(t), hostileRows(t)[1]), 0, 0
	for _, r := range rows {
		want += len(r.RoundMediansUS)
	}
	for reader := benchfmt.NewReader(strings.NewReader(written(t, func(w io.Writer) error { return WriteBenchmarks(w, rows) })), "rows"); reader.Scan(); got++ {
		result, ok := reader.Result().(*benchfmt.Result)
		if !ok || got == 0 && fmt.Sprintf("%.4g", result.Values[0].Value*1e6) != fmt.Sprintf("%.4g", rows[0].RoundMediansUS[0]) {
			t.Fatal(reader.Result())
		}
	}
	if got != want {
		t.Errorf("it read %d rounds of %d", got, want)
	}
}

// BenchmarkLargeReport reads 100,000 rows and writes their page.
func BenchmarkLargeReport(b *testing.B) {
	var rows []results.Row
	for base := example(b); len(rows) < 100_000; {
		for _, r := range base {
			r.Size = fmt.Sprint(1 + len(rows)/len(base))
			rows = append(rows, r)
		}
	}
	data := []byte(written(b, func(w io.Writer) error { return results.WriteCSV(w, rows) }))
	for b.Loop() {
		read, err := results.Read(bytes.NewReader(data))
		if err != nil {
			b.Fatal(err)
		}
		b.ReportMetric(float64(len(written(b, NewPage(read).WriteHTML)))/1e6, "page-MB")
	}
}
