// Package dl loads C libraries at run time and calls their functions, without cgo.
//
// A binding is a struct of [Func] fields whose tags name the C symbol and its
// number of arguments. Only integers and pointers can be passed, which is all
// that the CUDA, NVRTC, NVML and OpenCL calls in use need.
package dl

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"strconv"
	"unsafe"

	"github.com/ebitengine/purego"
)

// Library is a loaded shared library. It stays loaded until the process ends.
type Library struct {
	Name   string
	handle uintptr
}

// Open loads the first of names that the system's loader accepts.
func Open(names ...string) (*Library, error) {
	defer GuardSignals()()
	first := errors.New("not available on " + runtime.GOOS)
	for i, name := range names {
		handle, err := open(name)
		if err == nil {
			return &Library{Name: name, handle: handle}, nil
		}
		if i == 0 {
			first = err
		}
	}
	return nil, first
}

// Symbol describes one field of a binding.
type Symbol struct {
	Name     string // tag c
	Args     int    // tag args
	Slot     int    // tag slot: the index in an OpenCL dispatch table
	Optional bool   // tag optional: older libraries lack it
}

// Symbols lists the functions of the binding that table points to.
func Symbols(table any) []Symbol {
	var symbols []Symbol
	for field := range reflect.TypeOf(table).Elem().Fields() {
		args, _ := strconv.Atoi(field.Tag.Get("args"))
		slot, _ := strconv.Atoi(field.Tag.Get("slot"))
		symbols = append(symbols, Symbol{
			Name:     field.Tag.Get("c"),
			Args:     args,
			Slot:     slot,
			Optional: field.Tag.Get("optional") != "",
		})
	}
	return symbols
}

// Bind fills the binding that table points to with the addresses that find returns.
func Bind(table any, find func(Symbol) uintptr) error {
	for i, symbol := range Symbols(table) {
		address := find(symbol)
		if address == 0 && !symbol.Optional {
			return fmt.Errorf("it has no function %s", symbol.Name)
		}
		f := Func{Name: symbol.Name, args: symbol.Args, address: address}
		reflect.ValueOf(table).Elem().Field(i).Set(reflect.ValueOf(f))
	}
	return nil
}

// Bind fills the binding that table points to from the library's symbols.
func (l *Library) Bind(table any) error {
	if err := Bind(table, func(s Symbol) uintptr { return lookup(l.handle, s.Name) }); err != nil {
		return fmt.Errorf("%s: %w", l.Name, err)
	}
	return nil
}

// Func is a C function.
type Func struct {
	Name    string
	args    int
	address uintptr
}

// Present reports whether an optional function was found.
func (f Func) Present() bool { return f.address != 0 }

// Call calls the function and returns its result register. An argument is nil,
// an integer, a pointer, a slice (its first element's address), a string (a C
// string) or a []string (an array of C strings). Go memory is pinned for the call.
func (f Func) Call(args ...any) uintptr {
	if len(args) != f.args {
		panic(fmt.Sprintf("dl: %s takes %d arguments, not %d", f.Name, f.args, len(args)))
	}
	var pins runtime.Pinner
	defer pins.Unpin()
	words := make([]uintptr, len(args))
	for i, arg := range args {
		words[i] = word(arg, &pins)
	}
	result, _, _ := purego.SyscallN(f.address, words...)
	return result
}

// Status calls a function that returns a 32-bit status code.
func (f Func) Status(args ...any) int { return int(int32(f.Call(args...))) }

func word(arg any, pins *runtime.Pinner) uintptr {
	switch arg := arg.(type) {
	case nil:
		return 0
	case string:
		return word(append([]byte(arg), 0), pins)
	case []string:
		pointers := make([]uintptr, len(arg))
		for i, s := range arg {
			pointers[i] = word(s, pins)
		}
		return word(pointers, pins)
	case [][]byte:
		pointers := make([]uintptr, len(arg))
		for i, b := range arg {
			pointers[i] = word(b, pins)
		}
		return word(pointers, pins)
	}
	v := reflect.ValueOf(arg)
	switch {
	case v.CanInt():
		return uintptr(v.Int())
	case v.CanUint():
		return uintptr(v.Uint())
	case v.IsNil(), v.Kind() == reflect.Slice && v.Len() == 0:
		return 0
	}
	pins.Pin(v.UnsafePointer())
	return uintptr(v.UnsafePointer())
}

// View returns n values of C memory at address, without copying them.
func View[T any](address uintptr, n int) []T {
	return unsafe.Slice(*(**T)(unsafe.Pointer(&address)), n)
}

// String copies the C string at address.
func String(address uintptr) string {
	if address == 0 {
		return ""
	}
	n := 0
	for View[byte](address, n+1)[n] != 0 {
		n++
	}
	return string(View[byte](address, n))
}

// Text returns the C string that a function wrote into buffer.
func Text(buffer []byte) string {
	text, _, _ := bytes.Cut(buffer, []byte{0})
	return string(text)
}
