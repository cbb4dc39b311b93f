package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/twinbench/twinbench/workload/builtin"
)

func listCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "list",
		Short:   "List the built-in workloads with their size axes, variants and parameters",
		Long:    "List the built-in workloads. The first local size and the first value of each parameter are the defaults.",
		Example: "  twinbench list",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			var out strings.Builder
			for _, w := range builtin.All() {
				fmt.Fprintf(&out, "%-10s %s\n", w.Name, w.Summary)
				if len(w.Axes) > 0 {
					fmt.Fprintf(&out, "    size   %s\n", strings.Join(w.Axes, " x "))
				}
				for _, v := range w.Variants {
					var locals, settings []string
					for _, local := range v.DefaultLocals() {
						locals = append(locals, local.String())
					}
					if locals[0] != "" {
						settings = append(settings, "local "+strings.Join(locals, ","))
					}
					for _, p := range v.Params {
						settings = append(settings, p.Name+"="+strings.Join(p.Values, ","))
					}
					fmt.Fprintf(&out, "    %-6s %s\n", v.Name, strings.Join(settings, "  "))
				}
			}
			_, err := io.WriteString(cmd.OutOrStdout(), out.String())
			return err
		},
	}
}
