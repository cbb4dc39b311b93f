package search

import (
	"math"
	"math/bits"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/mat"
)

// covariance says how alike two configurations' speeds are expected to be.
//
// Each axis has a few measures of how far apart two of its values lie. The
// covariance falls exponentially with their weighted sum, and the weights are
// fitted to the times, so the data decide which axes and which measures matter.
type covariance struct {
	measures []measure
	logs     []float64     // of each measure's weight, and last of the noise
	alike    [][][]float64 // by axis and pair of values, under those weights

	momentum, scale []float64 // of the gradient ascent
}

type measure struct {
	axis     int
	distance func(a, b int) float64
}

func newCovariance(axes [][]string) *covariance {
	c := &covariance{alike: make([][][]float64, len(axes))}
	for axis, values := range axes {
		for range values {
			c.alike[axis] = append(c.alike[axis], slices.Repeat([]float64{1}, len(values)))
		}
		for _, distance := range distances(values) {
			c.measures = append(c.measures, measure{axis, distance})
		}
	}
	c.logs = make([]float64, len(c.measures)+1)
	for i := range c.logs {
		c.logs[i] = c.prior(i)
	}
	c.momentum, c.scale = make([]float64, len(c.logs)), make([]float64, len(c.logs))
	c.tabulate()
	return c
}

// distances returns the ways in which an axis's values can differ: at all, in
// rank, and, since hardware works in powers of two, in being one.
func distances(values []string) []func(a, b int) float64 {
	differ := func(different bool) float64 {
		if different {
			return 1
		}
		return 0
	}
	if len(values) < 2 {
		return nil
	}
	all := []func(a, b int) float64{func(a, b int) float64 { return differ(a != b) }}
	numbers, powers := make([]float64, len(values)), make([]bool, len(values))
	for i, text := range values {
		x, err := strconv.ParseFloat(text, 64)
		if err != nil || len(values) == 2 {
			return all
		}
		numbers[i], powers[i] = x, x >= 1 && x == math.Trunc(x) && bits.OnesCount64(uint64(x)) == 1
	}
	sorted, ranks := slices.Sorted(slices.Values(numbers)), make([]float64, len(values))
	for i, x := range numbers {
		rank, _ := slices.BinarySearch(sorted, x)
		ranks[i] = float64(rank) / float64(len(values)-1)
	}
	all = append(all, func(a, b int) float64 { return 2 * math.Abs(ranks[a]-ranks[b]) })
	if slices.Contains(powers, true) && slices.Contains(powers, false) {
		all = append(all, func(a, b int) float64 { return differ(powers[a] != powers[b]) })
	}
	return all
}

// prior returns the expected log of a weight: such that two random configurations are somewhat alike, and little is noise.
func (c *covariance) prior(i int) float64 {
	if i == len(c.measures) {
		return math.Log(0.01)
	}
	return math.Log(3 / float64(len(c.measures)))
}

func (c *covariance) noise() float64 { return math.Exp(c.logs[len(c.measures)]) + 1e-6 }

func (c *covariance) tabulate() {
	for _, table := range c.alike {
		for _, row := range table {
			for b := range row {
				row[b] = 1
			}
		}
	}
	for i, m := range c.measures {
		weight := math.Exp(c.logs[i])
		for a, row := range c.alike[m.axis] {
			for b := range row {
				row[b] *= math.Exp(-weight * m.distance(a, b))
			}
		}
	}
}

func (c *covariance) between(p, q Point) float64 {
	k := 1.0
	for axis, table := range c.alike {
		k *= table[p[axis]][q[axis]]
	}
	return k
}

// fit takes a few steps up the likelihood of the weights, given scores with mean 0.
func (c *covariance) fit(points []Point, scores []float64, steps int) {
	n := len(points)
	k, y := mat.NewSymDense(n, nil), mat.NewVecDense(n, scores)
	for range steps {
		for i, p := range points {
			for j, q := range points[:i] {
				k.SetSym(i, j, c.between(p, q))
			}
			k.SetSym(i, i, 1+c.noise())
		}
		var cholesky mat.Cholesky
		var inverse mat.SymDense
		var alpha mat.VecDense
		if !cholesky.Factorize(k) || cholesky.InverseTo(&inverse) != nil {
			return
		}
		alpha.MulVec(&inverse, y)
		variance, gradient := mat.Dot(&alpha, y)/float64(n), make([]float64, len(c.logs))
		if variance <= 0 {
			return
		}
		for i, p := range points {
			gradient[len(c.measures)] += (alpha.AtVec(i)*alpha.AtVec(i)/variance - inverse.At(i, i)) * c.noise() / 2
			for j, q := range points[:i] {
				pull := (alpha.AtVec(i)*alpha.AtVec(j)/variance - inverse.At(i, j)) * k.At(i, j)
				for w, m := range c.measures {
					if p[m.axis] != q[m.axis] {
						gradient[w] -= pull * m.distance(p[m.axis], q[m.axis])
					}
				}
			}
		}
		for w := range c.logs {
			if w < len(c.measures) {
				gradient[w] *= math.Exp(c.logs[w])
			}
			g := gradient[w] - 2*(c.logs[w]-c.prior(w))
			c.momentum[w], c.scale[w] = 0.5*c.momentum[w]+0.5*g, 0.8*c.scale[w]+0.2*g*g
			c.logs[w] += 0.25 * c.momentum[w] / (math.Sqrt(c.scale[w]) + 1e-9)
		}
		c.tabulate()
	}
}
