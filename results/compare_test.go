package results

import (
	"slices"
	"strings"
	"testing"
	"time"
)

func TestCompareAllowsOnlyForWhatMovesBetweenProcesses(t *testing.T) {
	for _, c := range []struct {
		drift     Figure
		us, floor float64 // against 100 and 3
		alarm     bool
	}{
		{us: 104, floor: 3},
		{us: 106, floor: 3, alarm: true},
		{us: 106, floor: 5},
		{us: 125, floor: 3, alarm: true},
		{drift: Of(0.1), us: 113, floor: 3},
		{drift: Of(0.1), us: 117, floor: 3, alarm: true},
		{drift: Of(0.25), us: 123, floor: 3},
		{drift: Of(0.25), us: 133, floor: 3, alarm: true},
	} {
		for _, name := range []string{"triad", "transfer"} {
			timed := func(us, floor float64) []Row {
				r := Row{Workload: name, Status: OK, Drift: c.drift, FloorUS: Of(floor)}
				r.SetTiming(timing(0, us, us, us, us, us, us))
				return []Row{r}
			}
			if Compare(timed(100, 3), timed(c.us, c.floor)).Regressed(0.05) != c.alarm {
				t.Errorf("%s: %+v is judged otherwise", name, c)
			}
		}
	}
}

// took returns an ok row with a round of one sample for each time.
func took(us ...float64) Row {
	r := Row{Workload: "a", Status: OK}
	r.SetTiming(timing(0, us...))
	return r
}

func steady(us float64) Row { return took(slices.Repeat([]float64{us}, 12)...) }

func (r Row) with(change func(*Row)) Row {
	change(&r)
	return r
}

func disturbedBy(share float64) func(*Row) { return func(r *Row) { r.Disturbance = Of(share) } }

func fastestSample(us float64) func(*Row) { return func(r *Row) { r.MinUS = Of(us) } }

func clock(mhz float64, caveats ...Caveat) func(*Row) {
	return func(r *Row) {
		r.ClockMHz = Of(mhz)
		r.Caveats = caveats
	}
}

// outcome returns "slower", "faster", "passes", or why a change cannot be judged.
func outcome(before, after Row, threshold float64) string {
	c := Compare([]Row{before}, []Row{after}).Changes[0]
	switch {
	case c.Slower(threshold):
		return "slower"
	case c.Faster(threshold):
		return "faster"
	case c.Unjudged(threshold) == "":
		return "passes"
	}
	return c.Unjudged(threshold)
}

