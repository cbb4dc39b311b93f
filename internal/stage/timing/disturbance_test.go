package timing

import (
	"math"
	"os"
	"runtime"
	"testing"
	"testing/fstest"
	"time"

	"github.com/twinbench/twinbench/results"
)

func fileSystem(texts map[string]string) fstest.MapFS {
	root := fstest.MapFS{}
	for name, text := range texts {
		root[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return root
}

// accounts returns the files of a process that may use cores 0, 2 and 3.
func accounts() fstest.MapFS {
	return fileSystem(map[string]string{
		"proc/self/status": "Name:\tx\nCpus_allowed:\td\nCpus_allowed_list:\t0,2-3\n",
		"proc/stat": "cpu  9 9 9 9 9 9 9 9 0 0\ncpu0 1 0 1 10 1 0 0 2 1 0\ncpu1 500 0 0 500 0 0 0 0 0 0\n" +
			"cpu2 5 0 0 20 0 0 0 0 0 0\ncpu3 0 0 0 30 0 0 0 0 0 0\nintr 1 2 3 4 5 6 7 8 9\n",
		"proc/self/stat":             "7 (a) b) S 1 7 7 0 -1 0 0 0 0 0 90 90 3 4 20 0\n",
		"proc/self/task/7/schedstat": "1000 200 3\n",
		"proc/self/task/8/schedstat": "3000 500 9\n",

		"proc/self/cgroup":                   "3:cpuset:/job\n2:cpu,cpuacct:/not/mounted\n0::/job/step\n",
		"sys/fs/cgroup/cpuset/job/cpu.stat":  "throttled_time 999\n",
		"sys/fs/cgroup/cpu,cpuacct/cpu.stat": "nr_throttled 2\nthrottled_time 5000\n",
		"sys/fs/cgroup/job/cpu.stat":         "usage_usec 77\nthrottled_usec 40\n",
	})
}

func TestUsageCountsOnlyTheProcesssOwnCoresAndGroups(t *testing.T) {
	got := readUsage(accounts())
	want := usage{
		at: got.at, cores: 3, counted: 70 * tickLength, idle: 61 * tickLength, reaped: 7 * tickLength,
		ran: 4000, waited: 700, throttled: 45 * time.Microsecond,
	}
	if got != want {
		t.Errorf(" got %+v\nwant %+v", got, want)
	}
}

func TestLinuxKeepsTheAccounts(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux keeps them")
	}
	if u := readUsage(os.DirFS("/")); u.cores != runtime.NumCPU() {
		t.Errorf("%d cores gave %+v", runtime.NumCPU(), u)
	}
}

func TestOthersTakeWhatIsNeitherIdleNorOurs(t *testing.T) {
	const ms = time.Millisecond
	from := usage{at: time.Unix(0, 0), cores: 2}
	to := usage{at: time.Unix(1, 0), cores: 2, counted: 2000 * ms, idle: 490 * ms, ran: 700 * ms, reaped: 300 * ms}
	if got := othersShare(from, to); math.Abs(got-0.25) > 1e-9 {
		t.Errorf("got %v", got)
	}
	to.counted = 0
	if got := othersShare(from, to); got != 0 {
		t.Errorf("accounts that stand still gave %v", got)
	}
}

func TestDisturbance(t *testing.T) {
	for c, want := range map[competition]float64{
		{waiting: 0.75}:                0,
		{others: 0.75, waiting: 0.5}:   0.5,
		{others: 0.75}:                 0.37,
		{waiting: 0.5, throttled: 0.5}: 0.5,
		{others: 1, waiting: 1}:        0.99,
	} {
		if got := c.disturbance(); got != want {
			t.Errorf("%#v gave %v, want %v", c, got, want)
		}
	}
}

func TestAShortTimingIsWatchedFromAnEarlierReading(t *testing.T) {
	at := func(ms int64) usage { return usage{at: time.UnixMilli(ms)} }
	w := coreWatch{history: []usage{at(0), at(300), at(450), at(490), at(500)}}
	if from, to := w.span(at(490), at(500)); from != at(300) || to != at(500) {
		t.Errorf("it was watched from %v to %v", from.at, to.at)
	}
}

func TestAQuotaIsNamedAndNoAccountsGiveNoFigure(t *testing.T) {
	root := accounts()
	watch := &coreWatch{root: root}
	p := coresProbe{watch: watch, start: watch.look()}
	p.start.at = p.start.at.Add(-time.Second)
	root["proc/self/task/8/schedstat"].Data = []byte("13000 500 9\n")
	root["sys/fs/cgroup/job/cpu.stat"].Data = []byte("throttled_usec 70\n")
	var r Readings
	doubts := p.read(&r)
	const want = "disturbed: a CPU quota held the process back 75% of the time"
	if r.Disturbance != results.Of(0.75) || len(doubts) != 1 || doubts[0].Text != want {
		t.Errorf("got %v, %+v", r.Disturbance, doubts)
	}

	watch = &coreWatch{root: fstest.MapFS{}}
	r = Readings{}
	if doubts := (coresProbe{watch: watch, start: watch.look()}).read(&r); doubts != nil || r.Disturbance.Valid {
		t.Errorf("got %v, %+v", r.Disturbance, doubts)
	}
}

func TestALopsidedIntervalIsNotSpeltWithPlusMinus(t *testing.T) {
	for e, want := range map[results.Estimate]string{
		{Value: 100, Low: 97, High: 103, Bounded: true}: "±3.0%",
		{Value: 100, Low: 99, High: 141, Bounded: true}: "-1.0% to +41.0%",
	} {
		if got := reach(e); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
