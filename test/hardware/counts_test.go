package hardware

import (
	"encoding/csv"
	"encoding/json"
	"flag"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/twinbench/twinbench/bench"
	"github.com/twinbench/twinbench/internal/kit/progress"
	"github.com/twinbench/twinbench/internal/sim"
	loading "github.com/twinbench/twinbench/internal/stage/load"
	"github.com/twinbench/twinbench/internal/stage/plan"
	"github.com/twinbench/twinbench/internal/stage/profile"
	"github.com/twinbench/twinbench/workload/builtin"
)

var launchesPath = flag.String("launches", "", "used by TestCountsAgreeWithNsightCompute, to run itself under the profiler")

// counter is one of Nsight Compute's, and the simulator's count that stands for it.
type counter struct {
	metric, opcode string
	of             func(sim.Count) int64
}

var counters = []counter{
	{"l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum", "ld.", func(c sim.Count) int64 { return c.GlobalRequests }},
	{"l1tex__t_requests_pipe_lsu_mem_global_op_st.sum", "st.", func(c sim.Count) int64 { return c.GlobalRequests }},
	{"l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum", "ld.", func(c sim.Count) int64 { return c.Sectors }},
	{"l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum", "st.", func(c sim.Count) int64 { return c.Sectors }},
	{"l1tex__data_pipe_lsu_wavefronts_mem_shared_op_ld.sum", "ld.", func(c sim.Count) int64 { return c.Wavefronts }},
	{"l1tex__data_pipe_lsu_wavefronts_mem_shared_op_st.sum", "st.", func(c sim.Count) int64 { return c.Wavefronts }},
}

// countedSizes are small, but several have more blocks than are sampled.
var countedSizes = [][2]string{
	{"moveout", "1024x64x64"}, {"fftshift", "1000x600"}, {"permute", "100x60"}, {"voronoi", "2000"}, {"zdt", "20000"},
	{"copy", "1000000"}, {"triad", "1000000"}, {"reduce", "1000000"}, {"transpose", "1000x600"}, {"sgemm", "256x256x64"},
	{"fma", "1024"}, {"divsqrt", "1024"},
}

// countedLaunch is a launch on the card, with the simulator's count for each counter if it is its kernel's first.
type countedLaunch struct {
	Case, Symbol string
	Counts       []float64
}

func TestCountsAgreeWithNsightCompute(t *testing.T) {
	if *launchesPath != "" {
		launchAndCount(t)
		return
	}
	if _, err := exec.LookPath("ncu"); err != nil || !onGPU(t) {
		t.Skip("it needs a card and ncu")
	}
	var metrics, kernels []string
	for _, trial := range countedTrials(t) {
		job, err := trial.Workload.Describe(trial.Case, trial.Device)
		ok(t, err)
		for _, step := range job.Steps {
			kernels = append(kernels, step.Kernel)
		}
	}
	for _, c := range counters {
		metrics = append(metrics, c.metric)
	}
	launchesFile, logFile := filepath.Join(t.TempDir(), "launches"), filepath.Join(t.TempDir(), "log")
	output, err := exec.Command("ncu", "--clock-control=none", "--cache-control=none", "--csv", "--page=raw", "--print-units=base",
		"--target-processes=application-only", "--kernel-name=regex:^("+strings.Join(kernels, "|")+")$", "--metrics="+strings.Join(metrics, ","), "--log-file="+logFile,
		os.Args[0], "-test.run=^"+t.Name()+"$", "-launches="+launchesFile).CombinedOutput()
	log, _ := os.ReadFile(logFile) // it may be missing after a failure
	if strings.Contains(string(log), "ERR_NVGPUCTRPERM") {
		t.Skip("this user may not read the card's counters")
	} else if err != nil {
		t.Errorf("%v\n%s%s", err, output, log)
	}
	text, err := os.ReadFile(launchesFile)
	ok(t, err)
	var launches []countedLaunch
	ok(t, json.Unmarshal(text, &launches))
	measured := readProfile(t, string(log))
	if len(measured) != len(launches) {
		t.Fatalf("%d of %d launches were profiled:\n%s", len(measured), len(launches), log)
	}
	for at, launch := range launches {
		for i, c := range counters[:len(launch.Counts)] {
			want, err := strconv.ParseFloat(strings.ReplaceAll(measured[at][c.metric], ",", ""), 64)
			ok(t, err)
			merged := launch.Case == "sgemm tuned" && strings.Contains(c.metric, "global_op_st") // into vectors, after PTX
			if math.Abs(launch.Counts[i]-want) > 0.05*want && !merged {
				t.Errorf("%s, %s: %s is %.0f, and the simulator counts %.0f", launch.Case, launch.Symbol, c.metric, want, launch.Counts[i])
			} else if want > 0 {
				t.Logf("%s, %s: %s is %.0f, and the simulator counts %.0f", launch.Case, launch.Symbol, c.metric, want, launch.Counts[i])
			}
		}
	}
}

