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
		Use:    "man",
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := io.WriteString(cmd.OutOrStdout(), manPage(cmd.Root()))
			return err
		},
	}
}

// escapeRoff keeps text from being read as roff's requests and escapes.
var escapeRoff = strings.NewReplacer(`\`, `\e`, "-", `\-`, "\n.", "\n\\&.", "\n'", "\n\\&'").Replace

func manPage(root *cobra.Command) string {
	var page strings.Builder
	fmt.Fprintf(&page, ".TH TWINBENCH 1 \"\" \"twinbench %s\"\n", root.Version)
	fmt.Fprintf(&page, ".SH NAME\ntwinbench \\- %s\n", root.Short)
	fmt.Fprintf(&page, ".SH DESCRIPTION\n%s\n", escapeRoff(root.Long))
	page.WriteString(".SH COMMANDS\n")
	for _, cmd := range root.Commands() {
		if cmd.IsAvailableCommand() {
			writeManSection(&page, cmd)
		}
	}
	return page.String()
}

func writeManSection(page *strings.Builder, cmd *cobra.Command) {
	fmt.Fprintf(page, ".SS twinbench %s\n%s\n", escapeRoff(cmd.Use), escapeRoff(cmp.Or(cmd.Long, cmd.Short)))
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if flag.Hidden {
			return
		}
		value, usage := pflag.UnquoteUsage(flag)
		fmt.Fprintf(page, ".TP\n\\fB\\-\\-%s\\fR %s\n%s\n", escapeRoff(flag.Name), escapeRoff(value), escapeRoff(usage))
	})
	fmt.Fprintf(page, ".PP\n.nf\n%s\n.fi\n", escapeRoff(cmd.Example))
}
