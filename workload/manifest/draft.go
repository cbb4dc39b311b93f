package manifest

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/base/files"
	"github.com/twinbench/twinbench/internal/format/csource"
)

// twin is one API's kernel, as Draft reads it.
type twin struct {
	csource.Function
	api        backend.API
	path, text string
	others     []string // the file's other kernels
}

// Draft returns a commented manifest, to be saved in folder, for a .cu file, a
// .cl file or both. It takes the named kernel or, if that is empty, the first that both have.
func Draft(paths []string, kernel, folder string) (string, error) {
	twins, err := readTwins(paths, kernel)
	if err != nil {
		return "", err
	}
	g := newGuess(twins)
	var out strings.Builder
	line := func(format string, args ...any) { fmt.Fprintf(&out, format+"\n", args...) }
	line("# Sizes, counts, roles and values are guesses from the signatures: check them.")
	line("name: %s", quote(twins[0].Name[strings.LastIndex(twins[0].Name, ":")+1:]))
	for _, t := range twins {
		line("%s:\n  source: %s\n  kernel: %s", t.api, quote(files.Relative(folder, t.path)), quote(t.instance()))
		if names := g.order(t); !slices.Equal(names, g.order(nil)) {
			line("  args: [%s]  # in this kernel's order", strings.Join(names, ", "))
		}
		if len(t.others) > 0 {
			line("  # The file also has: %s", strings.Join(t.others, ", "))
		}
	}
	line("\nsizes:  # one axis a key; the axes are crossed")
	for _, axis := range g.axes {
		line("  %s: %s", axis, g.sizes())
	}
	line("global: [%s]  # the work-items needed, not the blocks", strings.Join(g.global, ", "))
	line("local: %s  # the local (block) sizes to try", []string{"[256, 128, 64]", "[16x16, 32x8, 8x8]", "[8x8x4, 32x4x2]"}[len(g.global)-1])
	if !g.bounded {
		line("constraints: [\"%s %% local_x == 0\"]  # the kernel is not told the size", g.axes[0])
	}
	line("\n# Without an expect, the devices and the local sizes are checked against each other.")
	line("# To check the values, give an output an expression or a file, such as expect: \"2*x[i]\" or expect: right.npy")
	line("args:")
	for _, p := range g.params {
		line("  - {name: %s, %s", p.Name, g.describe(p))
	}
	line("\n# For bandwidth and arithmetic rates, give what the job needs:\n# bytes: 8*%[1]s\n# flops: 2*%[1]s", g.count())
	return out.String(), nil
}

func readTwins(paths []string, kernel string) ([]*twin, error) {
	var twins []*twin
	var found [][]csource.Function
	for _, path := range paths {
		api := map[string]backend.API{".cu": backend.CUDA, ".cuh": backend.CUDA, ".cl": backend.OpenCL, ".ocl": backend.OpenCL}[strings.ToLower(filepath.Ext(path))]
		if api == "" || len(twins) > 0 && twins[0].api == api || len(twins) > 1 {
			return nil, fmt.Errorf("%s: give one .cu file, one .cl file, or one of each", path)
		}
		tree, err := csource.ReadTree(path, nil)
		if err != nil {
			return nil, err
		}
		kernels := kernelsIn(tree.Files[path])
		if len(kernels) == 0 {
			kernels = kernelsIn(tree.Text())
		}
		if len(kernels) == 0 {
			return nil, fmt.Errorf("%s defines no __global__ or __kernel function", path)
		}
		twins, found = append(twins, &twin{api: api, path: path, text: tree.Text()}), append(found, kernels)
	}
	named := func(name string) func(csource.Function) bool {
		name = name[strings.LastIndex(name, ":")+1:]
		return func(f csource.Function) bool { return f.Name == name || strings.HasSuffix(f.Name, "::"+name) }
	}
	if kernel != "" && !slices.ContainsFunc(slices.Concat(found...), named(kernel)) {
		return nil, fmt.Errorf("there is no kernel %s in %s", kernel, strings.Join(paths, " or "))
	}
	for _, f := range found[0] {
		if kernel == "" && slices.ContainsFunc(found[len(found)-1], named(f.Name)) {
			kernel = f.Name
		}
	}
	for i, t := range twins {
		t.Function = found[i][max(slices.IndexFunc(found[i], named(kernel)), 0)]
		for _, f := range found[i] {
			if f.Name != t.Name {
				t.others = append(t.others, f.Name)
			}
		}
	}
	slices.SortFunc(twins, func(a, b *twin) int { return cmp.Compare(a.api, b.api) })
	return twins, nil
}

// templateArgument guesses what a template's parameter should be.
func templateArgument(p csource.Param) string {
	switch {
	case p.Default != "":
		return p.Default
	case p.Type == "class" || p.Type == "typename":
		return "float"
	case strings.Contains(strings.ToLower(p.Name), "block") || strings.Contains(strings.ToLower(p.Name), "thread"):
		return "LOCAL_X"
	}
	return "1"
}

// instance returns the kernel's name, with arguments for a template.
func (t *twin) instance() string {
	var args []string
	for _, p := range t.Template {
		args = append(args, templateArgument(p))
	}
	if args == nil {
		return t.Name
	}
	return t.Name + "<" + strings.Join(args, ", ") + ">"
}

var plainText = regexp.MustCompile(`^[A-Za-z_.][\w./-]*$`)

func quote(text string) string {
	if plainText.MatchString(text) && !strings.EqualFold(text, "null") {
		return text
	}
	return strconv.Quote(text)
}
