//go:build linux

package opencl

import (
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/ebitengine/purego"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/driver/cl"
	"github.com/twinbench/twinbench/internal/driver/dl"
	"github.com/twinbench/twinbench/internal/testenv"
)

// spy stands between a card and its driver. It counts objects, and can make a call fail.
type spy struct {
	live   int
	skip   int // calls to let through before one fails
	failed string
}

// watch returns a copy of a card, all of whose calls go through the spy.
func (s *spy) watch(t *testing.T, c card) card {
	functions := map[string]dl.Func{}
	for _, field := range reflect.ValueOf(c.API).Elem().Fields() {
		f := field.Interface().(dl.Func)
		functions[f.Name] = f
	}
	c.API = new(cl.API)
	if err := dl.Bind(c.API, func(symbol dl.Symbol) uintptr {
		return purego.NewCallback(func(a, b, c, d, e, f, g, h, i, j uintptr) uintptr {
			return s.call(functions[symbol.Name], []any{a, b, c, d, e, f, g, h, i, j}[:symbol.Args])
		})
	}); err != nil {
		t.Fatal(err)
	}
	return c
}

func (s *spy) call(f dl.Func, args []any) uintptr {
	creates := strings.HasPrefix(f.Name, "clCreate") || f.Name == "clEnqueueMapBuffer"
	releases := strings.HasPrefix(f.Name, "clRelease") || f.Name == "clEnqueueUnmapMemObject"
	last := args[len(args)-1].(uintptr) // where a status or an event goes
	if releases {
		s.live--
		return f.Call(args...)
	}
	if strings.HasPrefix(f.Name, "clGet") || f.Name == "clFinish" {
		return f.Call(args...)
	}
	s.skip--
	if s.skip == -1 {
		s.failed = f.Name
		status := int32(cl.CL_OUT_OF_HOST_MEMORY)
		if !creates {
			return uintptr(status)
		}
		dl.View[int32](last, 1)[0] = status
		return 0
	}
	makesEvent := strings.HasPrefix(f.Name, "clEnqueue") && last != 0
	if creates || makesEvent {
		s.live++
	}
	return f.Call(args...)
}

func cpu(t *testing.T) card {
	cards, _ := findCards()
	i := slices.IndexFunc(cards, func(c card) bool { return c.info.Kind == backend.CPU })
	if i < 0 {
		testenv.Missing(t, "PoCL")
	}
	return cards[i]
}

func TestNoErrorPathLeaks(t *testing.T) {
	s := new(spy)
	watched := s.watch(t, cpu(t))
	for calls := 0; ; calls++ {
		*s = spy{skip: calls}
		err := job(watched)
		if s.live != 0 {
			t.Errorf("the failure of %q left %d objects", s.failed, s.live)
		}
		if s.failed == "" {
			if err != nil || calls == 0 {
				t.Errorf("%d calls that did not fail gave %v", calls, err)
			}
			return
		}
		if !errors.Is(err, backend.ErrOutOfMemory) {
			t.Errorf("the failure of %s gave %v", s.failed, err)
		}
	}
}

// job uses every kind of object.
func job(c card) error {
	d, err := c.open()
	if err != nil {
		return err
	}
	defer d.Close()
	whole, err := d.Alloc(8)
	if err != nil {
		return err
	}
	defer whole.Free()
	view, err := whole.Slice(0, 4)
	if err != nil {
		return err
	}
	defer view.Free()
	host, free, err := d.AllocPinned(4)
	if err != nil {
		return err
	}
	defer free()
	const text = "kernel void a(global int *y) { ++*y; }\nkernel void b(int unused) {}"
	program, err := d.Compile(backend.Source{Name: "k.cl", Text: text, Kernels: []string{"a", "b"}})
	if err != nil {
		return err
	}
	defer program.Free()
	kernel, _ := program.Kernel("a")
	one := backend.Geometry{Global: backend.Dims{1}}
	launch := backend.Launch{Kernel: kernel, Geometry: one, Args: []backend.Arg{{Buffer: view}}}
	return d.Time(backend.Upload{To: view, From: host}, launch, backend.Download{To: host, From: view})
}

func TestACPUHasNoMonitor(t *testing.T) {
	if monitor := (&device{card: cpu(t)}).Monitor(); monitor != nil {
		t.Errorf("got %#v", monitor)
	}
}
