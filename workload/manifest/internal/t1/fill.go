package t1

import (
	"fmt"
	"os"
	"slices"

	"github.com/twinbench/twinbench/internal/base/textfile"
	"github.com/twinbench/twinbench/workload"
	"github.com/twinbench/twinbench/workload/manifest/internal/python"
)

// fill is what a buffer holds before the launch, or must hold after it.
type fill struct {
	*file
	at   *node
	of   *argument
	kind string // its FillType

	value    python.Value // a constant, or the bound of random numbers; nil for the usual one
	seed     *float64
	formula  *expression
	path     string
	elements int64 // in the file at path
}

func (f *file) readFill(n *node, of *argument) *fill {
	kind := n.get("FillType")
	c := &fill{file: f, at: n, of: of}
	c.kind = kind.oneOf("Constant", "Constant", "Random", "Generator", "BinaryRaw", "BinaryHDF", "Script")
	if value := n.get("FillValue"); value != nil {
		c.value = f.readNumber(value)
	}
	switch c.kind {
	case "Constant":
		if err := of.putElement(make([]byte, of.typ.PackedBytes()), c.value); err != nil {
			n.need("FillValue").fail("%w", err)
		}
	case "Random":
		c.readRandom()
	case "Generator":
		c.formula = f.parse(n.need("DataSource"), "i")
		if f.varies(c.formula) {
			c.formula.at.fail("a Generator cannot use a tuning parameter: all configurations get the same data")
		}
	case "BinaryRaw":
		c.readRaw(n.need("DataSource"))
	default:
		kind.fail("%s is not supported; save the numbers to a file with numpy's tofile, and use BinaryRaw", c.kind)
	}
	if of.opaque && c.kind != "Constant" && c.kind != "BinaryRaw" {
		kind.fail("%s cannot fill a custom type, whose fields are not known; use BinaryRaw", c.kind)
	}
	return c
}

// readNumber reads a number that is the same in all configurations.
func (f *file) readNumber(n *node) python.Value {
	a := f.readAmount(n)
	if a.fixed == nil {
		n.fail("it cannot use a tuning parameter: all configurations get the same data")
	}
	return a.fixed
}

func (c *fill) readRaw(n *node) {
	c.path = c.find(n)
	in, err := textfile.Open(c.path)
	if err != nil {
		n.fail("%w", err)
	}
	defer in.Close()
	info, err := in.Stat()
	if err != nil {
		n.fail("%w", err)
	}
	t := c.of.typ
	if info.Size() == 0 || info.Size()%t.Stride != 0 {
		n.fail("%s has %d bytes, which is not a number of %s, of %d each", c.path, info.Size(), t.Name, t.Stride)
	}
	c.elements = info.Size() / t.Stride
}

// identity covers the contents that the T1 file does not hold itself.
func (c *fill) identity() string {
	if c == nil || c.path == "" {
		return ""
	}
	return c.shared.HashFile(c.path)
}

// generator returns the contents for a buffer of so many elements, in a run with some seed.
func (c *fill) generator(count int64, seed uint64) workload.Generator {
	switch c.kind {
	case "Constant":
		return c.constant
	case "Random":
		return c.numbers(c.random(seed))
	case "Generator":
		return c.numbers(c.generated)
	}
	if c.elements != count {
		c.at.fail("%s holds %d elements of %s, and the Size of %s is %d",
			c.path, c.elements, c.of.typ.Name, c.of.name, count)
	}
	return c.raw
}

func (c *fill) constant(chunk *workload.Chunk) error {
	size := int(c.of.typ.PackedBytes())
	if len(chunk.Data) == 0 {
		return nil
	}
	err := c.of.putElement(chunk.Data[:size], c.value)
	for done := size; done < len(chunk.Data); done *= 2 {
		copy(chunk.Data[done:], chunk.Data[:done])
	}
	return err
}

// A series returns a function that gives its numbers in turn, from an index on. The index counts a vector's lanes.
type series func(first int64) func() (python.Value, error)

func (c *fill) numbers(from series) workload.Generator {
	t := c.of.typ
	kind := t.Lanes[0].Kind
	return func(chunk *workload.Chunk) error {
		i := chunk.First * int64(len(t.Lanes))
		next := from(i)
		for to := range slices.Chunk(chunk.Data, int(kind.Bytes())) {
			v, err := next()
			if err == nil {
				err = put(to, kind, v)
			}
			if err != nil {
				return c.at.errorf("%w, for i=%d", err, i)
			}
			i++
		}
		return nil
	}
}

func (c *fill) generated(first int64) func() (python.Value, error) {
	i := first - 1
	lookup := func(name string) python.Value {
		if name == "i" {
			return i
		}
		return c.constants[name]
	}
	return func() (python.Value, error) {
		i++
		v, err := c.formula.Eval(lookup, stepsOften)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", excerpt(c.formula.Text), err)
		}
		return v, nil
	}
}

// raw reads elements as they lie on the device, with any padding.
func (c *fill) raw(chunk *workload.Chunk) error {
	in, err := os.Open(c.path)
	if err != nil {
		return err
	}
	defer in.Close()
	t := c.of.typ
	size := t.PackedBytes()
	padded := make([]byte, int64(len(chunk.Data))/size*t.Stride)
	if _, err := in.ReadAt(padded, chunk.First*t.Stride); err != nil {
		return fmt.Errorf("%s: %w", c.path, err)
	}
	for i := int64(0); i*size < int64(len(chunk.Data)); i++ {
		copy(chunk.Data[i*size:][:size], padded[i*t.Stride:])
	}
	return nil
}
