package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/bench"
	"github.com/twinbench/twinbench/check"
	"github.com/twinbench/twinbench/internal/base/table"
	"github.com/twinbench/twinbench/report"
	"github.com/twinbench/twinbench/results"
	"github.com/twinbench/twinbench/workload"
)

type checkFlags struct {
	caseFlags
	out        outputFlags
	noCheckers bool
}

func checkCommand() *cobra.Command {
	var f checkFlags
	cmd := &cobra.Command{
		Use:   "check WORKLOAD or MANIFEST ...",
		Short: "Hunt for wrong results and bad accesses, without timing",
		Long: `Hunt for wrong results and bad accesses, at the given sizes and, unless --size
is given, at awkward ones too. Small cases also run under compute-sanitizer and
Oclgrind where those are installed. It reports the smallest case that fails.`,
		Example: "  twinbench check blur.yaml\n  twinbench check moveout --size 100x50x40 --local 64",
		Args:    needsArguments("a workload or a manifest"),
		RunE:    f.run,
	}
	f.add(cmd)
	f.addTiming(cmd)
	for _, name := range []string{"cache", "precision", "budget", "samples"} {
		cmd.Flags().Lookup(name).Hidden = true // taken, so that a run's command line can be checked as it is
	}
	f.addSweep(cmd)
	f.out.add(cmd, "also write the rows to this .csv or .json `file`")
	cmd.Flags().BoolVar(&f.noCheckers, "no-checkers", false, "use neither compute-sanitizer nor Oclgrind")
	return cmd
}

func (f *checkFlags) run(cmd *cobra.Command, args []string) error {
	r, err := f.parse(cmd, args)
	if err != nil {
		return err
	}
	r.settings.Untimed = true
	return f.out.with(r.settings.Shard, false, func(record *bench.Record) error {
		console := newConsole(cmd)
		session := console.session()
		defer session.Close()
		var notes []string
		plan, _, err := r.plan(cmd.Context(), session, func(devices []backend.Info) (plan [][]bench.Trial, _ error) {
			for _, sweep := range r.sweeps {
				cases, note, err := check.Plan(devices, sweep)
				if plan, notes = append(plan, cases...), append(notes, note); err != nil {
					return nil, err
				}
			}
			return plan, nil
		})
		if err != nil {
			return err
		}
		if plan, err = record.Missing(r.settings, plan); err != nil {
			return err
		}
		console.expect(len(plan))
		result, err := check.Run(cmd.Context(), session, plan, check.Options{Settings: r.settings, NoCheckers: f.noCheckers, Progress: console.advance})
		console.finish()
		err = errors.Join(err, record.Add(result.Rows...))
		var out strings.Builder
		for _, failure := range result.Failures {
			f.describe(&out, failure)
		}
		for _, note := range slices.Concat(notes, result.Notes) {
			if note != "" {
				fmt.Fprintln(&out, table.Plain(note))
			}
		}
		_, writing := io.WriteString(cmd.OutOrStdout(), out.String()+report.Tally(record.Rows(), func(r *results.Row) bool { return r.Status == results.Skipped }))
		return cmp.Or(err, writing, judge(record.Rows()))
	})
}

func (f *checkFlags) describe(out *strings.Builder, failure check.Failure) {
	row := failure.Row
	line := func(format string, args ...any) { fmt.Fprintln(out, table.Plain(fmt.Sprintf(format, args...))) }
	others := ""
	if failure.Cases > 1 {
		others = fmt.Sprintf(" (the smallest of %d such cases)", failure.Cases)
	}
	line("%s: %s on %s%s", row.Status, row.Case(), row.Device, others)
	if row.Status != results.Wrong {
		first, _, _ := strings.Cut(row.Message, "; ")
		line("  %s", first)
	}
	for _, m := range failure.Mistakes {
		line("  %s: %s", m.Finding, m)
	}
	for _, cause := range failure.Causes {
		line("  cause: %s", cause)
	}
	line("  repeat: %s", f.command(failure))
	out.WriteString("\n")
}

// command returns the command line that repeats a failure, with any case that it was compared with.
func (f *checkFlags) command(failure check.Failure) string {
	cases := []workload.Case{failure.Case}
	if failure.Against != nil {
		cases = slices.Insert(cases, 0, *failure.Against)
	}
	origin := cmp.Or(failure.Workload.Origin, failure.Workload.Name)
	if strings.HasPrefix(origin, "-") {
		origin = "./" + origin
	}
	words := []string{"twinbench", "check", origin}
	flag := func(name string, values ...string) {
		if list := strings.Trim(strings.Join(slices.Compact(values), ","), ","); list != "" {
			words = append(words, "--"+name, list)
		}
	}
	first, last := cases[0], failure.Case
	if len(failure.Workload.Variants) > 1 {
		flag("variant", first.Variant, last.Variant)
	}
	flag("size", last.Size.String())
	flag("local", first.Local.String(), last.Local.String())
	for _, p := range last.Params {
		flag("param", p.Name+"="+strings.Join(slices.Compact([]string{cmp.Or(first.Params.Get(p.Name), p.Value), p.Value}), ","))
	}
	if failure.Row.Reference == results.NoReference || failure.Row.Parity != "" { // it may take both devices to show
		flag("backend", f.backends...)
		flag("device", f.devices...)
	} else {
		flag("device", failure.Device.ID)
	}
	if last.Math != backend.Strict {
		flag("math", string(last.Math))
	}
	if last.Seed != defaultSeed {
		flag("seed", fmt.Sprint(last.Seed))
	}
	if f.settings.Timeout != bench.DefaultTimeout {
		flag("timeout", f.settings.Timeout.String())
	}
	for i, word := range words {
		words[i] = shellQuote(word)
	}
	return strings.Join(words, " ")
}

var shellSafe = regexp.MustCompile(`^[\w./:=,+-]+$`)

func shellQuote(word string) string {
	if shellSafe.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
