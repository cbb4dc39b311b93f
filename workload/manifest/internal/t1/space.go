package t1

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/twinbench/twinbench/workload"
	"github.com/twinbench/twinbench/workload/manifest/internal/python"
)

const maxValues = 100_000 // of all the parameters together

// param is a tuning parameter.
type param struct {
	name    string
	kind    string
	values  []python.Value
	texts   []string // of its values, as macros
	byText  map[string]python.Value
	initial python.Value // the file's default, or else the first value
}

var nameSyntax = regexp.MustCompile(`^[A-Za-z_]\w*$`)

func (f *file) readSpace(space *node) {
	f.paramIndex = map[string]int{}
	values := 0
	for _, n := range space.need("TuningParameters").list() {
		p := f.readParam(n)
		values += len(p.values)
		if values > maxValues {
			n.fail("the parameters are over the limit of %d values", maxValues)
		}
		f.paramIndex[p.name] = len(f.params)
		f.params = append(f.params, p)
	}
	f.readProblemSize()
	for _, n := range space.get("Conditions").list() {
		n.get("Parameters") // the expression itself tells
		f.conditions = append(f.conditions, f.parse(n.need("Expression")))
	}
	for _, n := range space.entries() {
		if !n.read && !n.saysNothing() {
			n.fail("it is not supported, and could change the space, which TuningParameters and Conditions make")
		}
	}
}

func (f *file) readParam(n *node) *param {
	p := &param{
		name:   n.need("Name").text(),
		kind:   n.get("Type").oneOf("", "int", "uint", "float", "double", "bool", "string"),
		byText: map[string]python.Value{},
	}
	switch {
	case !nameSyntax.MatchString(p.name):
		n.get("Name").fail("%q cannot name a macro: use letters, digits and _", p.name)
	case f.isParam(p.name):
		n.fail("there are two parameters named %s", p.name)
	}
	list := n.need("Values")
	for _, v := range f.readValues(list) {
		v = f.typed(list, p.kind, v)
		if text := macroText(v); p.byText[text] == nil {
			p.byText[text] = v
			p.values = append(p.values, v)
			p.texts = append(p.texts, text)
		}
	}
	if p.values == nil {
		list.fail("%s has no value", p.name)
	}
	p.initial = f.readDefault(n.get("Default"), p)
	return p
}

// readValues reads a list in Python or in JSON. One value stands for a list of one.
func (f *file) readValues(n *node) []python.Value {
	if n.isList() {
		var values []python.Value
		for _, item := range n.list() {
			values = append(values, f.literal(item))
		}
		return values
	}
	v := f.once(f.parse(n))
	if items, ok := python.Items(v); ok {
		return items
	}
	return []python.Value{v}
}

// typed returns a value as a parameter of some kind has it.
func (f *file) typed(at *node, kind string, v python.Value) python.Value {
	x, isNumber := python.Real(v)
	n, isWhole := python.Whole(v)
	_, isCollection := python.Items(v)
	switch {
	case isCollection:
		at.fail("a value is %s, which cannot be a macro", python.Text(v))
	case strings.ContainsFunc(python.Text(v), unicode.IsControl):
		at.fail("the value %q cannot be a macro", v)
	case kind == "" || kind == "string":
		return v
	case kind == "bool" && isNumber:
		return python.Truth(v)
	case kind == "int" && isWhole, kind == "uint" && isWhole && n >= 0:
		return n
	case (kind == "float" || kind == "double") && isNumber:
		if f.kernelTuner { // which leaves a whole number as it is written
			return v
		}
		return x
	}
	at.fail("the value %s is not of the Type %s", python.Text(v), kind)
	return nil
}

// readDefault returns the value that Default names or, if it names none of them, the first.
func (f *file) readDefault(n *node, p *param) python.Value {
	items := n.list()
	if len(items) == 0 {
		return p.values[0]
	}
	wanted := p.value(macroText(f.literal(items[0])))
	x, isNumber := python.Real(wanted)
	for _, v := range p.values {
		if y, ok := python.Real(v); macroText(v) == macroText(wanted) || (isNumber && ok && x == y) {
			return v
		}
	}
	f.ignored = append(f.ignored, fmt.Sprintf("the Default of %s (not among its Values)", p.name))
	return p.values[0]
}

// macroText spells a value for a compiler. A truth value is a number, which every preprocessor can test.
func macroText(v python.Value) string {
	if _, isTruth := v.(bool); isTruth {
		v, _ = python.Whole(v)
	}
	return strings.TrimSpace(python.Text(v))
}

// value returns what a macro's text stands for. The text may come from the command line.
func (p *param) value(text string) python.Value {
	if v := p.byText[text]; v != nil {
		return v
	}
	if n, err := strconv.ParseInt(text, 0, 64); err == nil {
		return n
	}
	if x, err := strconv.ParseFloat(text, 64); err == nil {
		return x
	}
	return text
}

func (f *file) configOf(c workload.Case) config {
	values := make(config, len(f.params))
	for i, p := range f.params {
		values[i] = p.value(c.Params.Get(p.name))
	}
	return values
}

// meets reports whether a configuration meets a condition. One that divides by zero does not.
func (f *file) meets(c config, condition *expression) (bool, error) {
	v, err := f.in(c, condition)
	switch {
	case errors.Is(err, python.ErrDivision):
		return false, nil
	case err != nil:
		return false, f.placed(c, condition, err)
	}
	return python.Truth(v), nil
}

func (f *file) meetsAll(c config, conditions []*expression) (bool, error) {
	for _, condition := range conditions {
		if ok, err := f.meets(c, condition); !ok {
			return false, err
		}
	}
	return true, nil
}

// allowed also leaves out a case that is given another local size than its parameters do.
func (f *file) allowed(c workload.Case) (bool, error) {
	config := f.configOf(c)
	ok, err := f.meetsAll(config, f.conditions)
	return ok && f.hasLocal(config, c.Local), err
}

func (f *file) broken(c workload.Case) []string {
	config := f.configOf(c)
	var names []string
	for _, condition := range f.conditions {
		if ok, err := f.meets(config, condition); !ok && err == nil {
			names = append(names, fmt.Sprintf("%s (line %d)", excerpt(condition.Text), condition.at.line))
		}
	}
	if !f.hasLocal(config, c.Local) {
		names = append(names, "the file's LocalSize, which follows from the parameters")
	}
	return names
}
