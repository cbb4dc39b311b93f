package main

import (
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/twinbench/twinbench/internal/base/files"
	"github.com/twinbench/twinbench/report"
	"github.com/twinbench/twinbench/results"
)

type reportFlags struct{ out, plots, plotFormat string }

func reportCommand() *cobra.Command {
	var f reportFlags
	cmd := &cobra.Command{
		Use:   "report FILE ... --out report.html",
		Short: "Turn results into a page, plots or an export",
		Long: `Turn results files into a report. The ending of --out chooses its form:

  .html         one self-contained page
  .md           Markdown, which shows the plots that --plots writes
  .svg, .png    the report's first plot
  .csv          a wide table, with both APIs on one line
  .txt, .bench  Go's benchmark format, for benchstat`,
		Example: "  twinbench report quadro.csv v100.csv --out report.html\n  twinbench report results.csv --out report.md --plots plots --plot-format png",
		Args:    needsArguments("a results file"),
		RunE:    f.run,
	}
	cmd.Flags().StringVar(&f.out, "out", "report.html", "the `file` to write")
	cmd.Flags().StringVar(&f.plots, "plots", "", "also write every plot to this `folder`")
	cmd.Flags().StringVar(&f.plotFormat, "plot-format", "svg", "the `format` of those: svg or png")
	cmd.Flags().Bool("force", false, "")
	cmd.Flags().Lookup("force").Hidden = true // taken as the other commands take it; an earlier report is always replaced
	return cmd
}

// readResults reads results files. One that ends in a torn line gives its whole rows, and a warning.
func readResults(cmd *cobra.Command, paths ...string) (sets [][]results.Row, err error) {
	for _, path := range paths {
		rows, err := results.ReadFile(path)
		if errors.Is(err, results.ErrTorn) {
			newConsole(cmd).say(fmt.Sprintf("warning: %v, and is left out", err))
		} else if err != nil {
			return nil, err
		}
		sets = append(sets, rows)
	}
	return sets, nil
}

func extension(path string) string {
	return strings.TrimPrefix(strings.ToLower(filepath.Ext(path)), ".")
}

func (f *reportFlags) run(cmd *cobra.Command, args []string) error {
	format := extension(f.out)
	if !slices.Contains(strings.Fields("html htm md svg png csv txt bench"), format) {
		return fmt.Errorf("--out %s must end in .html, .md, .svg, .png, .csv, .txt or .bench", f.out)
	} else if f.plotFormat != "svg" && f.plotFormat != "png" {
		return fmt.Errorf("--plot-format can be svg or png, not %q", f.plotFormat)
	}
	if old, _ := results.ReadFile(f.out); len(old) > 0 {
		return fmt.Errorf("--out %s holds results, which a report would replace", f.out)
	}
	sets, err := readResults(cmd, args...)
	if err != nil {
		return err
	}
	rows := sets[0]
	if len(sets) > 1 {
		rows = slices.Concat(sets...)
	}
	if len(rows) == 0 {
		return fmt.Errorf("there is no row in %s", strings.Join(args, ", "))
	}
	page := report.NewPage(rows)
	if err := files.Replace(f.out, func(w io.Writer) error { return f.write(w, format, page, rows) }); err != nil {
		return err
	}
	if f.plots != "" {
		if err := os.MkdirAll(f.plots, 0o777); err != nil {
			return err
		}
		for _, figure := range page.Figures() {
			if err := files.Replace(f.plotFile(figure.Name), func(w io.Writer) error { return figure.Write(w, f.plotFormat) }); err != nil {
				return err
			}
		}
	}
	fmt.Fprintln(cmd.OutOrStdout(), "report:", f.out)
	return nil
}

func (f *reportFlags) plotFile(name string) string {
	return filepath.Join(f.plots, name+"."+f.plotFormat)
}

func (f *reportFlags) write(w io.Writer, format string, page *report.Page, rows []results.Row) error {
	switch format {
	case "md":
		if f.plots == "" {
			return page.WriteMarkdown(w, nil)
		}
		return page.WriteMarkdown(w, func(name string) string {
			return (&url.URL{Path: files.Relative(filepath.Dir(f.out), f.plotFile(name))}).String()
		})
	case "svg", "png":
		if figures := page.Figures(); figures != nil {
			return figures[0].Write(w, format)
		}
		return errors.New("no row has a time, so there is nothing to plot")
	case "csv":
		return report.WriteWide(w, rows)
	case "txt", "bench":
		return report.WriteBenchmarks(w, rows)
	}
	return page.WriteHTML(w)
}
