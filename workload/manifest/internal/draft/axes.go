package draft

import (
	"regexp"
	"slices"
	"strings"
)

var (
	anyName    = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	lengthName = regexp.MustCompile(`(?i)^(n|n_?(elem|item|point|part).*|.*(size|count|len|length|total)|num.*)$`)
	axisNames  = []*regexp.Regexp{
		regexp.MustCompile(`(?i)^(w|.*width|n?_?cols|.*columns|nx|(dim|size)_?x|x_?(dim|size))$`),
		regexp.MustCompile(`(?i)^(h|.*height|.*rows|ny|(dim|size)_?y|y_?(dim|size))$`),
		regexp.MustCompile(`(?i)^(d|depth|nz|(dim|size)_?z|z_?(dim|size))$`),
	}
	usesY = regexp.MustCompile(`(blockIdx|threadIdx)\.y|get_(global|group)_id\s*\(\s*1`)
	usesZ = regexp.MustCompile(`(blockIdx|threadIdx)\.z|get_(global|group)_id\s*\(\s*2`)
)

func (g *guess) findAxes() {
	dims := launchDims(g.twins[0].Body)
	g.axes = g.sizeParams(dims)
	g.bounded = g.axes != nil
	if !g.bounded {
		g.axes = []string{"n"}
	}
	if dims == 1 {
		g.global = []string{strings.Join(g.axes, "*")}
		return
	}
	for axis := range dims {
		g.global = append(g.global, g.axes[min(axis, len(g.axes)-1)])
	}
}

// launchDims returns how many dimensions a kernel's body asks about.
func launchDims(body string) int {
	switch {
	case usesZ.MatchString(body):
		return 3
	case usesY.MatchString(body):
		return 2
	}
	return 1
}

// sizeParams returns the scalars that seem to be sizes: by their names or, failing that, by their order.
func (g *guess) sizeParams(dims int) []string {
	var free, taken []string
	for _, p := range g.params {
		if p.isWholeScalar() {
			free = append(free, p.Name)
		}
	}
	take := func(pattern *regexp.Regexp) {
		if i := slices.IndexFunc(free, pattern.MatchString); i >= 0 {
			taken = append(taken, free[i])
			free = slices.Delete(free, i, i+1)
		}
	}
	if dims == 1 {
		take(lengthName)
	}
	if taken == nil {
		for _, pattern := range axisNames {
			take(pattern)
		}
	}
	for range dims - len(taken) {
		take(anyName)
	}
	return taken
}

// count returns the number of work-items, which serves as each buffer's count.
func (g *guess) count() string { return strings.Join(g.global, "*") }
