package npy

import (
	"errors"
	"regexp"
	"strings"

	"github.com/twinbench/twinbench/internal/format/lanes"
)

const (
	maxFields = 1 << 15 // in a dtype, and the bytes of one
	maxDepth  = 32      // of dtypes within dtypes
)

var (
	literalToken = regexp.MustCompile(`'[^']*'|"[^"]*"|\d+|[\[\]()]`)
	numberDtype  = regexp.MustCompile(`^([<>|=])([a-zA-Z])(\d*)`)

	errLargeDtype = errors.New("its dtype is too large")
)

// literal is a piece of Python: a string or a number, or else a list or a tuple.
type literal struct {
	text  string
	items []literal
}

// parseLiteral reads the literal that the tokens start with, and returns the tokens after it.
func parseLiteral(tokens []string, depth int) (l literal, rest []string, err error) {
	if len(tokens) == 0 || depth > 2*maxDepth {
		return l, nil, errDamaged
	}
	if tokens[0] != "[" && tokens[0] != "(" {
		return literal{text: strings.Trim(tokens[0], `'"`)}, tokens[1:], nil
	}
	for rest = tokens[1:]; len(rest) == 0 || rest[0] != "]" && rest[0] != ")"; {
		var item literal
		item, rest, err = parseLiteral(rest, depth+1)
		if err != nil {
			return l, nil, err
		}
		l.items = append(l.items, item)
	}
	return l, rest[1:], nil
}

// readDtype reads the dtype that a text starts with.
func (f *File) readDtype(text string) error {
	dtype, _, err := parseLiteral(literalToken.FindAllString(text, -1), 0)
	if err != nil {
		return err
	}
	return f.addDtype(dtype, "")
}

// addDtype adds the numbers of a dtype, which lies at a path in the file's items.
func (f *File) addDtype(dtype literal, path string) error {
	if dtype.text != "" {
		return f.addNumber(dtype.text, path)
	}
	for _, member := range dtype.items { // its name, its dtype, and perhaps its shape
		if len(member.items) < 2 {
			return errDamaged
		}
		var shape []literal
		if len(member.items) > 2 {
			shape = member.items[2].items
		}
		if err := f.addArray(member.items[1], shape, lanes.Join(path, member.items[0].text)); err != nil {
			return err
		}
	}
	return nil
}

func (f *File) addArray(dtype literal, shape []literal, path string) error {
	f.visited++
	if f.visited > maxFields*maxDepth || len(shape) > maxDepth {
		return errLargeDtype
	}
	if len(shape) == 0 {
		return f.addDtype(dtype, path)
	}
	for i := range dims(shape[0].text).Product() {
		if err := f.addArray(dtype, shape[1:], path+lanes.Index(i)); err != nil {
			return err
		}
	}
	return nil
}

func (f *File) addNumber(text, path string) error {
	m := numberDtype.FindStringSubmatch(text)
	if m == nil {
		return errDamaged
	}
	order, class, size := m[1], m[2], m[3]
	one := field{name: path, class: class, bytes: dims(size).Product(), big: order == ">"}
	if max(one.bytes, int64(len(f.fields))) > maxFields {
		return errLargeDtype
	}
	if class != classComplex {
		f.addField(one)
		return nil
	}
	one.class = classFloat
	one.bytes /= 2
	for _, part := range []string{"x", "y"} {
		one.name = lanes.Join(path, part)
		f.addField(one)
	}
	return nil
}
