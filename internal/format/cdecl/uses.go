package cdecl

import (
	"slices"
	"strconv"

	"github.com/twinbench/twinbench/internal/format/preprocess"
)

// maxInstances is how many instances of one template are listed.
const maxInstances = 256

// use is a mention of a function's template with arguments.
type use struct {
	in   *Function // nil outside any
	args [][]Token
}

// uses finds the launches of kernels and the instances of templates.
type uses struct {
	byName   map[string][]*Function
	of       map[*Function][]use
	resolved map[*Function]bool
	scopes   map[*Function][]*Scope
}

func (u *Unit) findUses() {
	all := uses{
		byName:   map[string][]*Function{},
		of:       map[*Function][]use{},
		resolved: map[*Function]bool{},
		scopes:   map[*Function][]*Scope{},
	}
	for _, f := range u.Functions {
		if f.Side == Kernel || f.Template != nil {
			all.byName[Unqualified(f.Name)] = append(all.byName[Unqualified(f.Name)], f)
		}
	}
	for _, d := range u.declarations {
		if d.function != nil && d.function.Body != nil && !d.function.head.isInstance() {
			all.scan(d.function.Body, d.function)
		} else {
			all.scan(d.tokens, nil)
		}
	}
	for _, f := range u.Functions {
		all.resolve(f)
	}
}

func (u uses) scan(tokens []Token, in *Function) {
	for i, t := range tokens {
		for _, f := range u.byName[t.Text] {
			c := cursor{rest: tokens[i+1:]}
			args, hasArgs := c.templateArgs()
			if hasArgs && f.Template != nil {
				u.of[f] = append(u.of[f], use{in: in, args: args})
			}
			if !c.accept("<<<") || f.Side != Kernel {
				continue
			}
			end := slices.IndexFunc(c.rest, func(t Token) bool { return t.Text == ">>>" || t.Text == ";" })
			config := Split(c.take(max(end, 0)))
			c.accept(">>>")
			f.Launches = append(f.Launches, Launch{In: in, Template: args, Config: config, Args: Split(c.inside())})
		}
	}
}

// resolve lists a template's instances, by way of those of the templates that use it.
func (u uses) resolve(f *Function) {
	if u.resolved[f] {
		return
	}
	u.resolved[f] = true
	for _, use := range u.of[f] {
		for _, scope := range u.scopesOf(use.in, f.Scope.unit.Scope) {
			args := f.resolvedArgs(scope, use.args)
			isNew := !slices.ContainsFunc(f.Instances, func(known []string) bool { return slices.Equal(known, args) })
			if args != nil && isNew && len(f.Instances) < maxInstances {
				f.Instances = append(f.Instances, args)
			}
		}
	}
}

// scopesOf returns what the body of a function sees, in each of its instances and then in none.
func (u uses) scopesOf(f *Function, file *Scope) []*Scope {
	if f == nil {
		return []*Scope{file}
	}
	if u.scopes[f] == nil {
		u.resolve(f)
		var scopes []*Scope
		for _, args := range f.Instances {
			if file.instantiated < maxInstantiated {
				file.instantiated += len(f.tokens)
				scopes = append(scopes, f.Instantiate(args).Locals())
			}
		}
		u.scopes[f] = append(scopes, f.Locals())
	}
	return u.scopes[f]
}

var localWords = set("const constexpr typedef using enum")

// Locals returns the function's scope with the constants and types that its body declares, in whatever block.
func (f *Function) Locals() *Scope {
	b := block{scope: f.Scope.child("")}
	b.scope.inTemplate = true
	for i, t := range f.Body {
		before := preprocess.At(f.Body, i-1).Text
		if localWords[t.Text] && (before == ";" || before == "{" || before == "}" || before == "static") {
			rest := f.Body[i:]
			end := slices.IndexFunc(rest, func(t Token) bool { return t.Text == ";" })
			b.read(rest[:end+1])
		}
	}
	return b.scope
}

// resolvedArgs spells out a template's arguments, or returns nil if one depends on something that is not known.
func (f *Function) resolvedArgs(scope *Scope, args [][]Token) []string {
	if len(args) > len(f.Template) && !f.Template[len(f.Template)-1].Pack {
		return nil
	}
	var spelled []string
	for i, arg := range args {
		p := f.Template[min(i, len(f.Template)-1)]
		if _, isType := scope.wholeType(arg); p.IsType && (!isType || scope.isOpen(arg)) {
			return nil
		}
		if _, err := strconv.ParseInt(scope.spell(arg), 10, 64); !p.IsType && err != nil {
			return nil
		}
		spelled = append(spelled, scope.spellFor(p, arg))
	}
	return spelled
}

// isOpen reports whether tokens depend on a value that is not known, or on a template's parameter without an argument.
func (s *Scope) isOpen(tokens []Token) bool {
	return slices.ContainsFunc(tokens, func(t Token) bool {
		e := s.visible(t.Text)
		if e != nil && e.typ != nil {
			return e.typ.open
		}
		return e != nil && e.isValue && e.value == nil && e.functions == nil
	})
}
