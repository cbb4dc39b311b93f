package bench

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"slices"
	"strconv"
	"sync"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/base/version"
	"github.com/twinbench/twinbench/results"
	"github.com/twinbench/twinbench/workload"
)

var hostname = sync.OnceValue(func() string {
	name, _ := os.Hostname() // a machine without one leaves the column empty
	return name
})

// Rows returns the rows that trials measured together will have, with only
// the columns that are known beforehand. They identify the trials in a file.
func Rows(settings Settings, trials ...Trial) []results.Row {
	settings = settings.withDefaults(devicesOf(trials))
	rows := make([]results.Row, len(trials))
	for i, t := range trials {
		c, d := t.Case, t.Device
		row := results.Row{
			Workload: t.Workload.Name, Variant: c.Variant, Size: c.Size.String(), Params: c.Params.String(), Local: c.Local.String(),
			Backend: string(d.API), Device: d.ID, DeviceName: d.Name, DeviceUUID: d.UUID,
			Problem: t.problem(), Math: string(c.Math), Cache: string(settings.Cache), Seed: strconv.FormatUint(c.Seed, 10),
			Driver: d.Driver, Compiler: d.Compiler, Settings: settings.stopping(), Shard: settings.Shard.String(), Host: hostname(), Version: version.String(),
		}
		row.SettingsHash = digest(row.Math, row.Cache, row.Seed, row.Settings)
		if t.Workload.Fingerprint != nil {
			row.SourceHash = digest(t.Workload.Fingerprint(c.Variant, d.API))
		}
		rows[i] = row
	}
	return rows
}

func devicesOf(trials []Trial) []backend.Info {
	devices := make([]backend.Info, len(trials))
	for i, t := range trials {
		devices[i] = t.Device
	}
	return devices
}

// problem spells the parameters that change what the trial computes.
func (t Trial) problem() string {
	v, _ := t.Workload.Variant(t.Case.Variant)
	return slices.DeleteFunc(slices.Clone(t.Case.Params), func(d backend.Define) bool {
		return !slices.ContainsFunc(v.Params, func(p workload.Param) bool { return p.Name == d.Name && p.Problem })
	}).String()
}

func digest(parts ...string) string {
	h := sha256.New()
	for _, part := range parts {
		fmt.Fprintf(h, "%d:%s", len(part), part)
	}
	return hex.EncodeToString(h.Sum(nil)[:8])
}
