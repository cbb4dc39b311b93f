package draft

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/format/csource"
)

// twin is the kernel in one language.
type twin struct {
	csource.Function
	api        backend.API // the first that compiles the language
	language   backend.Language
	path, text string
	kernels    []csource.Function // all of the file's
}

// readTwins returns the kernel of each file, in the order of [backend.APIs].
func readTwins(paths []string, kernel string) ([]*twin, error) {
	if len(paths) == 0 {
		return nil, errors.New(filesAdvice())
	}
	var twins []*twin
	for _, path := range paths {
		api, known := apiOf(path)
		repeated := slices.ContainsFunc(twins, func(t *twin) bool { return t.api == api })
		if !known || repeated {
			return nil, fmt.Errorf("%s: %s", path, filesAdvice())
		}
		t, err := readTwin(path, api)
		if err != nil {
			return nil, err
		}
		twins = append(twins, t)
	}
	if kernel == "" {
		kernel = sharedKernel(twins)
	} else if !slices.ContainsFunc(twins, func(t *twin) bool { return t.index(kernel) >= 0 }) {
		return nil, fmt.Errorf("there is no kernel %s in %s", kernel, strings.Join(paths, " or "))
	}
	for _, t := range twins {
		t.Function = t.kernels[max(t.index(kernel), 0)] // a file that lacks the name gives its first
	}
	apis := backend.APIs()
	slices.SortFunc(twins, func(a, b *twin) int { return slices.Index(apis, a.api) - slices.Index(apis, b.api) })
	return twins, nil
}

// usualExtensions gives the extension of a language for another that its files may have.
var usualExtensions = map[string]string{".cuh": ".cu", ".ocl": ".cl"}

// apiOf returns the first API that compiles the language of a file.
func apiOf(path string) (backend.API, bool) {
	extension := filepath.Ext(path)
	extension = cmp.Or(usualExtensions[strings.ToLower(extension)], extension)
	for _, api := range backend.APIs() {
		if extension != "" && strings.EqualFold(extension, api.Language().Extension) {
			return api, true
		}
	}
	return "", false
}

func filesAdvice() string {
	var choices []string
	for _, api := range backend.APIs() {
		choice := "one " + api.Language().Extension + " file"
		if !slices.Contains(choices, choice) {
			choices = append(choices, choice)
		}
	}
	return "give " + strings.Join(choices, ", ") + ", or one of each; a .c, .cpp or .py file may join them"
}

func readTwin(path string, api backend.API) (*twin, error) {
	tree, err := csource.ReadTree(path, nil)
	if err != nil {
		return nil, err
	}
	t := &twin{api: api, language: api.Language(), path: path, text: tree.Text()}
	t.kernels = csource.Kernels(tree.Files[path])
	if len(t.kernels) == 0 {
		t.kernels = csource.Kernels(t.text) // its headers'
	}
	if len(t.kernels) == 0 {
		return nil, fmt.Errorf("%s defines no __global__ or __kernel function", path)
	}
	return t, nil
}

// sharedKernel returns the first kernel that all files have, or "".
func sharedKernel(twins []*twin) string {
	for _, f := range twins[0].kernels {
		if !slices.ContainsFunc(twins, func(t *twin) bool { return t.index(f.Name) < 0 }) {
			return f.Name
		}
	}
	return ""
}

// index returns where the file has a kernel of the given name, in whatever namespace, or -1.
func (t *twin) index(name string) int {
	name = csource.Unqualified(name)
	return slices.IndexFunc(t.kernels, func(f csource.Function) bool { return csource.Unqualified(f.Name) == name })
}

func (t *twin) otherKernels() []string {
	var names []string
	for _, f := range t.kernels {
		if f.Name != t.Name {
			names = append(names, f.Name)
		}
	}
	return names
}

// instance returns the kernel's name, with arguments for a template.
func (t *twin) instance() string {
	if len(t.Template) == 0 {
		return t.Name
	}
	var args []string
	for _, p := range t.Template {
		args = append(args, templateArgument(p))
	}
	return t.Name + "<" + strings.Join(args, ", ") + ">"
}

// templateArgument guesses what a template's parameter should be.
func templateArgument(p csource.Param) string {
	name := strings.ToLower(p.Name)
	switch {
	case p.Default != "":
		return p.Default
	case p.Type == "class" || p.Type == "typename":
		return "float"
	case strings.Contains(name, "block") || strings.Contains(name, "thread"):
		return "LOCAL_X"
	}
	return "1"
}
