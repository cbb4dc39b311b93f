package draft

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/twinbench/twinbench/internal/format/cdecl"
	"github.com/twinbench/twinbench/workload/manifest/internal/draft/infer"
	"github.com/twinbench/twinbench/workload/manifest/internal/draft/poly"
	"github.com/twinbench/twinbench/workload/manifest/internal/draft/trace"
)

// offer is something of the lead's that a twin may take as a parameter.
type offer struct {
	*argument
	name          string // the lead's own for it
	reads, writes bool
	byNameOnly    bool
	taken         bool
}

// offers returns the lead's parameters, and then its variables and its macros.
func (d *draft) offers(lead *kernel) []*offer {
	var all []*offer
	add := func(name string, a *argument) *offer {
		o := &offer{argument: a, name: cdecl.Unqualified(name)}
		o.reads, o.writes = lead.mode(name)
		all = append(all, o)
		return o
	}
	for i, a := range lead.args {
		if a != nil {
			add(lead.Params[i].Name, a)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(lead.regions)) {
		b := lead.regions[name]
		if lead.param(name) >= 0 {
			continue
		}
		add(name, &argument{buffer: b})
		if b.fields != nil {
			add(name, &argument{name: cdecl.Unqualified(name), typ: b.typ, of: lead, fields: b.fields})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(lead.trace.Macros)) {
		add(name, macroArgument(lead, name)).byNameOnly = true
	}
	for _, name := range lead.macros {
		add(name, macroArgument(lead, name)).byNameOnly = true
	}
	return all
}

func macroArgument(lead *kernel, name string) *argument {
	a := &argument{name: strings.ToLower(name), typ: cdecl.Type{Name: "int"}, of: lead}
	value, isSymbol := lead.values[name]
	n, isWhole := lead.source.number(name)
	text := lead.trace.Macros[name]
	switch {
	case isSymbol:
	case isWhole && !strings.Contains(text, "."):
		value = poly.Int(n)
	default:
		a.typ.Name, a.text = "float", strings.TrimRight(text, "fFlL")
		value = poly.Fresh(poly.Unknown, 1<<21, false).Poly()
	}
	a.fields = map[string]poly.Poly{"": value}
	return a
}

// bindTwin gives a twin's parameters what the lead has: by name, and then by type and use, in order.
func (d *draft) bindTwin(k, lead *kernel) {
	k.args = make([]*argument, len(k.Params))
	offers := d.offers(lead)
	sameType := func(p cdecl.Param, o *offer) bool {
		if o.buffer != nil {
			return spellType(k.elementType(p)) == spellType(o.buffer.typ) || o.buffer.image && trace.IsImage(p.Type)
		}
		return spellType(p.Type) == spellType(o.typ)
	}
	sameUse := func(p cdecl.Param, o *offer) bool {
		_, writes := k.mode(p.Name)
		return writes == o.writes
	}
	rules := []func(cdecl.Param, *offer) bool{
		func(p cdecl.Param, o *offer) bool { return p.Name == o.name },
		func(p cdecl.Param, o *offer) bool { return strings.EqualFold(p.Name, o.name) },
		func(p cdecl.Param, o *offer) bool { return stem(p.Name) == stem(o.name) },
		func(p cdecl.Param, o *offer) bool { return !o.byNameOnly && sameType(p, o) && sameUse(p, o) },
		func(p cdecl.Param, o *offer) bool { return !o.byNameOnly && sameUse(p, o) },
		func(p cdecl.Param, o *offer) bool { return !o.byNameOnly },
	}
	for _, suits := range rules {
		for i, p := range k.Params {
			at := slices.IndexFunc(offers, func(o *offer) bool { return !o.taken && sameKind(p, o) && suits(p, o) })
			if k.args[i] == nil && at >= 0 {
				offers[at].taken = true
				d.accept(k, i, offers[at].argument)
			}
		}
	}
	for i, p := range k.Params {
		switch {
		case k.args[i] != nil, p.Type.Name == "sampler_t":
		case isBuffer(p):
			d.accept(k, i, &argument{buffer: d.ownBuffer(k, p)})
		default:
			k.args[i] = d.scalar(k, p.Name, p.Type, trace.Value{})
		}
	}
	d.bindVariables(k)
	d.bindConstants(k)
}

func sameKind(p cdecl.Param, o *offer) bool {
	if o.buffer != nil {
		return isBuffer(p) && o.buffer.local == (p.Type.Space == cdecl.Local)
	}
	sameNumber := trace.IsWhole(p.Type) == trace.IsWhole(o.typ) && trace.IsReal(p.Type) == trace.IsReal(o.typ)
	return !isBuffer(p) && p.Type.Name != "sampler_t" && (sameNumber || stem(p.Name) == stem(o.name))
}

// ownBuffer returns a buffer that only a twin has.
func (d *draft) ownBuffer(k *kernel, p cdecl.Param) *buffer {
	key := "twin " + p.Name
	if d.shared[key] == nil || p.Type.Space == cdecl.Local {
		d.shared[key] = d.newBuffer(k, p.Name, k.elementType(p))
		d.shared[key].local = p.Type.Space == cdecl.Local
	}
	return d.shared[key]
}

// accept gives a twin's parameter something of the lead's.
func (d *draft) accept(k *kernel, param int, given *argument) {
	p := k.Params[param]
	if given.buffer != nil {
		k.args[param] = given
		k.regions[p.Name] = given.buffer
		if trace.IsImage(p.Type) && !given.buffer.image {
			given.buffer.image = true
		}
		return
	}
	a := *given
	if trace.IsWhole(p.Type) || trace.IsReal(p.Type) {
		a.typ, a.of = p.Type, k
	}
	k.args[param] = &a
	k.take(p.Name, &a)
	for _, symbol := range a.fields[""].Find(poly.Symbol) { // a macro that is an argument here is not left as it is
		at := slices.IndexFunc(d.symbols, func(s infer.Symbol) bool { return s.Name == symbol.Name })
		d.symbols[at].Optional = false
	}
}

// matchByUse changes which of the lead's values a twin's whole scalars get, where that makes them test and index alike.
func (d *draft) matchByUse(k, lead *kernel) {
	wanted := lead.habits()
	agreement := func() (tests, indices int) {
		for habit := range k.habits() {
			switch {
			case !wanted[habit]:
			case strings.HasPrefix(habit, "test"):
				tests++
			default:
				indices++
			}
		}
		return tests, indices
	}
	var whole []int
	for i, p := range k.Params {
		if trace.IsWhole(p.Type) {
			whole = append(whole, i)
		}
	}
	const mostScalars = 10
	offers := slices.DeleteFunc(d.offers(lead), func(o *offer) bool { return o.buffer != nil || !trace.IsWhole(o.typ) })
	if len(whole) > mostScalars || len(k.trace.Accesses) > 200 {
		return
	}
	for _, i := range slices.Concat(whole, whole) {
		for _, o := range offers {
			d.tryExchange(k, i, o, agreement)
		}
	}
}

// tryExchange gives a parameter an offer, and whichever had that its own. It undoes that unless the twins agree better.
func (d *draft) tryExchange(k *kernel, param int, o *offer, agreement func() (int, int)) {
	own := k.args[param]
	holder := slices.IndexFunc(k.args, func(a *argument) bool {
		return a != nil && a.buffer == nil && a.fields[""].Equal(o.fields[""]) && trace.IsWhole(a.typ)
	})
	byName := stem(k.Params[param].Name) == stem(own.name) && own.of != nil && own.fields[""].Atom() != nil &&
		slices.ContainsFunc(d.offers(d.stepWith(k).kernels[0]), func(other *offer) bool { return stem(other.name) == stem(own.name) })
	if holder == param || byName && holder < 0 {
		return
	}
	args, values, symbols := slices.Clone(k.args), maps.Clone(k.values), slices.Clone(d.symbols)
	tests, indices := agreement()
	d.accept(k, param, o.argument)
	if holder >= 0 {
		d.accept(k, holder, own)
	}
	testsNow, indicesNow := agreement()
	switch {
	case testsNow < tests || indicesNow < indices || testsNow == tests && (byName || indicesNow == indices):
		k.args, k.values, d.symbols = args, values, symbols
	case byName:
		k.note = fmt.Sprintf("%sthis kernel uses %s as its twin uses %s, so it is given that; is this meant?",
			ToDo, k.Params[param].Name, o.name)
	}
}

// habits returns texts for how a kernel tests and indexes, which are the same for a twin that does so alike.
func (k *kernel) habits() map[string]bool {
	anyPass := func(a *poly.Atom) (poly.Poly, bool) {
		value, bound := k.values[a.Name]
		if a.Kind == poly.Counter && !a.OnHost() {
			return poly.Named("pass"), true
		}
		return value, bound && a.Kind == poly.Symbol
	}
	habits := map[string]bool{}
	for _, a := range k.trace.Accesses {
		if b := k.regions[a.Region.Name]; b != nil {
			habits["index "+b.name+a.Offset.With(anyPass).Key()] = true
		}
		for _, slack := range poly.Slacks(a.Guards...) {
			habits["test "+slack.With(anyPass).Key()] = true
		}
	}
	return habits
}
