package inspect_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/twinbench/twinbench/internal/program/build"
	"github.com/twinbench/twinbench/internal/program/inspect"
	"github.com/twinbench/twinbench/internal/program/native"
	"github.com/twinbench/twinbench/internal/testenv"
	"github.com/twinbench/twinbench/results"
)

const scenesFile = "testdata/scenes.cu"

var (
	scenes      *build.Program
	buildScenes = sync.OnceValue(func() (err error) {
		scenes, err = build.Build(context.Background(), build.Request{Sources: []string{scenesFile}}, build.Simulator)
		return err
	})
)

func TestMain(m *testing.M) {
	m.Run()
	if scenes != nil {
		scenes.Remove()
	}
}

// limit is so low that the large scenes are sampled.
const limit = 1_000_000

// play returns a scene's report, and all that its user would read.
func play(t *testing.T, scene string, timeout time.Duration) (*inspect.Report, string) {
	t.Helper()
	if err := native.Supported(); err != nil {
		t.Skip(err)
	}
	if err := buildScenes(); errors.Is(err, build.ErrNoNVCC) {
		testenv.Missing(t, "nvcc")
	} else if err != nil {
		t.Fatal(err)
	}
	var out bytes.Buffer
	options := inspect.Options{Args: []string{scene}, Stdout: &out, Timeout: timeout, Instructions: limit}
	report, err := inspect.Run(t.Context(), scenes, options)
	if err != nil {
		t.Fatal(err)
	}
	return report, out.String() + report.String() + report.Summary() + "\n" + report.Unjudged()
}

var lineName = regexp.MustCompile(`@\w+`)

// expect checks that a text has each phrase, or lacks it if it starts with "!". In them, @name stands for a line.
func expect(t *testing.T, text string, phrases ...string) {
	t.Helper()
	source, _ := os.ReadFile(scenesFile)
	lines := strings.Split(string(source), "\n")
	for _, phrase := range phrases {
		phrase = lineName.ReplaceAllStringFunc(phrase, func(name string) string {
			i := slices.IndexFunc(lines, func(line string) bool { return strings.HasSuffix(line, name) })
			return fmt.Sprintf("%s:%d", scenesFile, i+1)
		})
		if wanted, unwanted := strings.CutPrefix(phrase, "!"); strings.Contains(text, wanted) == unwanted {
			t.Errorf("want %q in\n%s", phrase, text)
		}
	}
}

func TestRightProgramsRaiseNoAlarm(t *testing.T) {
	for scene, phrases := range map[string][]string{
		"right":                      {"last 999\n", "checked 1 launch of 1 kernel", "@pair", "if it were launched"},
		"right strided":              {"!rounded"},
		"right oversized":            {"possibly the grid launches 256 times the work-items needed (256000 for 1000)"},
		"right partly used":          {"note: d_x[1000]: 600 elements never written, first at index 400"},
		"right half":                 {"!rounded"},
		"right borders":              {"note: d_x[1000]: 2 elements never written"},
		"right remainder":            {"!rounded"},
		"right remainder first":      {"!rounded"},
		"right remainder on host":    {"!rounded"},
		"right chunks":               {"!rounded"},
		"right growing":              {"!rounded"},
		"right none picked":          {"note: d_x[1000]: 1000 elements never written"},
		"right quarter":              {"note: possibly cudaMemcpy at @back is too short"},
		"right warm-up":              {"!too small"},
		"right but rounded":          {"note: the simulator saw an index lose bits in a float at @rounded"},
		"right padding":              {"!never written"},
		"right plane":                {"!rounded"},
		"right row":                  {"!too small"},
		"right result for each warp": {"note: d_x[1000]: 968 elements never written"},
		"right but overwritten":      {"is the wrong way round: it overwrites d_x after its last kernel"},
		"right but early":            {"note: cudaMemcpy at @early takes d_x before", "and cudaMemcpy at @back"},
		"right but for a sizeof":     {"too short: sizeof(d_x) is the 8 bytes of a pointer"},
		"right in two steps":         {"note: d_x[1000]: 500 elements never written"},
		"right retry":                {"failed, and the program saw that: the block has 2048 threads"},
	} {
		t.Run(scene, func(t *testing.T) {
			report, text := play(t, scene, time.Hour)
			failed := func(row results.Row) bool { return row.Status != results.OK }
			if report.Failed() || report.Unjudged() != "" || slices.ContainsFunc(report.Rows(), failed) {
				t.Error(text)
			}
			expect(t, text, phrases...)
		})
	}
}

