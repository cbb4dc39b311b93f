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
	"github.com/twinbench/twinbench/check"
	"github.com/twinbench/twinbench/internal/base/table"
	"github.com/twinbench/twinbench/internal/base/units"
	"github.com/twinbench/twinbench/internal/driver/nvrtc"
	"github.com/twinbench/twinbench/results"
	"github.com/twinbench/twinbench/workload"
	"github.com/twinbench/twinbench/workload/builtin"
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
			return doctor(cmd.Context(), session, cmd.OutOrStdout())
		},
	}
}

func doctor(ctx context.Context, session *bench.Session, w io.Writer) (verdict error) {
	line := func(format string, args ...any) { fmt.Fprintln(w, table.Plain(fmt.Sprintf(format, args...))) }
	libraries, err := session.Libraries(ctx)
	if err != nil {
		return err
	}
	var problems []string
	for _, l := range libraries {
		if line("%s: %s", l.Name, cmp.Or(strings.Join(l.Found, "; "), "not found")); l.Searched != nil {
			line("  looked for in: %s", strings.Join(l.Searched, ", "))
		}
		problems = append(problems, l.Problems...)
	}
	sanitizer, oclgrind := check.Installed()
	line("nvcc: %s", cmp.Or(nvrtc.NVCC(), "not found; it is needed only for a .cu file with host code, and comes with the CUDA toolkit"))
	line("compute-sanitizer: %s", cmp.Or(sanitizer, "not found; `check` finds more with it, and it comes with the CUDA toolkit"))
	line("Oclgrind: %s", cmp.Or(oclgrind, "not found; `check` finds more with it: `sudo apt-get install oclgrind`"))
	inventory, err := session.Inventory(ctx)
	if err != nil {
		return err
	}
	for _, d := range inventory.Devices {
		line("")
		line("%s: %s; %s", d.ID, d.Name, strings.Join(slices.DeleteFunc([]string{d.Driver, d.Compiler}, func(s string) bool { return s == "" }), "; "))
		problem := d.Problem
		if problem == "" {
			problem = testDevice(ctx, session, d, line)
		}
		if problem != "" {
			line("  it cannot be used; see below")
			problems, verdict = append(problems, d.ID+": "+problem), errFailed
		}
	}
	line("")
	for _, problem := range problems {
		line("problem: %s", problem)
	}
	if !slices.ContainsFunc(inventory.Devices, func(d backend.Info) bool { return d.Problem == "" }) {
		return errors.New("there is no device to run on")
	} else if verdict == nil {
		line("every device works")
	}
	return verdict
}

const selfTestName = "(self-test)"

// selfTest is the naive triad, with a second variant that expects one wrong element, and so must fail.
func selfTest() *workload.Workload {
	w := builtin.Find("triad")
	describe, planted := w.Describe, w.Variants[0]
	planted.Name = "planted"
	w.Name, w.Variants = selfTestName, []workload.Variant{w.Variants[0], planted}
	w.Describe = func(c workload.Case, d backend.Info) (*workload.Job, error) {
		job, err := describe(c, d)
		if err != nil || c.Variant != planted.Name {
			return job, err
		}
		expect := job.Buffers[0].Expect
		job.Key, job.Buffers[0].Expect = planted.Name, func(chunk *workload.Chunk) error {
			err := expect(chunk)
			if chunk.First == 0 {
				backend.Values[float32](chunk.Data)[0]++
			}
			return err
		}
		return job, nil
	}
	return w
}

// testDevice returns what is wrong with a device's launch, timer or verification, or "".
func testDevice(ctx context.Context, session *bench.Session, d backend.Info, line func(string, ...any)) (problem string) {
	var rows []results.Row
	plan, err := bench.Plan([]backend.Info{d}, bench.Sweep{Workload: selfTest(), Sizes: []backend.Dims{{100_003}}, Locals: []backend.Dims{{min(64, d.MaxLocalSize)}}})
	if err == nil {
		err = session.MeasureAll(ctx, bench.Settings{Samples: 12, Cache: bench.Warm}, plan, func(more []results.Row) error {
			rows = append(rows, more...)
			return nil
		})
	}
	const mend = "; installing the device's driver again may mend it, and `--device` chooses another"
	switch {
	case err != nil:
		return err.Error() + mend
	case rows[0].Status != results.OK:
		return fmt.Sprintf("a sound kernel is %s: %s%s", rows[0].Status, rows[0].Message, mend)
	case rows[0].MedianUS.Value <= 0:
		return "its timer does not advance" + mend
	case !slices.Contains(rows[1].Findings, results.WrongValue):
		return "a planted wrong value was not found" + mend
	}
	line("  launch: ok; timer: ok, with steps of %.0f ns and a floor of %s; verification: ok, a planted error was found",
		1e3*rows[0].ResolutionUS.Value, units.Micros(rows[0].FloorUS.Value))
	return ""
}
