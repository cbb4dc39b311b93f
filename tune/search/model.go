package search

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

const (
	firstDraws = 16      // random configurations, before there is anything to fit
	wholePool  = 5000    // a space with no more points than this is scored whole
	randomPool = 1500    // else so many random ones are, beside the neighbours of the best
	poolTries  = 100_000 // the most combinations that one refill looks at, where constraints leave few
	maxKnown   = 256     // observations in the process, whose cost grows with their cube
)

// model is Bayesian optimisation: a Gaussian process over the speeds seen so
// far, and the candidate with the greatest expected improvement goes next.
type model struct {
	*walk
	random *rand.Rand
	cov    *covariance
	drawn  []Point // the pool's random part
	whole  bool    // which is all of the space

	observed []*observation // in the order proposed
	byIndex  map[int64]*observation
	refitAt  int

	// The process: its observations, each with its row of the Cholesky factor, and the candidates with theirs.
	known      []*observation
	factor     [][]float64
	candidates []*candidate
	pooled     map[int64]bool
	leader     *observation // whose neighbours are in the pool
}

type observation struct {
	point Point
	time  float64 // 0 until it is told
}

type candidate struct {
	point    Point
	row      []float64
	variance float64
}

func newModel(w *walk, random *rand.Rand) *model {
	return &model{walk: w, random: random, cov: newCovariance(w.space.axes), byIndex: map[int64]*observation{}}
}

func (m *model) Tell(p Point, time float64) { m.byIndex[m.space.index(p)].time = max(time, 1e-300) }

func (m *model) Next(n int) (points []Point) {
	for len(points) < n {
		p := m.choose()
		if p == nil {
			break
		}
		o := &observation{point: p}
		m.proposed[m.space.index(p)], m.byIndex[m.space.index(p)] = true, o
		if m.observed, points = append(m.observed, o), append(points, p); m.known != nil {
			m.learn(o) // so that the rest of the batch goes elsewhere
		}
	}
	return points
}

// ranked returns the observations that have a time, the fastest first.
func (m *model) ranked() []*observation {
	told := slices.DeleteFunc(slices.Clone(m.observed), func(o *observation) bool { return o.time == 0 })
	slices.SortStableFunc(told, func(a, b *observation) int { return cmp.Compare(a.time, b.time) })
	return told
}

func (m *model) choose() Point {
	ranked := m.ranked()
	if len(ranked) < firstDraws || math.IsInf(ranked[0].time, 1) {
		return m.draw()
	}
	if len(m.observed) >= m.refitAt {
		m.refit(ranked)
	}
	if m.leader != ranked[0] {
		m.leader = ranked[0]
		m.addNeighbours(m.leader.point)
	}
	// Pending observations count as what the process expects of them, which leaves its mean as it is.
	scores, z, told := m.scores(m.known), make([]float64, len(m.known)), 0.0
	for i, row := range m.factor {
		if m.known[i].time != 0 {
			z[i], told = (scores[i]-floats.Dot(row[:i], z[:i]))/row[i], told+1
		}
	}
	scale, best := math.Sqrt(floats.Dot(z, z)/told), slices.Max(scores)
	choice, most := -1, -1.0
	for i, c := range m.candidates {
		gap, spread := floats.Dot(c.row, z)-best, scale*math.Sqrt(max(c.variance, 0))+1e-12
		t := gap / spread
		gain := gap*math.Erfc(-t/math.Sqrt2)/2 + spread*math.Exp(-t*t/2)/math.Sqrt(2*math.Pi)
		if gain > most {
			choice, most = i, gain
		}
	}
	if choice < 0 {
		return m.draw()
	}
	p := m.candidates[choice].point
	m.candidates = slices.Delete(m.candidates, choice, choice+1)
	return p
}

// draw returns a random open point, or nil if there is none.
func (m *model) draw() Point {
	m.candidates = nil // which could hold it
	if points := m.walk.Next(1); points != nil {
		return points[0]
	}
	return nil
}