// readProfile returns each launch's cells by their columns.
func readProfile(t *testing.T, log string) []map[string]string {
	lines := slices.DeleteFunc(strings.Split(log, "\n"), func(line string) bool { return !strings.HasPrefix(line, `"`) })
	records, err := csv.NewReader(strings.NewReader(strings.Join(lines, "\n"))).ReadAll()
	ok(t, err)
	var rows []map[string]string
	for _, record := range records[min(2, len(records)):] { // after the columns' names and units
		row := map[string]string{}
		for i, cell := range record {
			row[records[0][i]] = cell
		}
		rows = append(rows, row)
	}
	return rows
}

// countedTrials returns the first case of each built-in variant.
func countedTrials(t *testing.T) []plan.Trial {
	var all []plan.Trial
	for _, pair := range countedSizes {
		w := builtin.Find(pair[0])
		for _, variant := range w.Variants {
			trials, err := bench.Plan(card(t)[:1], bench.Sweep{Workload: w, Sizes: sizes(t, pair[1]), Variants: []string{variant.Name}})
			ok(t, err)
			all = append(all, plan.Trial{Workload: w, Case: trials[0][0].Case, Device: trials[0][0].Device})
		}
	}
	return all
}

func launchAndCount(t *testing.T) {
	var pool loading.Pool
	defer pool.Close()
	var launches []countedLaunch
	for _, trial := range countedTrials(t) {
		launches = append(launches, countTrial(t, &pool, trial)...)
	}
	text, err := json.Marshal(launches)
	ok(t, err)
	ok(t, os.WriteFile(*launchesPath, text, 0o666))
}

func countTrial(t *testing.T, pool *loading.Pool, trial plan.Trial) []countedLaunch {
	job, err := loading.Describe(trial, loading.Options{Inspect: true}, func(progress.Step) {})
	ok(t, err)
	ok(t, pool.Open(job))
	build, err := job.Compile()
	ok(t, err)
	_, err = job.Upload()
	ok(t, err)
	ok(t, job.Device.Queue(slices.Concat(job.Prepare(), job.Commands())...))
	_, err = job.Device.Finish()
	ok(t, err)

	name := trial.Workload.Name + " " + trial.Case.Variant
	code := map[string]profile.Code{}
	for _, k := range build.Kernels {
		code[k.Name] = profile.Code{Assembly: k.Assembly, Symbol: k.Symbol}
	}
	profiles, err := profile.Run(t.Context(), job.Description, trial.Device.API.Language(), code)
	if err != nil {
		t.Errorf("%s: %v", name, err)
	}
	var launches []countedLaunch
	for _, step := range job.Description.Steps {
		launch := countedLaunch{Case: name, Symbol: step.Kernel}
		p, first := profiles[step.Kernel]
		delete(profiles, step.Kernel)
		if first {
			launch.Counts = make([]float64, len(counters))
		}
		for _, count := range p.Counts {
			for i, c := range counters {
				if strings.HasPrefix(count.Instruction, c.opcode) {
					launch.Counts[i] += float64(c.of(count)) * p.Scale()
				}
			}
		}
		launches = append(launches, launch)
	}
	return launches
}
