package manifest

import (
	"fmt"
	"strings"

	"github.com/twinbench/twinbench/internal/format/lanes"
	"github.com/twinbench/twinbench/workload"
	"github.com/twinbench/twinbench/workload/manifest/internal/abort"
	"github.com/twinbench/twinbench/workload/manifest/internal/formula"
)

// noComponent means that no lane is being computed, so a vector's lane must be named.
const noComponent = -1

// readLane returns the lane that a path names, of the packed element that at finds.
// A vector without a lane's name gives the component being computed.
func readLane(t workload.Type, path []string, component int, at func(*formula.State) []byte) (formula.Value, error) {
	return access{path: path, component: component, at: at}.read(t, lanes.Tree(t))
}

// access is an expression's way to a number.
type access struct {
	path      []string        // a name, and the steps within an element
	inner     []formula.Index // for each step that is a [formula.AnyIndex]
	component int
	at        func(*formula.State) []byte // finds the packed element
}

// read returns the number, in a type whose parts are given.
func (a access) read(t workload.Type, part *lanes.Part) (formula.Value, error) {
	reached := a.path[0]
	for _, step := range a.path[1:] {
		next := part.Find(step)
		if step == formula.AnyIndex && part.IsArray() {
			a.at = indexed(a.at, a.inner[0], part, reached)
			a.inner = a.inner[1:]
			next = part.Parts[0]
		}
		if next == nil {
			return formula.Value{}, a.noSuchStep(t, part, reached, step)
		}
		part = next
		reached = lanes.Join(reached, step)
	}
	if part.Parts != nil && (a.component == noComponent || a.component >= len(part.Lanes)) {
		return formula.Value{}, nameAPart(part, reached)
	}
	if part.Parts != nil {
		part = part.Number(a.component)
	}
	return reader(part.Lanes[0].Kind, part.At, a.at), nil
}

// indexed returns a function like at, whose answer is shifted so that an array's first element is the one at an index.
func indexed(at func(*formula.State) []byte, index formula.Index, array *lanes.Part,
	name string) func(*formula.State) []byte {
	return func(s *formula.State) []byte {
		i := index(s)
		if i < 0 || i >= int64(len(array.Parts)) {
			abort.Fail("%s[%d] is outside its %d elements", name, i, len(array.Parts))
		}
		return at(s)[array.Parts[i].At-array.At:]
	}
}

func (a access) noSuchStep(t workload.Type, part *lanes.Part, reached, step string) error {
	switch {
	case lanes.IsIndex(step) && part.IsArray():
		return fmt.Errorf("%s%s is outside its %d elements", reached, step, len(part.Parts))
	case lanes.IsIndex(step) && reached == a.path[0]:
		return formula.ErrSecondIndex
	case lanes.IsIndex(step):
		return fmt.Errorf("%s is no array, and takes no index", reached)
	case part.Parts == nil && reached == a.path[0]:
		return fmt.Errorf("%s is a plain %s, and has no part %s", reached, t.Name, strings.Join(a.path[1:], "."))
	case part.Parts == nil:
		return fmt.Errorf("%s is a plain %s, and has no part %s", reached, part.Lanes[0].Kind, step)
	}
	return nameAPart(part, reached)
}

func nameAPart(part *lanes.Part, reached string) error {
	if part.IsArray() {
		return fmt.Errorf("%s is an array of %d, and needs an index", reached, len(part.Parts))
	}
	return fmt.Errorf("name a part of %s: %s", reached, strings.Join(part.Fields(), ", "))
}
