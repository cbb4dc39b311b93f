package dl_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/twinbench/twinbench/internal/driver/cl"
	"github.com/twinbench/twinbench/internal/driver/cu"
	"github.com/twinbench/twinbench/internal/driver/dl"
	"github.com/twinbench/twinbench/internal/driver/nvml"
	"github.com/twinbench/twinbench/internal/driver/nvrtc"
	"github.com/twinbench/twinbench/internal/testenv"
)

var comment = regexp.MustCompile(`(?s)/\*.*?\*/|//[^\n]*`)

func headers(t *testing.T, names ...string) (text string) {
	for _, name := range names {
		text += comment.ReplaceAllString(testenv.Header(t, name), "")
	}
	return text
}

func evaluate(t *testing.T, expression string) string {
	value, err := types.Eval(token.NewFileSet(), nil, token.NoPos, expression)
	if err != nil {
		t.Fatalf("%s: %v", expression, err)
	}
	return value.Value.String()
}

// constants returns those of a package that are named as in C.
func constants(t *testing.T, folder string) map[string]string {
	files, _ := filepath.Glob(filepath.Join("..", folder, "*.go"))
	found := map[string]string{}
	for _, name := range files {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		ast.Inspect(file, func(node ast.Node) bool {
			if spec, ok := node.(*ast.ValueSpec); ok && strings.Contains(spec.Names[0].Name, "_") {
				found[spec.Names[0].Name] = types.ExprString(spec.Values[0])
			}
			return true
		})
	}
	if len(found) == 0 {
		t.Fatalf("no constant found in %s", folder)
	}
	return found
}

func TestBindingsMatchTheRealHeaders(t *testing.T) {
	for _, binding := range []struct {
		folder  string
		table   any
		headers []string
	}{
		{"cu", new(cu.API), []string{"cuda.h"}},
		{"nvrtc", new(nvrtc.API), []string{"nvrtc.h"}},
		{"nvml", new(nvml.API), []string{"nvml.h"}},
		{"cl", new(cl.API), []string{"CL/cl.h", "CL/cl_ext.h"}},
	} {
		t.Run(binding.folder, func(t *testing.T) {
			text := headers(t, binding.headers...)
			checkConstants(t, text, binding.folder)
			for _, symbol := range dl.Symbols(binding.table) {
				checkFunction(t, text, symbol)
			}
		})
	}
}

func checkConstants(t *testing.T, header, folder string) {
	ours := constants(t, folder)
	switch folder {
	case "cl":
		for code, name := range cl.StatusNames {
			ours[name] = strconv.Itoa(code)
		}
	case "nvml":
		for _, slowdown := range nvml.Slowdowns {
			ours[slowdown.Name] = strconv.FormatUint(slowdown.Bit, 10)
		}
	}
	for name, value := range ours {
		definition := regexp.MustCompile(`(?:#define\s+` + name + `\s+|\b` + name + `\s*=\s*)([-(\d][-\w< ()]*)`)
		theirs := definition.FindStringSubmatch(header)
		if theirs == nil || evaluate(t, strings.TrimRight(theirs[1], "LU ")) != evaluate(t, value) {
			t.Errorf("%s is %s here, and %q in the header", name, value, theirs)
		}
	}
}

func checkFunction(t *testing.T, header string, symbol dl.Symbol) {
	name := symbol.Name
	// cuda.h declares cuMemAlloc and defines it as cuMemAlloc_v2.
	if base, ok := strings.CutSuffix(name, "_v2"); ok && strings.HasPrefix(name, "cu") {
		if regexp.MustCompile(`#define\s+` + base + `\s+(\w+\()?` + name + `\b`).MatchString(header) {
			name = base
		}
	}
	declared := regexp.MustCompile(`\b` + name + `\s*\(((?:[^()]|\([^()]*\))*)\)`).FindStringSubmatch(header)
	if declared == nil {
		t.Errorf("the header does not declare %s", symbol.Name)
		return
	}
	list := regexp.MustCompile(`\([^()]*\)`).ReplaceAllString(declared[1], "")
	count := strings.Count(list, ",") + 1
	if list == "void" {
		count = 0
	}
	if symbol.Args != count {
		t.Errorf("%s takes %d arguments in the header, and %d here", symbol.Name, count, symbol.Args)
	}
}

func TestDispatchSlotsMatchTheRealHeader(t *testing.T) {
	_, table, _ := strings.Cut(headers(t, "CL/cl_icd.h"), "typedef struct _cl_icd_dispatch")
	slots := regexp.MustCompile(`(\w+);`).FindAllStringSubmatch(table, -1)
	for _, symbol := range dl.Symbols(new(cl.API)) {
		if got := slots[symbol.Slot][1]; got != symbol.Name {
			t.Errorf("slot %d is %s, not %s", symbol.Slot, got, symbol.Name)
		}
	}
}
