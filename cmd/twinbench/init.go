package main

import (
	"fmt"
	"io"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/twinbench/twinbench/internal/base/files"
	"github.com/twinbench/twinbench/workload/manifest"
)

func initCommand() *cobra.Command {
	var out, kernel string
	var force bool
	cmd := &cobra.Command{
		Use:   "init KERNEL.cu KERNEL.cl [SERIAL.cpp]",
		Short: "Write a manifest from kernels' signatures; either file alone works",
		Long: "Write a manifest from kernels' signatures; either file alone works.\n" +
			"A .c, .cpp or .py file beside them becomes the reference.",
		Example: "  twinbench init blur.cu blur.cl --out blur.yaml\n" +
			"  twinbench init blur.cu serial.cpp --out blur.yaml\n  twinbench run blur.yaml",
		Args: cobra.MinimumNArgs(1), // one for each language
		RunE: func(cmd *cobra.Command, args []string) error {
			text, err := manifest.Draft(args, kernel, filepath.Dir(out))
			if err != nil {
				return err
			}
			if out == "" {
				_, err := io.WriteString(cmd.OutOrStdout(), text)
				return err
			}
			if err := checkWritable(out, force); err != nil {
				return err
			}
			if err := files.WriteText(out, text); err != nil {
				return err
			}
			fmt.Fprintf(cmd.ErrOrStderr(), "wrote %s; check its guesses, then give it to `twinbench run`\n", out)
			return nil
		},
	}
	cmd.Flags().StringVar(&out, "out", "", "the manifest's `file` (default stdout)")
	cmd.Flags().StringVar(&kernel, "kernel", "", "the kernel's `name`, where a file has several")
	cmd.Flags().BoolVar(&force, "force", false, "replace --out if it exists")
	return cmd
}
