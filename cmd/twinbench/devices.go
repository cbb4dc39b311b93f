package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/bench"
	"github.com/twinbench/twinbench/internal/base/table"
	"github.com/twinbench/twinbench/internal/base/units"
)

func devicesCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "devices",
		Short:   "List the devices, their limits, and which are the same card",
		Example: "  twinbench devices\n  twinbench devices --json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			session := newConsole(cmd).session()
			defer session.Close()
			inventory, err := session.Inventory(cmd.Context())
			if err != nil {
				return err
			}
			var noHardware error
			if len(inventory.Devices) == 0 {
				_, noHardware = inventory.Select(bench.Choice{}) // which says what to install
			}
			switch {
			case len(listed(inventory)) == 0:
			case asJSON:
				err = writeDevicesJSON(cmd.OutOrStdout(), inventory)
			default:
				err = writeDevices(cmd.OutOrStdout(), inventory)
			}
			return cmp.Or(err, noHardware)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print every fact, as JSON")
	return cmd
}

// listed returns the hardware, and then the simulators that can be used.
func listed(inventory bench.Inventory) []backend.Info {
	unusable := func(d backend.Info) bool { return d.Problem != "" }
	return slices.Concat(inventory.Devices, slices.DeleteFunc(slices.Clone(inventory.Simulators), unusable))
}

func twinIDs(inventory bench.Inventory, d backend.Info) []string {
	ids := []string{}
	for _, twin := range inventory.Twins(d) {
		ids = append(ids, twin.ID)
	}
	return ids
}

func writeDevicesJSON(w io.Writer, inventory bench.Inventory) error {
	type entry struct {
		backend.Info
		SameCard []string `json:"same_card"`
	}
	var entries []entry
	for _, d := range listed(inventory) {
		entries = append(entries, entry{Info: d, SameCard: twinIDs(inventory, d)})
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(entries)
}

func writeDevices(w io.Writer, inventory bench.Inventory) error {
	var out strings.Builder
	out.WriteString(devicesTable(inventory).String())
	for _, d := range inventory.Devices {
		if d.Problem != "" {
			fmt.Fprintf(&out, "%s cannot be used: %s\n", d.ID, d.Problem)
		}
	}
	for _, d := range inventory.Simulators {
		if d.Problem == "" {
			fmt.Fprintf(&out, "%s gives no time: `check` uses it, and `--device sim` chooses it\n", d.ID)
		}
	}
	for _, api := range backend.APIs() {
		if why := inventory.Absent[api]; why != "" {
			fmt.Fprintf(&out, "no %s device: %s\n", api, why)
		}
	}
	_, err := io.WriteString(w, out.String())
	return err
}

func devicesTable(inventory bench.Inventory) table.Table {
	t := table.Table{Header: []string{
		"id", "name", "kind", "same card", "units", "memory", "max local", "local memory", "float64", "compiler",
	}}
	for _, d := range listed(inventory) {
		hasFloat64 := "no"
		if d.Float64 {
			hasFloat64 = "yes"
		}
		t.Rows = append(t.Rows, []string{
			d.ID,
			d.Name,
			string(d.Kind),
			strings.Join(twinIDs(inventory, d), " "),
			fmt.Sprint(d.ComputeUnits),
			units.Bytes(d.MemoryBytes),
			fmt.Sprint(d.MaxLocalSize),
			units.Bytes(d.LocalMemBytes),
			hasFloat64,
			d.Compiler,
		})
	}
	return t
}
