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
  .csv          a wide table, with the APIs side by side
  .txt, .bench  Go's benchmark format, for benchstat`,
		Example: `  twinbench report quadro.csv v100.csv --out report.html
  twinbench report results.csv --out report.md --plots plots --plot-format png`,
		Args: needsArguments("a results file"),
		RunE: f.run,
	}
	cmd.Flags().StringVar(&f.out, "out", "report.html", "the `file` to write")
	cmd.Flags().StringVar(&f.plots, "plots", "", "also write every plot to this `folder`")
	cmd.Flags().StringVar(&f.plotFormat, "plot-format", "svg", "the `format` of those: svg or png")
	// --force is taken as the other commands take it, though an earlier report is always replaced.
	cmd.Flags().Bool("force", false, "")
	cmd.Flags().Lookup("force").Hidden = true
	return cmd
}

// readResults reads results files. One that ends in a torn line gives its whole rows, and a warning.
func readResults(cmd *cobra.Command, paths ...string) ([][]results.Row, error) {
	var sets [][]results.Row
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

func isPictureFormat(format string) bool { return format == "svg" || format == "png" }

func (f *reportFlags) run(cmd *cobra.Command, args []string) error {
	if err := f.validate(); err != nil {
		return err
	}
	sets, err := readResults(cmd, args...)
	if err != nil {
		return err
	}
	rows := sets[0] // a single file's rows, which may be many, are not copied
	if len(sets) > 1 {
		rows = slices.Concat(sets...)
	}
	if len(rows) == 0 {
		return fmt.Errorf("there is no row in %s", strings.Join(args, ", "))
	}
	page := report.NewPage(rows)
	if err := files.Replace(f.out, func(w io.Writer) error { return f.write(w, page, rows) }); err != nil {
		return err
	}
	if err := f.writePlots(page); err != nil {
		return err
	}
	fmt.Fprintln(cmd.OutOrStdout(), "report:", f.out)
	return nil
}

func (f *reportFlags) validate() error {
	formats := []string{"html", "htm", "md", "svg", "png", "csv", "txt", "bench"}
	if !slices.Contains(formats, extension(f.out)) {
		return fmt.Errorf("--out %s must end in .html, .md, .svg, .png, .csv, .txt or .bench", f.out)
	}
	if !isPictureFormat(f.plotFormat) {
		return fmt.Errorf("--plot-format can be svg or png, not %q", f.plotFormat)
	}
	if old, _ := results.ReadFile(f.out); len(old) > 0 {
		return fmt.Errorf("--out %s holds results, which a report would replace", f.out)
	}
	return nil
}

// write writes the form that the ending of --out chooses.
func (f *reportFlags) write(w io.Writer, page *report.Page, rows []results.Row) error {
	switch format := extension(f.out); format {
	case "md":
		if f.plots == "" {
			return page.WriteMarkdown(w, nil)
		}
		return page.WriteMarkdown(w, f.plotLink)
	case "svg", "png":
		figures := page.Figures()
		if len(figures) == 0 {
			return errors.New("no row has a time, so there is nothing to plot")
		}
		return figures[0].Write(w, format)
	case "csv":
		return report.WriteWide(w, rows)
	case "txt", "bench":
		return report.WriteBenchmarks(w, rows)
	}
	return page.WriteHTML(w)
}

// writePlots writes every plot to the folder of --plots, if there is one.
func (f *reportFlags) writePlots(page *report.Page) error {
	if f.plots == "" {
		return nil
	}
	if err := os.MkdirAll(f.plots, 0o777); err != nil {
		return err
	}
	for _, figure := range page.Figures() {
		if err := writeFigure(f.plotFile(figure.Name), figure); err != nil {
			return err
		}
	}
	return nil
}

func (f *reportFlags) plotFile(name string) string {
	return filepath.Join(f.plots, name+"."+f.plotFormat)
}

// plotLink returns a plot's address, as seen from the report.
func (f *reportFlags) plotLink(name string) string {
	link := url.URL{Path: files.Relative(filepath.Dir(f.out), f.plotFile(name))}
	return link.String()
}

// writeFigure writes a figure in the format that the file's name asks for.
func writeFigure(path string, figure report.Figure) error {
	return files.Replace(path, func(w io.Writer) error { return figure.Write(w, extension(path)) })
}
