package main

import (
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/bench"
	"github.com/twinbench/twinbench/workload"
)

const defaultSeed = 1

// caseFlags choose cases and devices, and say how to run them.
type caseFlags struct {
	sizes, locals, params    []string
	variants, backends       []string
	devices                  []string
	math, cache              string
	precision, memory, shard string
	seed                     uint64
	settings                 bench.Settings
}

// add defines the flags of every command that runs kernels.
func (f *caseFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringArrayVar(&f.sizes, "size", nil, "problem `sizes`, axes joined by x: 1000, 64K, 2^20, 512x512; A..B doubles, A..B:STEP adds")
	flags.StringArrayVar(&f.locals, "local", nil, "local (block) `sizes`, in the same syntax; --block is an alias")
	flags.StringSliceVar(&f.variants, "variant", nil, "`names` of variants (default all)")
	flags.StringArrayVar(&f.params, "param", nil, "values of a compile-time parameter, as `NAME=V1,V2`; repeatable")
	flags.StringSliceVar(&f.backends, "backend", nil, "`APIs` to use: cuda, opencl (default each that is present)")
	flags.StringSliceVar(&f.devices, "device", nil, "`devices`: ids, gpu, cpu, all, or part of a name (default the fastest GPU, else a CPU)")
	flags.StringVar(&f.math, "math", string(backend.Strict), "arithmetic `mode`: strict, fast, or native (each compiler's defaults)")
	flags.DurationVar(&f.settings.Timeout, "timeout", bench.DefaultTimeout, "the longest that one launch may take")
	flags.Uint64Var(&f.seed, "seed", defaultSeed, "inputs depend only on this `number` and the size")
	flags.StringVar(&f.memory, "memory", "", "the most `bytes` to use on a card, such as 4G (default nearly all)")
	flags.SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		if name == "block" {
			name = "local"
		}
		return pflag.NormalizedName(name)
	})
	cmd.ValidArgsFunction = cobra.FixedCompletions(builtinNames(), cobra.ShellCompDirectiveDefault)
}

// addTiming defines the flags of the commands that time kernels.
func (f *caseFlags) addTiming(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.cache, "cache", "", "cache `state` at each timed launch: cold or warm (default cold on a GPU, warm on a CPU)")
	flags.StringVar(&f.precision, "precision", "1%", "stop sampling a case once its 95% interval is within this `share`")
	flags.DurationVar(&f.settings.Budget, "budget", bench.DefaultBudget, "stop sampling a case after this long")
	flags.IntVar(&f.settings.Samples, "samples", 0, "take exactly `N` samples instead")
}

// addSweep defines the flags of the commands that sweep many cases.
func (f *caseFlags) addSweep(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.shard, "shard", "", "run share `I/N` of the cases, I from 0, or auto in a Slurm job array; {shard} in --out becomes I")
	cmd.Flags().StringVar(&f.settings.Save, "save", "", "write each case's buffers as .npy files to this `folder`")
}

func (f *caseFlags) parse(cmd *cobra.Command, names []string) (r request, err error) {
	sweep, err := f.sweep()
	if err != nil {
		return r, err
	}
	var workloads []*workload.Workload
	for _, name := range names {
		if sweep.Workload, err = findWorkload(name); err != nil {
			return r, err
		}
		i := slices.IndexFunc(workloads, func(w *workload.Workload) bool { return w.Name == sweep.Workload.Name })
		if i < 0 {
			workloads = append(workloads, sweep.Workload)
		} else if workloads[i].Origin != sweep.Workload.Origin {
			return r, fmt.Errorf("two workloads are named %q, so their rows could not be told apart", sweep.Workload.Name)
		}
	}
	if r.sweeps, err = sweep.Over(workloads...); err != nil {
		return r, err
	}
	if err := bench.CheckCount(r.sweeps...); err != nil && cmd.Name() != "tune" { // which never lists its space
		return r, err
	}
	for _, api := range f.backends {
		r.choice.APIs = append(r.choice.APIs, backend.API(strings.ToLower(api)))
	}
	r.choice.Devices = f.devices
	if err := r.choice.Validate(); err != nil {
		return r, err
	}
	r.settings, err = f.parseSettings(cmd.Flags())
	return r, err
}

