package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/bench"
	"github.com/twinbench/twinbench/check"
	"github.com/twinbench/twinbench/internal/base/files"
	"github.com/twinbench/twinbench/results"
	"github.com/twinbench/twinbench/workload/manifest"
)

// trialTimeout is the longest that a launch of a draft may take.
const trialTimeout = 10 * time.Second

// trial builds a draft and runs its smallest case, to tell what is left to do.
type trial struct {
	console   *console
	text      string
	name      string // of the manifest's file, or ""
	questions []manifest.Question

	outcomes []string // what went well, or could not be tried
	problems []string
}

// runCopy tries a draft that has no file.
func (t *trial) runCopy(cmd *cobra.Command, paths []string, options manifest.DraftOptions) {
	folder, err := os.MkdirTemp("", "twinbench-init-")
	if err != nil {
		t.outcomes = append(t.outcomes, "not tried: "+err.Error())
		return
	}
	defer os.RemoveAll(folder)
	options.Folder = folder
	path := filepath.Join(folder, "draft.yaml")
	text, err := manifest.DraftWith(paths, options)
	if err == nil {
		err = files.WriteText(path, text)
	}
	if err != nil {
		t.outcomes = append(t.outcomes, "not tried: "+err.Error())
		return
	}
	t.run(cmd, path)
	for i, problem := range t.problems {
		t.problems[i] = strings.NewReplacer(path+":", "line ", path, "the draft").Replace(problem)
	}
}

func (t *trial) run(cmd *cobra.Command, path string) {
	if strings.Contains(t.text, "???") {
		t.outcomes = append(t.outcomes, "not tried, since it has a ??? in place of something that only you know")
		return
	}
	if err := t.check(cmd, path); err != nil {
		t.problems = append(t.problems, err.Error())
	}
}

func (t *trial) check(cmd *cobra.Command, path string) error {
	var f caseFlags
	defaults := new(cobra.Command)
	f.add(defaults)
	f.settings.Timeout = trialTimeout
	r, err := f.parse(defaults, []string{path})
	if err != nil {
		return err
	}
	r.settings.Untimed = true
	r.choice.Simulate = true
	session := t.console.session()
	defer session.Close()

	built, err := check.Build(cmd.Context(), session, r.choice, r.settings, r.sweeps)
	if err != nil {
		return err
	}
	t.take(built)
	if _, err := r.selectDevices(cmd.Context(), session); err != nil {
		t.outcomes = append(t.outcomes, "not run: "+err.Error())
		return nil
	}
	plan, _, err := r.plan(cmd.Context(), session, func(devices []backend.Info) ([][]bench.Trial, error) {
		cases, err := bench.Plan(devices, r.sweeps...)
		return cases[:min(len(cases), 1)], err
	})
	if err != nil && len(built.Notes)+len(built.Failures) > 0 { // it is for an API that has no device
		return nil
	}
	if err != nil {
		return err
	}
	result, err := check.Run(cmd.Context(), session, plan, check.Options{Settings: r.settings, NoCheckers: true})
	result.Notes = nil
	t.take(result)
	return err
}

func (t *trial) take(result *check.Result) {
	t.outcomes = append(t.outcomes, result.Notes...)
	for _, row := range result.Rows {
		switch row.Status {
		case results.OK:
			t.outcomes = append(t.outcomes, fmt.Sprintf("ok: %s on %s", row.Case(), row.Device))
		case results.Skipped:
			t.outcomes = append(t.outcomes, fmt.Sprintf("not run on %s: %s", row.Device, row.Message))
		}
	}
	for _, failure := range result.Failures {
		t.problems = append(t.problems, t.describe(failure))
	}
}

// describe says what went wrong, and which lines of the manifest it concerns.
func (t *trial) describe(failure check.Failure) string {
	row := failure.Row
	lines := []string{fmt.Sprintf("%s: %s on %s", row.Status, row.Case(), row.Device)}
	if row.Status == results.BuildError {
		api := failure.Device.API
		lines[0] = t.at(api.Language().Name+":") + "the " + api.Title() + " source does not build"
	}
	if len(failure.Mistakes) == 0 {
		lines = append(lines, row.Message)
	}
	for _, m := range failure.Mistakes {
		lines = append(lines, fmt.Sprintf("%s%s: %s", t.at("  - {name: "+m.Buffer+","), m.Finding, m))
	}
	for _, cause := range failure.Causes {
		lines = append(lines, "cause: "+cause)
	}
	if row.Status == results.BuildError {
		lines = append(lines, "if it lacks a macro or a header, give init -D NAME=VALUE or -I FOLDER")
	}
	return strings.Join(lines, "\n  ")
}

// at returns the place of the manifest's first line with a given start, or "".
func (t *trial) at(start string) string {
	i := slices.IndexFunc(strings.Split(t.text, "\n"), func(line string) bool { return strings.HasPrefix(line, start) })
	if i < 0 {
		return ""
	}
	return t.place(i + 1)
}

func (t *trial) place(line int) string {
	if t.name == "" {
		return fmt.Sprintf("line %d: ", line)
	}
	return fmt.Sprintf("%s:%d: ", t.name, line)
}

func (t *trial) report() {
	for _, outcome := range t.outcomes {
		t.console.say(outcome)
	}
	left := t.problems
	for _, q := range t.questions {
		left = append(left, t.place(q.Line)+q.Text)
	}
	if left != nil {
		t.console.say("left to do:\n  " + strings.ReplaceAll(strings.Join(left, "\n"), "\n", "\n  "))
	}
	if t.name != "" {
		t.console.say(fmt.Sprintf("read its guesses, then give it to `%s`", commandLine{"twinbench", "check", t.name}))
	}
}
