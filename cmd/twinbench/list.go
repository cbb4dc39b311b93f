package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/twinbench/twinbench/workload"
	"github.com/twinbench/twinbench/workload/builtin"
)

func listCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "list",
		Short: "List the built-in workloads with their size axes, variants and parameters",
		Long: "List the built-in workloads. " +
			"The first local size and the first value of each parameter are the defaults.",
		Example: "  twinbench list",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return writeWorkloads(cmd.OutOrStdout(), builtin.All())
		},
	}
}

func writeWorkloads(w io.Writer, workloads []*workload.Workload) error {
	var out strings.Builder
	for _, each := range workloads {
		fmt.Fprintf(&out, "%-10s %s\n", each.Name, each.Summary)
		if len(each.Axes) > 0 {
			fmt.Fprintf(&out, "    size   %s\n", strings.Join(each.Axes, " x "))
		}
		for _, v := range each.Variants {
			fmt.Fprintf(&out, "    %-6s %s\n", v.Name, spellChoices(v))
		}
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// spellChoices lists a variant's local sizes and the values of its parameters.
func spellChoices(v workload.Variant) string {
	var locals, choices []string
	for _, local := range v.DefaultLocals() {
		locals = append(locals, local.String())
	}
	if locals[0] != "" {
		choices = append(choices, "local "+strings.Join(locals, ","))
	}
	for _, p := range v.Params {
		choices = append(choices, p.Name+"="+strings.Join(p.Values, ","))
	}
	return strings.Join(choices, "  ")
}