var mistakes = map[string][]string{
	"global as grid": {
		"wrong: fillAll, launched at @global with 1000 blocks of 64 threads",
		"out_of_bounds_write: out[1000]: 63000 elements written past its end", "at @fillAll, in out[1000]",
		"out is d_x, 4000 bytes from cudaMalloc at @d_x",
		"cause: the grid launches 64 times the work-items needed (64000 for 1000)", "1000 is the size of out",
		"no bounds test either: with 16 blocks of 64 threads, the last 24 still overrun",
	},
	"no test":            {"cause: the size was rounded up from 1000 to 1024 work-items", "!too small"},
	"no test in a plane": {"cause: the size was rounded up from 1000 to 1536 work-items"},
	"off by one":         {"possibly: an index or a bound is off by one", "!cause:"},
	"too small":          {"possibly: the cudaMalloc at @d_x is too small", "needs 2000, as n is 2000", "!cause:"},
	"no sizeof":          {"is too small, as if its size lacked a sizeof"},
	"wrapper":            {"x is 40 bytes from cudaMalloc at @zeros (called from @wrapper)"},
	"repeated":           {"(in 19 of its 20 launches there, first in number 2)", "!2 elements"},
	"template":           {"wrong: shift<double>", "values[32]", "scenes.cuh:1"},
	"field":              {"race: p[166]: 1 element raced for, first at index 3, in p[3].mass", "@collide"},
	"same work":          {"race", "cause: the two threads differ only in threadIdx.y"},
	"warp in step":       {"race", "__syncwarp"},
	"edges":              {"read outside it", "from -1 to 1000", "lacks a test at the edges", "!too small"},
	"shared":             {"too little dynamic shared memory: its third value is 64 bytes, and the kernel reaches 256"},
	"dangling":           {"undefined_behavior: the compiler warned: @pair: returning pointer", "!wrong: the source"},

	"global as grid and off by one": {"bounds test is wrong too", "!no bounds test", "!24 still"},
	"test of either axis":           {"cause: the size was rounded up", "bounds test lets some", "!no bounds test"},
	"test of one axis":              {"cause: the size was rounded up", "bounds test lets some", "!no bounds test"},
	"test that wraps":               {"out_of_bounds_write", "!cause:", "!no bounds test"},

	"rounded down": {
		"launched at @down", "unwritten_output: out[1000]: 232 elements never written, first at index 768",
		"cause: the grid is rounded down: n is 1000", "!note: d_x",
	},
	"rounded down in place":   {"unwritten_output: x[1000]: 232 elements", "cause: the grid is rounded down"},
	"rounded down untested":   {"unwritten_output", "possibly: the grid is rounded down", "!cause:"},
	"rounded down sum":        {"unread_input: x[1000]: 232 elements never read", "cause: the grid is rounded down"},
	"rounded down plane":      {"cause: the grid is rounded down in x, to 32 work-items, and width is 40"},
	"rounded to none":         {"failed_call", "possibly: the grid is rounded down to 0"},
	"one block":               {"744 elements never written", "cause: the grid is too small"},
	"one block of a constant": {"744 elements never written", "cause: the grid is too small"},
	"swapped axes":            {"cause: the grid is too small in x", "width is 40", "x and y are swapped"},
	"no blockIdx":             {"750 elements never written", "possibly: an index lacks blockIdx"},
	"added blockIdx":          {"937 elements never written", "possibly: an index is wrong", "!cause:"},
	"every other":             {"500 elements never written", "n is 1000, and only 500 are written", "!cause:"},
	"no second axis":          {"960 elements never written", "cause: the grid is too small in y", "height is 25", "dim3"},
	"rounded down and freed":  {"cause: the grid is rounded down", "!freed"},
	"rounded down and read":   {"possibly: fill, launched at @first, should have written all of x", "!is missing"},
	"rounded down variable":   {"a part of table: bytes 3072 to 3999", "cause: the grid is rounded down: n is 1000"},
	"half by its test":        {"n is 1000, and only 500 are written", "!too small"},
	"failed launch":           {"@failed", "failed unnoticed", "2048 threads", "should have written them, and never ran"},
	"never launched":          {"wrong: cudaMemcpy at @back", "takes 4000 bytes of d_x that nothing wrote", "is missing"},

	"failed launch and read": {"launched at @refused, should have written x, and never ran"},
	"no copy and read twice": {"wrong: twice", "a copy to x is missing", "!should have written"},

	"copy to null":           {"destination (the first pointer) is a null pointer", "!direction", "!host's memory"},
	"copy from null":         {"source is a null pointer", "possibly: a cudaMalloc is missing", "!direction"},
	"copy to a pointer":      {"destination (the first pointer) is not the device's memory", "!wrong direction"},
	"copy from nowhere":      {"source is not the device's memory", "!host's memory"},
	"copy within the device": {"is not the device's memory", "possibly: the direction is wrong"},

	"copy first":               {"wrong: cudaMemcpy at @back", "too early: fill, launched at @late", "!no kernel that"},
	"copy first in a loop":     {"wrong: cudaMemcpy at @back", "too early"},
	"copy first and elsewhere": {"wrong: cudaMemcpy at @back", "too early"},
	"copy first and a part":    {"wrong: cudaMemcpy at @back", "too early"},
	"copy first and fail":      {"wrong: cudaMemcpy at @back", "too early"},

	"host pointer":             {"@twice", "cause: the launch passes a host pointer as x", "!null"},
	"host pointer in a struct": {"cause: the launch passes a host pointer as view.data"},
	"shallow copy":             {"possibly: the kernel read a host pointer from memory", "!cause:"},
	"null":                     {"cause: the launch passes a null pointer as out"},
	"null then abort":          {"null pointer", "note: the program aborted after that", "!the host's code"},
	"after free":               {"freed memory at @fill", "which were freed by cudaFree at @free"},
	"freed twice":              {"failed_call", "freed before"},
	"dereference":              {"fault: the host's code at @dereference", "dereferenced a device pointer", "@d_x"},

	"long copy":           {"cudaMemcpy at @long", "too long: it writes 16000 bytes to d_x, which has 4000"},
	"long for the host":   {"writes 4000 bytes to the host's memory, where malloc or new gave 1000"},
	"long for an array":   {"reads 4000 bytes from the host's few, which has 40"},
	"long for the stack":  {"reads 8 bytes from the host's one, which has 4"},
	"wrong way":           {"cudaMemcpy at @way", "cause: the copy is the wrong way round"},
	"short copy":          {"uninitialized_read: x[1000]: 750 elements", "cudaMemcpy at @short is too short", "sizeof"},
	"long fill":           {"the fill is too long", "this size is 2 times that one"},
	"pitch ignored back":  {"unwritten_output", "ignores the pitch: the rows of d_x have 160 bytes"},
	"pitch ignored there": {"uninitialized_read", "ignores the pitch", "!too short"},
	"past the end":        {"it starts past the end: it reads 4 bytes from byte 4000 of d_x", "!too long"},
	"no copy":             {"uninitialized_read", "possibly: a copy to x is missing"},

	"abort":   {"fault: the host's code at @abort", "SIGABRT"},
	"status":  {"fault: the program", "status 3"},
	"endless": {"timeout: spin", "still at @spin"},

	"large overrun":      {"256 elements written past its end", "from a sample of", "cut short", "!went on"},
	"large then overrun": {"wrong: fillAll", "note: only sampled: fill"},
}

