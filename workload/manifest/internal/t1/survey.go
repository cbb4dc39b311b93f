package t1

import (
	"math/rand/v2"
	"slices"
)

// The space is never listed. What must be known of it is found within so many tries.
const (
	mostTries = 200_000
	samples   = 100_000
)

const (
	smallSpace   = 256  // configurations, all of which a run takes
	largestLocal = 1024 // work-items that a default may have
)

// walk goes through the space. It tests each condition as soon as it can, and so passes over whole parts.
type walk struct {
	*file
	config config
	due    [][]*expression // the conditions that can be tested once so many parameters have a value
	tries  int
	visit  func(config) bool
}

// walk visits the configurations that meet the conditions, the defaults first,
// until visit returns false. It reports whether it came to an end within its tries.
func (f *file) walk(visit func(config) bool) (complete bool) {
	w := &walk{file: f, config: make(config, len(f.params)), due: make([][]*expression, len(f.params)+1), visit: visit}
	for _, condition := range f.conditions {
		needs := 0
		for _, name := range condition.Names {
			if i, ok := f.paramIndex[name]; ok {
				needs = max(needs, i+1)
			}
		}
		w.due[needs] = append(w.due[needs], condition)
	}
	w.from(0)
	return w.tries <= mostTries
}

// from gives values to the parameters from an index on, and reports whether to go on.
func (w *walk) from(index int) bool {
	w.tries++
	if w.tries > mostTries {
		return false
	}
	if ok, _ := w.meetsAll(w.config, w.due[index]); !ok { // an error is reported when its case is planned
		return true
	}
	if index == len(w.params) {
		return w.visit(w.config)
	}
	p := w.params[index]
	w.config[index] = p.initial
	goOn := w.from(index + 1)
	for _, v := range p.values {
		if goOn && v != p.initial {
			w.config[index] = v
			goOn = w.from(index + 1)
		}
	}
	return goOn
}

func (f *file) defaults() config {
	var c config
	for _, p := range f.params {
		c = append(c, p.initial)
	}
	return c
}

// defaultConfig returns the parameters' defaults or, if those cannot run, a configuration near them that can.
// If it finds none, it returns the defaults, whose case will say what is wrong.
func (f *file) defaultConfig() config {
	var found config
	complete := f.walk(func(c config) bool {
		if f.launches(c) {
			found = slices.Clone(c)
		}
		return found == nil
	})
	if !complete {
		found = f.drawRunnable()
	}
	if found == nil {
		return f.defaults()
	}
	return found
}

// drawRunnable returns a random configuration that can run, with as many defaults put back as it can, or nil.
func (f *file) drawRunnable() config {
	runs := func(c config) bool {
		ok, _ := f.meetsAll(c, f.conditions)
		return ok && f.launches(c)
	}
	for c := range f.sample {
		if !runs(c) {
			continue
		}
		for i, drawn := range c {
			c[i] = f.params[i].initial
			if !runs(c) {
				c[i] = drawn
			}
		}
		return c
	}
	return nil
}

// sample yields random combinations, the same ones every time.
func (f *file) sample(yield func(config) bool) {
	random := rand.New(rand.NewPCG(0, 0))
	c := make(config, len(f.params))
	for range samples {
		for i, p := range f.params {
			c[i] = p.values[random.IntN(len(p.values))]
		}
		if !yield(c) {
			return
		}
	}
}

// countUpTo counts the configurations as far as a limit, and reports whether it could.
func (f *file) countUpTo(limit int) (count int, known bool) {
	known = f.walk(func(config) bool {
		count++
		return count < limit
	})
	return count, known
}

func (f *file) isSmall() bool {
	count, known := f.countUpTo(smallSpace + 1)
	return known && count <= smallSpace
}

// size returns the number of configurations or, if they are too many to count, an estimate from a sample.
func (f *file) size() float64 {
	if count, known := f.countUpTo(mostTries); known {
		return float64(count)
	}
	combinations := 1.0
	for _, p := range f.params {
		combinations *= float64(len(p.values))
	}
	met := 0.0
	for c := range f.sample {
		if ok, _ := f.meetsAll(c, f.conditions); ok {
			met++
		}
	}
	return combinations * met / samples
}
