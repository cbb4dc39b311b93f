package backend

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Dims is one number for each of several axes: a problem's size, or a launch's.
type Dims []int64

// String joins the numbers with x, as the command line takes them.
func (d Dims) String() string {
	parts := make([]string, len(d))
	for i, n := range d {
		parts[i] = strconv.FormatInt(n, 10)
	}
	return strings.Join(parts, "x")
}

// At returns the number for an axis, which is 1 past the last.
func (d Dims) At(axis int) int64 {
	if axis < len(d) {
		return d[axis]
	}
	return 1
}

// Product multiplies positive numbers. It stops at [math.MaxInt64] instead of wrapping.
func (d Dims) Product() int64 {
	product := int64(1)
	for _, n := range d {
		if n > 0 && product > math.MaxInt64/n {
			return math.MaxInt64
		}
		product *= n
	}
	return product
}

// CeilDiv divides a by b, rounding up. It needs a >= 0 and b > 0, and cannot overflow.
func CeilDiv(a, b int64) int64 { return a/b + min(a%b, 1) }

// Geometry is the shape of a launch, in the same terms for both APIs.
type Geometry struct {
	Global Dims // the work-items needed, in one to three dimensions; more may run
	Local  Dims // the work-items in a group (CUDA's block); missing dimensions are 1
}

// Groups returns the number of groups on each axis: CUDA's grid.
func (g Geometry) Groups() Dims {
	groups := make(Dims, len(g.Global))
	for axis, n := range g.Global {
		groups[axis] = CeilDiv(n, g.Local.At(axis))
	}
	return groups
}

// Launched returns the work-items that run on each axis: OpenCL's global size.
func (g Geometry) Launched() Dims {
	launched := g.Groups()
	for axis, groups := range launched {
		launched[axis] = Dims{groups, g.Local.At(axis)}.Product()
	}
	return launched
}

// Check reports whether the device can launch this shape. An error wraps
// [ErrCannotLaunch] and gives the arithmetic.
func (g Geometry) Check(device Info) error {
	if len(g.Global) < 1 || len(g.Global) > 3 {
		return refuse("a launch has 1 to 3 dimensions, not %d", len(g.Global))
	}
	if len(g.Local) > len(g.Global) {
		return refuse("local size %s has %d dimensions, the launch %d", g.Local, len(g.Local), len(g.Global))
	}
	for axis, n := range g.Global {
		if n < 1 || g.Local.At(axis) < 1 {
			return refuse("global size %s and local size %s must be at least 1 on each axis", g.Global, g.Local)
		}
	}
	if items := g.Local.Product(); items > device.MaxLocalSize {
		return refuse("local size %s is %d work-items, over the device's %d", g.Local, items, device.MaxLocalSize)
	}
	for axis, groups := range g.Groups() {
		local := g.Local.At(axis)
		if limit := device.MaxLocalDims[axis]; local > limit {
			return refuse("local size %s has %d on axis %c, over the device's %d",
				g.Local, local, "xyz"[axis], limit)
		}
		if limit := device.MaxGroups[axis]; limit > 0 && groups > limit {
			return refuse("ceil(%d / %d) = %d groups on axis %c, over the device's %d",
				g.Global[axis], local, groups, "xyz"[axis], limit)
		}
	}
	if g.Launched().Product() == math.MaxInt64 {
		return refuse("%s work-items do not fit in 64 bits", g.Global)
	}
	return nil
}

// CheckLocalMemory reports whether one group can have so much local memory. An error wraps [ErrCannotLaunch].
func CheckLocalMemory(bytes int64, device Info) error {
	if bytes > device.LocalMemBytes {
		return refuse("a group needs %d bytes of local memory, over the device's %d", bytes, device.LocalMemBytes)
	}
	return nil
}

func refuse(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrCannotLaunch, fmt.Sprintf(format, args...))
}
