package draft

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/twinbench/twinbench/internal/format/csource"
	"github.com/twinbench/twinbench/workload"
)

// These end the search through a source that defines a type by itself.
const (
	maxAliases     = 8
	maxStructDepth = 4
)

// typeName follows template parameters, typedefs and macros to the name of a type.
func (t *twin) typeName(name string) string {
	for _, p := range t.Template {
		if p.Name == name {
			return templateArgument(p)
		}
	}
	for range maxAliases {
		name = cmp.Or(csource.Alias(t.text, name), name)
	}
	return name
}

// spellType returns a type as a manifest has it. One that is not known gets a stand-in.
func (t *twin) spellType(name string, depth int) (spelt string, known bool) {
	name = t.typeName(name)
	if typ, ok := workload.ParseType(name, t.api); ok {
		return typ.Name, true
	}
	if fields, ok := t.spellStruct(name, depth); ok {
		return fields, true
	}
	if name == "half" || name == "__half" {
		return "ushort", false
	}
	return "float", false
}

func (t *twin) spellStruct(name string, depth int) (spelt string, known bool) {
	fields := csource.Fields(t.text, name)
	if len(fields) == 0 || depth >= maxStructDepth {
		return "", false
	}
	var items []string
	for _, f := range fields {
		typ, ok := t.spellType(f.Type, depth+1)
		if !ok {
			return "", false
		}
		items = append(items, fmt.Sprintf("{name: %s, type: %s}", f.Name, typ))
	}
	return "[" + strings.Join(items, ", ") + "]", true
}

// isWholeScalar reports whether the parameter could hold a size.
func (p param) isWholeScalar() bool {
	t, ok := workload.ParseType(p.of.typeName(p.Type), p.of.api)
	if !ok || p.Pointer {
		return false
	}
	return len(t.Lanes) == 1 && !t.Uniform().Real()
}