func (f *caseFlags) sweep() (sweep bench.Sweep, err error) {
	sweep = bench.Sweep{Variants: f.variants, Math: backend.Math(f.math), Seed: f.seed, Params: map[string][]string{}}
	if sweep.Sizes, err = parseSizes("size", f.sizes); err != nil {
		return sweep, err
	}
	if sweep.Locals, err = parseSizes("local", f.locals); err != nil {
		return sweep, err
	}
	for _, param := range f.params {
		name, list, _ := strings.Cut(param, "=")
		for value := range strings.SplitSeq(list, ",") {
			if name, value = strings.TrimSpace(name), strings.TrimSpace(value); name == "" || value == "" {
				return sweep, fmt.Errorf("--param %q: write NAME=VALUE, or NAME=V1,V2", param)
			}
			if !slices.Contains(sweep.Params[name], value) {
				sweep.Params[name] = append(sweep.Params[name], value)
			}
		}
	}
	return sweep, nil
}

func parseSizes(flag string, lists []string) ([]backend.Dims, error) {
	if len(lists) == 0 {
		return nil, nil
	}
	sizes, err := workload.ParseSizes(strings.Join(lists, ","))
	if err != nil {
		return nil, fmt.Errorf("--%s %w", flag, err)
	}
	return sizes, nil
}

func (f *caseFlags) parseSettings(flags *pflag.FlagSet) (s bench.Settings, err error) {
	s = f.settings
	s.Cache = bench.Cache(f.cache)
	const mostSamples = 10_000_000
	switch {
	case s.Cache != "" && s.Cache != bench.Cold && s.Cache != bench.Warm:
		return s, fmt.Errorf("unknown cache state %q: use cold or warm", f.cache)
	case s.Timeout <= 0:
		return s, errors.New("--timeout must be longer than 0")
	case flags.Changed("budget") && s.Budget <= 0:
		return s, errors.New("--budget must be longer than 0")
	case flags.Changed("samples") && (s.Samples < 1 || s.Samples > mostSamples):
		return s, fmt.Errorf("--samples must be from 1 to %d, not %d", mostSamples, s.Samples)
	}
	if flags.Changed("precision") {
		if s.Precision, err = parseShare("precision", f.precision); err != nil {
			return s, err
		} else if s.Precision == 0 {
			return s, errors.New("--precision must be more than 0%")
		}
	}
	if f.memory != "" {
		sizes, err := parseSizes("memory", []string{f.memory})
		if err != nil {
			return s, err
		} else if len(sizes) != 1 || len(sizes[0]) != 1 {
			return s, fmt.Errorf("--memory %q is not one number of bytes", f.memory)
		}
		s.Memory = sizes[0][0]
	}
	if s.Shard, err = parseShard(f.shard); err != nil {
		return s, err
	}
	if s.Save != "" {
		if err := os.MkdirAll(s.Save, 0o777); err != nil {
			return s, fmt.Errorf("--save: %w", err)
		}
	}
	return s, nil
}

// parseShare reads 5% or 0.05. A bare number of 1 or more is surely a percentage with its sign left out, and is refused.
func parseShare(flag, text string) (float64, error) {
	number, percent := strings.CutSuffix(strings.TrimSpace(text), "%")
	share, err := strconv.ParseFloat(number, 64)
	if err != nil || !(share >= 0) || math.IsInf(share, 0) || !percent && share >= 1 {
		return 0, fmt.Errorf("--%s %q is not a share such as 5%% or 0.05", flag, text)
	}
	if percent {
		share /= 100
	}
	return share, nil
}
