package tune

import (
	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/results"
	"github.com/twinbench/twinbench/workload"
)

// Config is a configuration: a case without its size.
type Config struct {
	Variant string
	Local   backend.Dims
	Params  workload.Params
}

// String spells the configuration as a row spells its case.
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
