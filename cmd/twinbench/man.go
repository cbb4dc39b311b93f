package main

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// manCommand prints the manual page from the commands' help, for packaging.
func manCommand() *cobra.Command {
	return &cobra.Command{
		Use: "man", Hidden: true, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			root := cmd.Root()
			escape := strings.NewReplacer(`\`, `\e`, "-", `\-`, "\n.", "\n\\&.", "\n'", "\n\\&'").Replace
			var out strings.Builder
			fmt.Fprintf(&out, ".TH TWINBENCH 1 \"\" \"twinbench %s\"\n.SH NAME\ntwinbench \\- %s\n.SH DESCRIPTION\n%s\n.SH COMMANDS\n", root.Version, root.Short, escape(root.Long))
			for _, c := range root.Commands() {
				if c.IsAvailableCommand() {
					fmt.Fprintf(&out, ".SS twinbench %s\n%s\n", escape(c.Use), escape(cmp.Or(c.Long, c.Short)))
					c.Flags().VisitAll(func(f *pflag.Flag) {
						if value, usage := pflag.UnquoteUsage(f); !f.Hidden {
							fmt.Fprintf(&out, ".TP\n\\fB\\-\\-%s\\fR %s\n%s\n", escape(f.Name), escape(value), escape(usage))
						}
					})
					fmt.Fprintf(&out, ".PP\n.nf\n%s\n.fi\n", escape(c.Example))
				}
			}
			_, err := io.WriteString(cmd.OutOrStdout(), out.String())
			return err
		},
	}
}
