package results

import "testing"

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
