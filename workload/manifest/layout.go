package manifest

import (
	"strings"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/workload"
	"github.com/twinbench/twinbench/workload/manifest/internal/suggest"
)

// commonTypes are what a misspelt type is held against.
var commonTypes = strings.Fields(`char uchar short ushort int uint long ulong bool size_t
	half bfloat16 float double half2 bfloat162 float2 float3 float4 cuComplex cuDoubleComplex`)

// typeOf returns a field's type as the API's compiler lays it out.
func (s scope) typeOf(f *field) workload.Type {
	t, _ := s.layout(f)
	return t
}

func (s scope) layout(f *field) (t workload.Type, alignment int64) {
	if f.typ == nil {
		return s.structLayout(f.fields)
	}
	name := s.expand(f.typ)
	t, ok := workload.ParseType(name, s.target.api)
	if !ok {
		f.at.get("type").fail("there is no type %q; %s", name, suggest.Hint(name, commonTypes))
	}
	return t, vectorAlignment(t, s.target.language)
}

// vectorAlignment returns the alignment of a number or a vector.
func vectorAlignment(t workload.Type, language backend.Language) int64 {
	switch {
	case language.PaddedVectors:
		return t.Stride
	case len(t.Lanes) == 2 || len(t.Lanes) == 4:
		return min(t.Stride, 16)
	}
	return t.Lanes[0].Kind.Bytes()
}

// structLayout places fields as C does.
func (s scope) structLayout(fields []*field) (t workload.Type, alignment int64) {
	var names []string
	for _, f := range fields {
		part, partAlignment := s.layout(f)
		offset := roundUp(t.Stride, partAlignment)
		for _, lane := range part.Lanes {
			lane.Name = strings.TrimSuffix(f.name+"."+lane.Name, ".")
			lane.Offset += offset
			t.Lanes = append(t.Lanes, lane)
		}
		t.Stride = offset + part.Stride
		alignment = max(alignment, partAlignment)
		names = append(names, part.Name)
	}
	t.Name = "{" + strings.Join(names, ", ") + "}"
	t.Stride = roundUp(t.Stride, alignment)
	return t, alignment
}

func roundUp(n, multiple int64) int64 { return backend.CeilDiv(n, multiple) * multiple }

// laneRule is the expression of one lane, nil if it has none, and which component of its vector that lane is.
type laneRule struct {
	*expression
	component int
}

// laneRules returns a rule for each lane of a field. A struct's own contents serve the lanes whose fields have none.
func (s scope) laneRules(f *field, which func(*field) contents) []laneRule {
	var rules []laneRule
	if f.typ != nil {
		rules = make([]laneRule, len(s.typeOf(f).Lanes))
	}
	for _, inner := range f.fields {
		rules = append(rules, s.laneRules(inner, which)...)
	}
	own := which(f).lanes
	if len(own) > 1 && len(own) != len(rules) {
		f.at.fail("%s has %d components, and is given %d", f.name, len(rules), len(own))
	}
	for i := range rules {
		if rules[i].expression == nil && len(own) > 0 {
			rules[i] = laneRule{expression: own[i%len(own)], component: i}
		}
	}
	return rules
}
