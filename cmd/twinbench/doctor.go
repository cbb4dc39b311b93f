package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/bench"
	"github.com/twinbench/twinbench/internal/base/table"
)

func doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Say what is installed, what is missing, and the command that mends it",
		Long: `List the libraries found and where they were looked for, and test each device's
launch, timer and verification. It exits 0 if every device works, 1 if one does
not, and 2 if there is none.`,
		Example: "  twinbench doctor",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			session := newConsole(cmd).session()
			defer session.Close()
			d := doctor{session: session, out: cmd.OutOrStdout()}
			return d.examine(cmd.Context())
		},
	}
}

// doctor prints what it finds as it goes, and the problems at the end.
type doctor struct {
	session  *bench.Session
	out      io.Writer
	problems []string
}

func (d *doctor) line(format string, args ...any) {
	fmt.Fprintln(d.out, table.Plain(fmt.Sprintf(format, args...)))
}

func (d *doctor) examine(ctx context.Context) error {
	if err := d.listLibraries(ctx); err != nil {
		return err
	}
	d.listCheckers()
	inventory, err := d.session.Inventory(ctx)
	if err != nil {
		return err
	}
	allWork := true
	for _, device := range inventory.Devices {
		allWork = d.examineDevice(ctx, device) && allWork
	}
	for _, device := range inventory.Simulators {
		allWork = d.examineSimulator(ctx, device) && allWork
	}
	d.line("")
	for _, problem := range d.problems {
		d.line("problem: %s", problem)
	}
	isUsable := func(device backend.Info) bool { return device.Problem == "" }
	if !slices.ContainsFunc(inventory.Devices, isUsable) {
		if slices.ContainsFunc(inventory.Simulators, isUsable) {
			return errors.New("there is no device to time on; `check` works, on the simulator")
		}
		return errors.New("there is no device to run on")
	}
	if !allWork {
		return errFailed
	}
	d.line("every device works")
	return nil
}

func (d *doctor) listLibraries(ctx context.Context) error {
	libraries, err := d.session.Libraries(ctx)
	for _, l := range libraries {
		d.line("%s: %s", l.Name, cmp.Or(strings.Join(l.Found, "; "), joinFilled("not found", l.Hint)))
		if l.Searched != nil {
			d.line("  looked for in: %s", strings.Join(l.Searched, ", "))
		}
		d.problems = append(d.problems, l.Problems...)
	}
	return err
}

func (d *doctor) listCheckers() {
	listed := map[string]bool{}
	for _, b := range backend.Registered() {
		checked, ok := b.(backend.CheckedBackend)
		if !ok {
			continue
		}
		for _, c := range checked.Checkers() {
			if !listed[c.Tool] {
				d.line("%s: %s", c.Tool, cmp.Or(c.Path, "not found; `check` finds more with it: "+c.Install))
			}
			listed[c.Tool] = true
		}
	}
}

// examineDevice reports whether a device works.
func (d *doctor) examineDevice(ctx context.Context, device backend.Info) bool {
	d.line("")
	d.line("%s: %s", device.ID, joinFilled(device.Name, device.Driver, device.Compiler))
	problem := device.Problem
	if problem == "" {
		summary, err := testDevice(ctx, d.session, device)
		if err == nil {
			d.line("  %s", summary)
			return true
		}
		problem = err.Error()
		if !device.Simulated() {
			problem += "; installing the device's driver again may mend it, and `--device` chooses another"
		}
	}
	d.line("  it cannot be used; see below")
	d.problems = append(d.problems, device.ID+": "+problem)
	return false
}

// examineSimulator reports whether a simulator works, or is only not installed.
func (d *doctor) examineSimulator(ctx context.Context, device backend.Info) bool {
	if device.Problem == "" {
		return d.examineDevice(ctx, device)
	}
	d.line("")
	d.line("%s: not available; with it `check` runs %s without a GPU, and finds more with one: %s",
		device.ID, device.API.Title(), device.Problem)
	return true
}

// joinFilled joins the parts that are not empty.
func joinFilled(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "; ")
}
