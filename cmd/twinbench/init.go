package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/base/files"
	"github.com/twinbench/twinbench/workload/manifest"
)

type initFlags struct {
	options manifest.DraftOptions
	defines []string
	out     string
	force   bool
	noTrial bool
}

func initCommand() *cobra.Command {
	var f initFlags
	cmd := &cobra.Command{
		Use:   "init KERNEL.cu KERNEL.cl [SERIAL.cpp]",
		Short: "Write a manifest from kernels' source, and try it; either file alone works",
		Long: "Write a manifest from kernels' source, try it, and say what is left to do.\n" +
			"Either file alone works. A .c, .cpp or .py file beside them becomes the reference.",
		Example: "  twinbench init blur.cu blur.cl --out blur.yaml\n" +
			"  twinbench init blur.cu serial.cpp -I include -D RADIUS=3 --out blur.yaml\n  twinbench run blur.yaml",
		Args: cobra.MinimumNArgs(1), // one for each language
		RunE: f.run,
	}
	flags := cmd.Flags()
	flags.StringVar(&f.out, "out", "", "the manifest's `file` (default stdout)")
	flags.StringVar(&f.options.Kernel, "kernel", "", "take only the kernel of this `name`, where a file has several")
	flags.StringArrayVarP(&f.options.Include, "include", "I", nil, "a `folder` of headers; repeatable")
	flags.StringArrayVarP(&f.defines, "define", "D", nil, "a macro, as `NAME=VALUE` or NAME; repeatable")
	flags.BoolVar(&f.force, "force", false, "replace --out if it exists")
	flags.BoolVar(&f.noTrial, "no-trial", false, "neither build nor run the kernels")
	return cmd
}

func (f *initFlags) run(cmd *cobra.Command, paths []string) error {
	if err := f.parse(); err != nil {
		return err
	}
	text, err := manifest.DraftWith(paths, f.options)
	if err != nil {
		return err
	}
	if err := f.write(cmd, text); err != nil {
		return err
	}
	t := &trial{console: newConsole(cmd), text: text, name: f.out, questions: manifest.Questions(text)}
	switch {
	case f.noTrial:
	case f.out != "":
		t.run(cmd, f.out)
	default:
		t.runCopy(cmd, paths, f.options)
	}
	t.report()
	return cmd.Context().Err()
}

var macroName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

func (f *initFlags) parse() error {
	f.options.Folder = filepath.Dir(f.out)
	for _, folder := range f.options.Include {
		if info, err := os.Stat(folder); err != nil || !info.IsDir() {
			return fmt.Errorf("-I %s: there is no such folder", folder)
		}
	}
	for _, text := range f.defines {
		name, value, valued := strings.Cut(text, "=")
		if !macroName.MatchString(name) {
			return fmt.Errorf("-D %q: write NAME=VALUE, or NAME", text)
		}
		if !valued {
			value = "1"
		}
		f.options.Defines = slices.DeleteFunc(f.options.Defines, func(d backend.Define) bool { return d.Name == name })
		f.options.Defines = append(f.options.Defines, backend.Define{Name: name, Value: value})
	}
	return nil
}

func (f *initFlags) write(cmd *cobra.Command, text string) error {
	if f.out == "" {
		_, err := io.WriteString(cmd.OutOrStdout(), text)
		return err
	}
	if err := checkWritable(f.out, f.force); err != nil {
		return err
	}
	if err := files.WriteText(f.out, text); err != nil {
		return err
	}
	fmt.Fprintln(cmd.ErrOrStderr(), "wrote", f.out)
	return nil
}
