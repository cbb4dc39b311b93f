package manifest

import (
	"slices"

	"github.com/twinbench/twinbench/workload"
)

// block is an item under steps: one launch or more blocks, and the loop around them if it has repeat.
type block struct {
	step  *step
	inner []*block

	repeat, until *expression
	counter       string
	swap, reset   []string
}

var loopKeys = []string{"steps", "repeat", "until", "counter", "swap", "reset"}

// each visits the block and all within it.
func (b *block) each(visit func(*block)) {
	visit(b)
	for _, inner := range b.inner {
		inner.each(visit)
	}
}

// readBlocks reads a list of steps, which inherit from the given levels, and adds their launches to the target.
func (v *variant) readBlocks(t *target, items []*node, around levels) []*block {
	var blocks []*block
	for _, item := range items {
		l := around
		l.own, l.item = section(item, t.api), item
		b := v.readLoop(item)
		switch inner := item.get("steps").list(); {
		case inner != nil:
			b.inner = v.readBlocks(t, inner, levels{top: l.top, root: l.root, loops: l.inSteps()})
		case item.has("steps"):
			item.fail("steps is empty")
		default:
			b.step = v.readStep(t, l)
			t.steps = append(t.steps, b.step)
		}
		blocks = append(blocks, b)
	}
	return blocks
}

func (v *variant) readLoop(item *node) *block {
	b := &block{
		repeat:  parseExpression(item.get("repeat")),
		until:   parseExpression(item.get("until")),
		counter: item.get("counter").scalar(),
		swap:    item.get("swap").scalars(),
		reset:   item.get("reset").scalars(),
	}
	if b.until != nil && b.repeat == nil {
		b.until.at.fail("until needs repeat, which gives the most passes that the loop may make")
	}
	v.addCounter(item.get("counter"), b)
	v.checkSwap(item.get("swap"), b)
	v.checkReset(item.get("reset"), b)
	return b
}

func (v *variant) addCounter(at *node, b *block) {
	if at == nil {
		return
	}
	name := identifier(at, b.counter)
	isParam := slices.ContainsFunc(v.Params, func(p workload.Param) bool { return p.Name == name })
	switch {
	case b.repeat == nil:
		at.fail("counter names the passes of a loop, and needs repeat")
	case isParam || slices.Contains(v.axes, name):
		at.fail("the counter %s has the name of a size or a parameter", name)
	case !slices.Contains(v.counters, name):
		v.counters = append(v.counters, name)
	}
}

func (v *variant) checkSwap(at *node, b *block) {
	if at == nil {
		return
	}
	isPair := len(b.swap) == 2 && b.swap[0] != b.swap[1]
	if !isPair || b.repeat == nil {
		at.fail("swap takes two buffers, and needs repeat")
	}
	for _, name := range b.swap {
		if arg := v.needArgument(at, name); !arg.isBuffer() || arg.role == workload.In {
			at.fail("%s is written once it is swapped, so it must be a buffer with the role inout, out or scratch",
				name)
		}
	}
	first, second := v.argument(b.swap[0]), v.argument(b.swap[1])
	if (first.image == nil) != (second.image == nil) {
		at.fail("%s and %s trade places, so both or neither must have an image", first.name, second.name)
	}
}

func (v *variant) checkReset(at *node, b *block) {
	for _, name := range b.reset {
		if arg := v.needArgument(at, name); !arg.isBuffer() || arg.role == workload.In || !arg.has(fillOf) {
			at.fail("reset gives %s its fill again, so it must be a buffer with a fill, such as `fill: 0`, "+
				"and the role scratch, inout or out", name)
		}
	}
}

// turn is one pass of a loop. A nil turn is outside any.
type turn struct {
	loop  *block
	pass  int64
	outer *turn
}

// passNamed returns the value of pass, or of a loop's counter. Outside its loop, that is 0.
func (t *turn) passNamed(name string) int64 {
	for ; t != nil; t = t.outer {
		if name == "pass" || name == t.loop.counter {
			return t.pass
		}
	}
	return 0
}

// swapped returns the buffer that takes the place of the named one.
func (t *turn) swapped(name string) string {
	for ; t != nil; t = t.outer {
		if i := slices.Index(t.loop.swap, name); i >= 0 {
			name = t.loop.swap[(int64(i)+t.pass)%2]
		}
	}
	return name
}
