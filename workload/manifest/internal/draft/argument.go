package draft

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/twinbench/twinbench/workload"
)

var (
	pitchName  = regexp.MustCompile(`(?i)^(.*pitch|ld[a-z]?)$`)
	outputName = regexp.MustCompile(`(?i)^(d_)?(out|dst|dest|res)|(out|output|result)$`)
	inputName  = regexp.MustCompile(`(?i)^(d_)?(in|input|src|source)(\d|_|$)|_in$`)
)

// groupSizes is the work-items in a group of one, two and three dimensions.
var groupSizes = []string{"local_x", "local_x*local_y", "local_x*local_y*local_z"}

// keys returns an argument's keys after its name and its type, and a note for the reader.
func (g *guess) keys(p param, typ string) (keys, note string) {
	isLength := lengthName.MatchString(p.Name) && len(g.global) == 1
	switch {
	case p.Local:
		return fmt.Sprintf("count: %s, role: local", groupSizes[len(g.global)-1]), ""
	case p.Pointer && g.isSymbol(p.Name):
		length, _ := g.symbolLength(p.Name)
		return fmt.Sprintf("count: %s, role: in, symbol: %s", cmp.Or(length, "1"), p.Name), "check the count"
	case p.Pointer:
		return fmt.Sprintf("count: %s, role: %s", g.count(), p.role()), ""
	case slices.Contains(g.axes, p.Name):
		return "value: " + p.Name, ""
	case strings.HasPrefix(typ, "float") || strings.HasPrefix(typ, "double"):
		return "value: 1.5", "any value"
	case isLength || pitchName.MatchString(p.Name):
		return "value: " + g.axes[0], ""
	}
	return "value: 1", "any value"
}

// role guesses from const, then from how the kernel's body uses the buffer, then from its name.
func (p param) role() workload.Role {
	u := usageOf(p.Name, p.of.Body)
	written := u.stores+u.updates > 0
	passedOn := u.mentions > u.elements
	onlyStored := u.mentions == u.stores && u.members == 0
	switch {
	case p.Const:
		return workload.In
	case !written && u.mentions == u.elements:
		return workload.In
	case onlyStored:
		return workload.Out
	case passedOn && u.elements == u.stores && outputName.MatchString(p.Name):
		return workload.Out
	case !written && inputName.MatchString(p.Name):
		return workload.In
	}
	return workload.InOut
}

// usage counts what a kernel's body does with a buffer x.
type usage struct {
	mentions int // x
	elements int // x[i]
	members  int // x[i].y
	stores   int // x[i] = 1
	updates  int // x[i] += 1, ++x[i], &x[i]
}

func usageOf(buffer, body string) usage {
	count := func(pattern string) int { return len(regexp.MustCompile(pattern).FindAllString(body, -1)) }
	name := regexp.QuoteMeta(buffer)
	mention := `(?:^|[^.\w])` + name
	element := mention + `\s*\[(?:[^\[\]]|\[[^\[\]]*\])*\]`
	updatedAfter := count(element + `(\.\w+)*\s*(\+\+|--|<<=|>>=|[-+*/%&|^]=)`)
	updatedBefore := count(`(&\s*\w+\s*=|&|\+\+|--)\s*` + name + `\s*\[`)
	return usage{
		mentions: count(mention + `\b`),
		elements: count(element),
		members:  count(element + `\.`),
		stores:   count(element + `(\.\w+)*\s*=[^=]`),
		updates:  updatedAfter + updatedBefore,
	}
}
