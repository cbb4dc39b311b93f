package tune

import (
	"fmt"
	"io"
	"strings"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/base/table"
	"github.com/twinbench/twinbench/internal/base/units"
	"github.com/twinbench/twinbench/results"
	"github.com/twinbench/twinbench/workload"
)

// Config is a configuration: a case without its size.
type Config struct {
	Variant string
	Local   backend.Dims
	Params  workload.Params
}

func (c Config) String() string {
	row := results.Row{Variant: c.Variant, Params: c.Params.String(), Local: c.Local.String()}
	return row.Case()
}

// Answer is the winners for one problem on one group of devices.
type Answer struct {
	Workload string
	Problem  string // the parameters that change what is computed
	Winners  []Winner
	Overall  []Overall
}

// Winner is the best configuration for one device and size.
type Winner struct {
	Device   backend.Info
	Size     backend.Dims
	Strategy string
	Tried    int

	Best *Config          // nil if none passed
	Time results.Estimate // in microseconds, measured afresh
	Ties []Config

	Default *Config          // nil if it did not pass, or belongs to another shard
	Gain    results.Estimate // the default's time over the winner's

	Failed   []results.Row // finalists that failed when they were measured afresh
	Borrowed []Borrowed
}

// Borrowed is how another device's winner does on this one.
type Borrowed struct {
	From   backend.Info
	Config Config
	Loss   *results.Estimate // its time over this device's winner's; nil if it does not run here
}

// Overall is the one configuration that is best on a device over all the sizes.
type Overall struct {
	Device              backend.Info
	Config              Config
	Sizes               int
	MeanLoss, WorstLoss float64 // its time over each size's winner's: their geometric mean, and the largest
}

func spell(e results.Estimate) string {
	if !e.Bounded {
		return fmt.Sprintf("%.3f (too few rounds for an interval)", e.Value)
	}
	return fmt.Sprintf("%.3f (%.3f to %.3f)", e.Value, e.Low, e.High)
}

// WriteText writes answers for people.
func WriteText(w io.Writer, answers []Answer) error {
	var out strings.Builder
	line := func(format string, args ...any) { fmt.Fprintln(&out, table.Plain(fmt.Sprintf(format, args...))) }
	for _, a := range answers {
		for _, w := range a.Winners {
			subject := strings.Join(strings.Fields(fmt.Sprint(a.Workload, " ", a.Problem, " ", w.Size)), " ")
			line("%s on %s (%s): %s tried, %s search", subject, w.Device.ID, w.Device.Name, units.Count(w.Tried, "configuration"), w.Strategy)
			for _, r := range w.Failed {
				line("  %s when measured again: %s: %s", r.Status, r.Case(), r.Message)
			}
			if w.Best == nil {
				line("  no configuration passed")
				continue
			}
			line("  best: %s, %s", w.Best, units.Micros(w.Time.Value))
			if w.Default != nil && w.Default.String() == w.Best.String() {
				line("  gain: none, since that is the default")
			} else if w.Default != nil {
				line("  gain: %s times as fast as the default, %s", spell(w.Gain), w.Default)
			}
			for _, c := range w.Ties {
				line("  tie:  %s", c)
			}
			for _, b := range w.Borrowed {
				const good = 1.02
				switch {
				case b.Loss == nil:
					line("  %s's best does not run here", b.From.ID)
				case b.Loss.Value <= good:
					line("  %s's best is good here too: %.3f times the best time", b.From.ID, b.Loss.Value)
				default:
					line("  %s's best is slower here: %s times the best time", b.From.ID, spell(*b.Loss))
				}
			}
		}
		for _, o := range a.Overall {
			if o.Sizes > 1 {
				line("best over all %d sizes on %s: %s, at %.3f times each size's best on average and %.3f at worst", o.Sizes, o.Device.ID, o.Config, o.MeanLoss, o.WorstLoss)
			}
		}
	}
	_, err := io.WriteString(w, out.String())
	return err
}