func TestWhatIsFlaggedAndWhatIsLeftOpen(t *testing.T) {
	const (
		few       = "too few rounds"
		disturbed = "disturbed"
		wide      = "not its whole interval"
	)
	loaded := disturbedBy(0.5)
	onCPU := disturbedBy(0)
	copied := steady(100).with(loaded).with(func(r *Row) { r.Time = time.Unix(1, 0) })
	scatteredOnCPU := steady(150).with(fastestSample(120)).with(onCPU)
	oneQuickRound := took(append(slices.Repeat([]float64{150}, 11), 100)...)
	for name, c := range map[string]struct {
		before, after Row
		want          string
	}{
		"one sample each":          {before: took(10), after: took(180_000), want: "slower"},
		"one sample, mirrored":     {before: took(180_000), after: took(10), want: "faster"},
		"only the new has few":     {before: steady(100), after: took(300, 310, 305), want: "slower"},
		"within the margin":        {before: steady(100), after: took(200, 210, 205), want: few},
		"one new sample is quick":  {before: took(100, 100, 100), after: took(120, 900, 900), want: few},
		"one old round is slow":    {before: took(100, 100, 800), after: took(900, 900, 900), want: few},
		"a late wake-up":           {before: took(2), after: took(15), want: few},
		"a lost time slice":        {before: took(10), after: took(8000).with(loaded), want: few},
		"far past a time slice":    {before: took(10), after: took(180_000).with(loaded), want: "slower"},
		"the timer showed nothing": {before: took(0), after: took(0), want: "too short for the timer"},
		"below the timer's step": {
			before: took(0).with(func(r *Row) { r.ResolutionUS = Of(1) }), after: took(5000), want: "slower",
		},
		"no time": {before: steady(100), after: Row{Workload: "a", Status: OK}, want: "not timed"},

		"load explains it":     {before: steady(100), after: steady(200).with(loaded), want: disturbed},
		"load cannot":          {before: steady(100), after: steady(220).with(loaded), want: "slower"},
		"old load may hide it": {before: steady(100).with(loaded), after: steady(100), want: disturbed},
		"old load is no cause": {before: steady(100).with(loaded), after: steady(110), want: "slower"},
		"old load is no gain":  {before: steady(180).with(loaded), after: steady(100), want: disturbed},
		"a trace of load":      {before: steady(100), after: steady(108).with(disturbedBy(0.05)), want: "slower"},
		"a copy of one row":    {before: copied, after: copied, want: "passes"},
		"a shared card":        {before: steady(100), after: steady(190).with(clock(0, Shared)), want: disturbed},
		"a lower clock": {
			before: steady(100).with(clock(1800)), after: steady(120).with(clock(1500, Throttled)), want: disturbed,
		},
		"both throttled alike": {
			before: steady(100).with(clock(1500, Throttled)),
			after:  steady(106).with(clock(1500, Throttled)), want: "slower",
		},
		"a round as fast as before": {before: steady(100), after: oneQuickRound, want: wide},

		"scatter foretells drift":  {before: steady(100).with(fastestSample(98)), after: steady(110), want: wide},
		"but not without limit":    {before: steady(100).with(fastestSample(50)), after: steady(115), want: "slower"},
		"a CPU's limit is higher":  {before: steady(100), after: scatteredOnCPU, want: wide},
		"a steady CPU needs none":  {before: steady(100), after: steady(106).with(onCPU), want: "slower"},
		"a small change is passed": {before: steady(100).with(fastestSample(98)), after: steady(104), want: "passes"},
	} {
		if got := outcome(c.before, c.after, 0.05); !strings.Contains(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestASteadyKernelShowsThreePercent(t *testing.T) {
	measured := func(scale float64) Row {
		r := took(499.9*scale, 500*scale, 500.2*scale, 499.6*scale, 500*scale, 500.4*scale)
		r.MinUS = Of(498 * scale)
		r.FloorUS = Of(3.7)
		return r
	}
	if got := outcome(measured(1), measured(1.03), 0.02); got != "slower" {
		t.Errorf("got %q", got)
	}
}

func TestAnOldFilesCaveatsAreReadFromItsMessage(t *testing.T) {
	const old = "workload,variant,size,params,local,backend,status,median_us,message\n" +
		"a,b,1,,1,cuda,ok,5,noisy; throttled to 900 MHz by heat; shared: the card had 1 other user\n" +
		"a,b,2,,1,cuda,ok,5,it uses shared: memory\n"
	rows := must(Read(strings.NewReader(old)))
	if !slices.Equal(rows[0].Caveats, []Caveat{Throttled, Shared}) || rows[1].Caveats != nil {
		t.Errorf("got %v and %v", rows[0].Caveats, rows[1].Caveats)
	}
}

func TestAMismatchNamesWhatDiffers(t *testing.T) {
	row := func(workload, size, seed string) Row { return Row{Workload: workload, Size: size, Seed: seed} }
	before := []Row{row("a", "1", "1"), row("b", "2", "1")}
	for want, after := range map[string][]Row{
		": the size differs (2 before, 3 now); --seed differs (1 before, 7 now)": {row("b", "3", "7")},

		": --seed differs (1 before, 7 now)":          {row("a", "1", "7")},
		": the size differs (1 before, 2 now)":        {row("a", "2", "1"), row("b", "1", "1")},
		": the workload differs (a, b before, c now)": {row("c", "1", "1")},
		": the new one has no rows":                   nil,
	} {
		err := Compare(before, after).Mismatch()
		if err == nil || err.Error() != "the files have no case in common"+want {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if err := Compare(before, before[:1]).Mismatch(); err != nil {
		t.Error(err)
	}
}