func TestMistakesAreNamed(t *testing.T) {
	for scene, phrases := range mistakes {
		t.Run(scene, func(t *testing.T) {
			report, text := play(t, scene, time.Hour)
			failed := func(row results.Row) bool { return row.Status.Failed() }
			if !report.Failed() || !slices.ContainsFunc(report.Rows(), failed) {
				t.Error("it passes:", text)
			}
			expect(t, text, phrases...)
		})
	}
}

func TestWhatWasNotCheckedIsNotCalledOK(t *testing.T) {
	for _, c := range []struct {
		scene   string
		timeout time.Duration
		judged  bool
		phrase  string
	}{
		{"nothing", time.Hour, false, "launched no kernel"},
		{"library", time.Hour, false, "does not cover cublasCreate, of cuBLAS, at @library"},
		{"usage", time.Hour, false, "status 1 before any launch"},
		{"endless host", time.Millisecond, false, "cut short: the host's code had run for over 1ms"},
		{"large then steered", time.Hour, false, "possibly wrong: scatter"},
		{"large strided", time.Hour, true, "only sampled"},
		{"large", time.Hour, true, "1 of them only sampled"},
	} {
		t.Run(c.scene, func(t *testing.T) {
			report, text := play(t, c.scene, c.timeout)
			skipped := func(row results.Row) bool { return row.Status == results.Skipped }
			if report.Failed() || (report.Unjudged() == "") != c.judged || !slices.ContainsFunc(report.Rows(), skipped) {
				t.Errorf("got the rows %v, and\n%s", report.Rows(), text)
			}
			expect(t, text, c.phrase)
		})
	}
}