// scores returns the speeds of observations, with mean 0. Speed, unlike time, spreads
// out the good configurations, and gives a failure a natural score.
func (m *model) scores(observations []*observation) []float64 {
	scores, weights := make([]float64, len(observations)), make([]float64, len(observations))
	for i, o := range observations {
		if o.time != 0 {
			scores[i], weights[i] = m.leader.time/o.time, 1
		}
	}
	floats.AddConst(-stat.Mean(scores, weights), scores)
	return scores
}

// refit fits the covariance again, and builds the process and the pool afresh.
func (m *model) refit(ranked []*observation) {
	m.leader, m.refitAt = ranked[0], len(m.observed)+min(4+len(m.observed)/10, 24)
	kept := slices.Clone(ranked)
	if len(kept) > maxKnown { // the better half, and a sample of the rest
		rest := kept[maxKnown/2:]
		m.random.Shuffle(len(rest), func(i, j int) { rest[i], rest[j] = rest[j], rest[i] })
		kept = kept[:maxKnown]
	}
	points := make([]Point, len(kept))
	for i, o := range kept {
		points[i] = o.point
	}
	m.cov.fit(points, m.scores(kept), 4)
	m.known, m.factor, m.candidates, m.pooled = nil, nil, nil, map[int64]bool{}
	for _, o := range m.observed {
		if o.time == 0 {
			kept = append(kept, o)
		}
	}
	for _, o := range kept {
		m.learn(o)
	}
	m.refill()
	for _, p := range m.drawn {
		m.add(p)
	}
	for _, o := range ranked[:min(8, len(ranked))] {
		m.addNeighbours(o.point)
	}
}

// refill draws the pool's random part: all of a small space once, or a fresh sample of a large one.
func (m *model) refill() {
	if m.whole {
		return
	}
	want, step := randomPool, m.space.shuffled(m.random)
	if m.drawn == nil {
		want = wholePool
	}
	m.drawn = []Point{}
	for tries := 0; len(m.drawn) < want && tries < poolTries && !m.whole; tries++ {
		p := step()
		if m.whole = p == nil; !m.whole && m.open(p) {
			m.drawn = append(m.drawn, p)
		}
	}
}

// addNeighbours adds the points that differ from one on a single axis, and some that differ on two or three.
func (m *model) addNeighbours(p Point) {
	const most = 24 // values of one axis
	for axis, values := range m.space.axes {
		for value := range values {
			if q := slices.Clone(p); len(values) <= most || max(value-p[axis], p[axis]-value) <= 2 || m.random.IntN(len(values)) < most {
				q[axis] = value
				m.add(q)
			}
		}
	}
	for i := range 100 {
		q := slices.Clone(p)
		for range 2 + i%2 {
			axis := m.random.IntN(len(q))
			q[axis] = m.random.IntN(len(m.space.axes[axis]))
		}
		m.add(q)
	}
}

// project returns a point's row against the process, and the variance that is left.
func (m *model) project(p Point) (row []float64, variance float64) {
	row = make([]float64, len(m.known), len(m.known)+32)
	for i, o := range m.known {
		row[i] = (m.cov.between(p, o.point) - floats.Dot(m.factor[i][:i], row[:i])) / m.factor[i][i]
	}
	return row, 1 - floats.Dot(row, row)
}

func (m *model) add(p Point) {
	if index := m.space.index(p); !m.pooled[index] {
		if m.pooled[index] = true; m.open(p) {
			row, variance := m.project(p)
			m.candidates = append(m.candidates, &candidate{p, row, variance})
		}
	}
}

// learn extends the process, and every candidate's row, by one observation.
func (m *model) learn(o *observation) {
	row, variance := m.project(o.point)
	pivot := math.Sqrt(max(variance, 0) + m.cov.noise())
	for _, c := range m.candidates {
		x := (m.cov.between(c.point, o.point) - floats.Dot(c.row, row)) / pivot
		c.row, c.variance = append(c.row, x), c.variance-x*x
	}
	m.known, m.factor = append(m.known, o), append(m.factor, append(row, pivot))
}
