package results

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// column ties a name in a file to a field of a row. The field's type decides how it is spelt.
type column struct {
	name  string
	field any
}

// formatVersion stands for the format column, which no row stores.
type formatVersion struct{}

// columns is the one list of the format's columns, in order.
func (r *Row) columns() []column {
	return []column{
		{"workload", &r.Workload}, {"variant", &r.Variant}, {"size", &r.Size}, {"params", &r.Params}, {"local", &r.Local},
		{"backend", &r.Backend}, {"device", &r.Device}, {"device_name", &r.DeviceName}, {"device_uuid", &r.DeviceUUID},
		{"status", (*string)(&r.Status)}, {"finding", &r.Findings}, {"message", &r.Message},
		{"reference", (*string)(&r.Reference)}, {"max_abs_error", &r.MaxAbsError}, {"max_ulp", &r.MaxULP},
		{"baseline", &r.Baseline}, {"parity", (*string)(&r.Parity)},
		{"ratio", &r.Ratio}, {"ratio_low", &r.RatioLow}, {"ratio_high", &r.RatioHigh}, {"verdict", (*string)(&r.Verdict)},
		{"samples", &r.Samples}, {"median_us", &r.MedianUS}, {"ci_low_us", &r.CILowUS}, {"ci_high_us", &r.CIHighUS},
		{"mean_us", &r.MeanUS}, {"stddev_us", &r.StddevUS}, {"min_us", &r.MinUS}, {"p95_us", &r.P95US},
		{"floor_us", &r.FloorUS}, {"resolution_us", &r.ResolutionUS}, {"round_medians_us", &r.RoundMediansUS},
		{"gb_per_s", &r.GBPerS}, {"gflop_per_s", &r.GFLOPPerS},
		{"compile_ms", &r.CompileMS}, {"upload_us", &r.UploadUS}, {"download_us", &r.DownloadUS},
		{"host_us", &r.HostUS}, {"reference_ms", &r.ReferenceMS}, {"clock_mhz", &r.ClockMHz},
		{"problem", &r.Problem}, {"math", &r.Math}, {"cache", &r.Cache}, {"seed", &r.Seed},
		{"driver", &r.Driver}, {"compiler", &r.Compiler}, {"source_hash", &r.SourceHash},
		{"settings", &r.Settings}, {"settings_hash", &r.SettingsHash}, {"shard", &r.Shard}, {"host", &r.Host},
		{"time", &r.Time}, {"version", &r.Version}, {"format", formatVersion{}},
	}
}

// columnNames returns the names of the CSV's columns, in order.
func columnNames() []string {
	var names []string
	for _, c := range new(Row).columns() {
		names = append(names, c.name)
	}
	return names
}

// text spells the column's value.
func (c column) text() string {
	switch field := c.field.(type) {
	case *string:
		return *field
	case *Figure:
		if field.Valid {
			return formatNumber(field.Value)
		}
	case *[]float64:
		parts := make([]string, len(*field))
		for i, v := range *field {
			parts[i] = formatNumber(v)
		}
		return strings.Join(parts, " ")
	case *[]Finding:
		return strings.Trim(fmt.Sprint(*field), "[]")
	case *time.Time:
		if !field.IsZero() {
			return field.UTC().Format(time.RFC3339)
		}
	case formatVersion:
		return strconv.Itoa(Format)
	}
	return ""
}

// formatNumber keeps 7 significant digits, which no timer exceeds, and whole numbers whole.
func formatNumber(v float64) string {
	if v == float64(int64(v)) {
		return strconv.FormatInt(int64(v), 10)
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'g', 7, 64), 64)
	if rounded > 1e-4 && rounded < 1e15 {
		return strconv.FormatFloat(rounded, 'f', -1, 64)
	}
	return strconv.FormatFloat(rounded, 'g', -1, 64)
}
