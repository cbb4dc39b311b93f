package inspect

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/twinbench/twinbench/internal/format/debuginfo"
	"github.com/twinbench/twinbench/internal/format/lanes"
	"github.com/twinbench/twinbench/internal/program/cudart"
	"github.com/twinbench/twinbench/internal/sim"
)

// history is what has been done to an allocation.
type history struct {
	hostName string
	filled   sim.Span     // by copies and fills
	fill     *cudart.Call // the last of those
	opener   *launch      // the first launch that was given it
	user     *launch      // the last launch that was given it
	earlier  *launch      // the one before that
	finder   *launch      // the first that found it unwritten
	writer   *launch      // the one before the finder, which should have written it
	taken    bool         // by a copy to the host
	tail     sim.Span     // that the last launch of very few blocks touched
}

func (i *inspector) historyOf(a *sim.Allocation) *history {
	if i.histories[a] == nil {
		i.histories[a] = &history{}
	}
	return i.histories[a]
}

func (i *inspector) noteAllocation(c *cudart.Call) {
	i.source.meet(c.Stack)
	name := i.source.nameOf(c)
	i.historyOf(c.Allocated.Allocation).hostName = name
	c.Allocated.Name = cmp.Or(name, "memory")
}

// buffer is an allocation in the user's terms.
type buffer struct {
	*cudart.Allocation
	name    string
	element debuginfo.Type // void if it is not known
	stride  int64
	made    string // a sentence
	origin  string // the same, with what has freed it
}

func (b buffer) length() int64 { return b.Size() / b.stride }

// buffer returns an allocation as a launch sees it. The launch may be nil.
// Where no type tells, an element has so many bytes.
func (i *inspector) buffer(a *cudart.Allocation, l *launch, elementBytes int64) buffer {
	hostName := i.historyOf(a.Allocation).hostName
	b := buffer{Allocation: a, name: a.Name}
	if l != nil {
		pointers := slices.DeleteFunc(slices.Clone(l.Pointers), func(p cudart.ArgPointer) bool { return p.In != a })
		for _, pointer := range slices.Backward(pointers) {
			name, t := l.argumentAt(pointer.Arg, pointer.At)
			if t.IsPointer() && t.Element().Size() > 0 {
				b.element = t.Element()
			}
			if name != "" && pointer.Offset == 0 && (len(pointers) == 1 || hostName == "") {
				b.name = name
			}
		}
	}
	b.stride = cmp.Or(b.element.Size(), elementBytes, 1)
	if a.Made == nil {
		return b
	}
	b.made = b.name + " is "
	if hostName != "" && hostName != b.name {
		b.made += hostName + ", "
	}
	b.made += fmt.Sprintf("%d bytes from %s", a.Size(), i.source.spellCall(a.Made))
	b.origin = b.made
	if a.FreedBy != nil {
		b.origin += ", which were freed by " + i.source.spellCall(a.FreedBy)
	}
	return b
}

// hostBuffer returns an allocation under the host's name, with the type that its last kernel gave it.
func (i *inspector) hostBuffer(a *cudart.Allocation) buffer {
	h := i.historyOf(a.Allocation)
	seen := i.buffer(a, h.user, 1)
	if h.hostName == "" {
		return seen
	}
	b := i.buffer(a, nil, seen.stride)
	b.element = seen.element
	return b
}

// argumentAt returns the name and the type of what lies at an offset in an argument.
func (l *launch) argumentAt(arg int, offset int64) (string, debuginfo.Type) {
	param := l.source.params(l.Kernel)[arg]
	t := param.Type
	if t.IsReference() { // as which the host's stub takes a struct
		t = t.Element()
	}
	path, part := partAt(t, offset)
	if param.Name == "" {
		return "", part
	}
	return lanes.Join(param.Name, path), part
}

// partAt returns the innermost field or element that holds a byte of a type, and the path to it.
func partAt(t debuginfo.Type, offset int64) (path string, part debuginfo.Type) {
	if dims, element := t.Array(); dims != nil && element.Size() > 0 {
		index := offset / element.Size()
		path, part = partAt(element, offset%element.Size())
		for _, count := range slices.Backward(dims) {
			path, index = lanes.Join(lanes.Index(index%max(count, 1)), path), index/max(count, 1)
		}
		return path, part
	}
	if !t.IsRecord() {
		return "", t
	}
	for _, m := range t.Members() {
		if m.Offset <= offset && offset < m.Offset+sizeOf(m.Type) && !m.BitField {
			path, part = partAt(m.Type, offset-m.Offset)
			return lanes.Join(m.Name, path), part
		}
	}
	return "", t
}

func sizeOf(t debuginfo.Type) int64 {
	if t.IsPointer() {
		return 8
	}
	return t.Size()
}

// count is a positive whole number that a kernel is given.
type count struct {
	name  string
	value int64
}

func (c count) String() string { return fmt.Sprintf("%s is %d", c.name, c.value) }

// counts returns the arguments that could be sizes.
func (l *launch) counts() []count {
	var counts []count
	for arg, value := range l.Args {
		name, t := l.argumentAt(arg, 0)
		whole := t.Class() == debuginfo.Signed || t.Class() == debuginfo.Unsigned
		if n := numberIn(value.Bytes); whole && n > 0 && t.Size() == int64(len(value.Bytes)) {
			counts = append(counts, count{name: cmp.Or(name, spellArgument(arg)), value: n})
		}
	}
	return counts
}

func spellArgument(arg int) string { return fmt.Sprint("argument ", arg+1) }

// numberIn reads a signed number of 4 or 8 bytes, and returns 0 for any other size.
func numberIn(value []byte) int64 {
	switch len(value) {
	case 4:
		return int64(int32(binary.LittleEndian.Uint32(value)))
	case 8:
		return int64(binary.LittleEndian.Uint64(value))
	}
	return 0
}

// countOf returns the argument that has a value.
func (l *launch) countOf(value int64) (count, bool) {
	for _, c := range l.counts() {
		if c.value == value {
			return c, true
		}
	}
	return count{}, false
}
