package cdecl

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	typeKeywords = set("void bool _Bool char short int long float double signed unsigned auto wchar_t __int128")

	vectorName = regexp.MustCompile(`^u?(char|short|int|long|longlong|half|float|double)(1|2|3|4|8|16)?$`)
	sizedName  = regexp.MustCompile(`^u?int(8|16|32|64)_t$`)

	// libraryName matches the other types that a language or its usual headers have.
	libraryName = regexp.MustCompile(`^(size_t|ptrdiff_t|u?intptr_t|clock_t|dim3|texture|surface|` +
		`__half2?|(__)?nv_bfloat162?|cu(Float|Double)?Complex|cufft(Double)?(Complex|Real)|curandState\w*|` +
		`cuda(Texture|Surface)Object_t|cuda(Extent|PitchedPtr|Pos)|image[123]d\w*_t|sampler_t|event_t|` +
		`atomic_(u?int|u?long|float|double|flag))$`)
)

func isStandard(name string) bool {
	first, _, _ := strings.Cut(name, " ")
	return typeKeywords[first] || vectorName.MatchString(name) || sizedName.MatchString(name) ||
		libraryName.MatchString(name)
}

// usualSpelling returns the name of the built-in type that some keywords make.
func usualSpelling(words []string) string {
	var kept []string
	for _, word := range words {
		if word != "int" && word != "signed" && word != "unsigned" {
			kept = append(kept, word)
		}
	}
	name := strings.Join(kept, " ")
	switch name {
	case "":
		name = "int"
	case "_Bool":
		name = "bool"
	}
	if slices.Contains(words, "unsigned") {
		return "unsigned " + name
	}
	if slices.Contains(words, "signed") && name == "char" {
		return "signed char"
	}
	return name
}

// withRecord shows the record if it has been defined by now, as it may not have been when a typedef named it.
func (t Type) withRecord() Type {
	if t.record != nil && t.record.scope != nil {
		t.Record = t.record
	}
	return t
}

func (t Type) pointer() Type {
	if len(t.Dims) > 0 {
		t.Rows = t.Dims
		t.Dims = nil
	}
	t.Pointers++
	return t
}

// String spells the type in C++, without its address space.
func (t Type) String() string {
	if t.Function && t.Alias != "" {
		return t.Alias
	}
	text := t.Name
	if len(t.Args) > 0 {
		text += "<" + strings.Join(t.Args, ", ") + ">"
	}
	if t.Volatile {
		text = "volatile " + text
	}
	if t.Const {
		text = "const " + text
	}
	marks := strings.Repeat("*", t.Pointers)
	if t.Reference {
		marks += "&"
	}
	marks += brackets(t.Dims)
	switch {
	case t.Function:
		marks = "(" + marks + ")(...)"
	case len(t.Rows) > 0:
		marks = "(" + marks + ")" + brackets(t.Rows)
	}
	return strings.TrimSpace(text + " " + marks)
}

// Element spells the type without qualifiers and, if it is a pointer, spells what it points to.
func (t Type) Element() string {
	return Type{Name: t.Name, Args: t.Args}.String() + strings.Repeat("*", max(t.Pointers-1, 0))
}

func brackets(lengths []int64) string {
	var text strings.Builder
	for _, length := range lengths {
		if length == Unknown {
			text.WriteString("[]")
		} else {
			fmt.Fprintf(&text, "[%d]", length)
		}
	}
	return text.String()
}

var scalarBytes = map[string]int64{
	"bool": 1, "char": 1, "signed char": 1, "short": 2, "half": 2, "__half": 2, "int": 4, "float": 4,
	"long": 8, "long long": 8, "longlong": 8, "double": 8, "size_t": 8, "ptrdiff_t": 8,
	"int8_t": 1, "int16_t": 2, "int32_t": 4, "int64_t": 8,
}

// bytes returns the size of a type that every compiler agrees on, or 0.
func (t Type) bytes() int64 {
	name := strings.TrimPrefix(strings.TrimPrefix(t.Name, "unsigned "), "u")
	size := scalarBytes[name]
	if m := vectorName.FindStringSubmatch(name); m != nil && m[2] != "" && m[2] != "3" {
		lanes, _ := strconv.ParseInt(m[2], 10, 64)
		size = lanes * scalarBytes[m[1]]
	}
	if t.Pointers > 0 {
		size = 8
	}
	for _, length := range t.Dims {
		size *= max(length, 0)
	}
	return size
}

// isInteger reports whether it is a single whole number.
func (t Type) isInteger() bool {
	isReal := strings.Contains(t.Name, "half") || t.Name == "float" || t.Name == "double"
	name := strings.TrimPrefix(strings.TrimPrefix(t.Name, "unsigned "), "u")
	isWhole := t.Enum != nil || t.Name == "auto" || scalarBytes[name] > 0 && !isReal
	return isWhole && t.Pointers == 0 && len(t.Dims) == 0
}

// AllFields returns the fields of the record's bases, and then its own.
func (r *Record) AllFields() []Field {
	var fields []Field
	for _, base := range r.Bases {
		if base.Record != nil {
			fields = append(fields, base.Record.AllFields()...)
		}
	}
	return append(fields, r.Fields...)
}
