package manifest

import (
	"slices"
	"strings"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/workload"
)

// readSizes reads sizes as --size spells them. An item may also be a list of its axes.
func readSizes(n *node) []backend.Dims {
	var items []string
	for _, item := range n.list() {
		items = append(items, strings.Join(item.scalars(), "x"))
	}
	if len(items) == 0 {
		return nil
	}
	sizes, err := workload.ParseSizes(strings.Join(items, ","))
	if err != nil {
		n.fail("%s: %v", n.key, err)
	}
	return sizes
}

// readAxes reads sizes, which gives each axis its values or only names the axes, and cases.
func (v *variant) readAxes() {
	sizes := v.root.get("sizes")
	cases := v.root.get("cases")
	for _, item := range sizes.list() {
		if !item.isMap {
			v.axes = append(v.axes, identifier(item, item.scalar()))
		}
	}
	v.Sizes = []backend.Dims{nil}
	for _, axis := range axesWithValues(sizes) {
		v.axes = append(v.axes, identifier(axis, axis.key))
		values := readSizes(axis)
		if cases == nil {
			v.Sizes = cross(axis, v.Sizes, values)
		}
	}
	if cases != nil {
		v.Sizes = readSizes(cases)
	}
	v.checkSizes(sizes, cases)
}

func axesWithValues(sizes *node) []*node {
	var axes []*node
	for _, item := range sizes.list() {
		if item.isMap {
			axes = append(axes, item.entries()...)
		}
	}
	return axes
}

func (v *variant) checkSizes(sizes, cases *node) {
	for _, size := range v.Sizes {
		if len(size) == len(v.axes) {
			continue
		}
		if cases == nil {
			sizes.fail("each axis under sizes needs single numbers as its values, unless there are cases")
		}
		cases.fail("case %s does not have one number for each axis under sizes (%s)", size, strings.Join(v.axes, ", "))
	}
	if len(v.Sizes) == 0 {
		v.root.fail("it has no size: give each axis under sizes its values, or list cases")
	}
}

// cross returns each size with each value as one more axis.
func cross(at *node, sizes, values []backend.Dims) []backend.Dims {
	if len(sizes)*len(values) > workload.MaxCases {
		at.fail("the axes cross to more than the limit of %d sizes", workload.MaxCases)
	}
	var crossed []backend.Dims
	for _, size := range sizes {
		for _, value := range values {
			crossed = append(crossed, slices.Concat(size, value))
		}
	}
	return crossed
}
