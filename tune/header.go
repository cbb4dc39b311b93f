package tune

import (
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/workload"
)

// WriteHeader writes answers as C macros: WORKLOAD_API_SIZE_NAME for each size, and WORKLOAD_API_NAME for all of them.
// Where one API has several devices, the device's id stands for the API. Names that would collide are set apart,
// and a value that could not stand in a macro is written as a string; the project's docs/tuning.md says how.
func WriteHeader(w io.Writer, answers []Answer) error {
	blocks := blocksOf(answers)
	separatePrefixes(blocks)
	nameMacros(blocks)

	var out strings.Builder
	out.WriteString("/* The best configurations that twinbench found. */\n")
	for _, b := range blocks {
		fmt.Fprintf(&out, "\n/* %s */\n", notInNames.ReplaceAllString(b.device.Name, " "))
		if b.renamed {
			fmt.Fprintf(&out, "/* %s */\n", cString(b.subject()))
		}
		for _, m := range b.macros {
			fmt.Fprintf(&out, "#define %s %s\n", m.name, m.value)
		}
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// block is the macros of one configuration.
type block struct {
	workload, problem string
	device            backend.Info
	label             string // of the device
	size              string // empty for all sizes
	config            Config
	sizes             []Sized

	prefix  string
	renamed bool // its usual prefix is another's too
	macros  []*macro
}

type macro struct {
	name, suffix, value string
	isParam             bool
}

func blocksOf(answers []Answer) []*block {
	labels := deviceLabels(answers)
	var blocks []*block
	for _, a := range answers {
		add := func(device backend.Info, size string, c Config, sizes ...Sized) {
			b := &block{workload: a.Workload, problem: a.Problem, device: device, label: labels(device), size: size}
			b.prefix = identifier(capitals(b.subject()))
			b.macros = macrosOf(c)
			b.config = c
			b.sizes = sizes
			blocks = append(blocks, b)
		}
		for _, o := range a.Overall {
			add(o.Device, "", o.Config, o.AtSizes...)
		}
		for _, winner := range a.Winners {
			if winner.Best != nil && winner.Size != nil {
				add(winner.Device, winner.Size.String(), *winner.Best, Sized{Launches: winner.Launches})
			}
		}
	}
	return blocks
}

// deviceLabels returns a function that gives a device's API, or its id if the answers have several of that API.
func deviceLabels(answers []Answer) func(backend.Info) string {
	ids := map[backend.API][]string{}
	for _, a := range answers {
		for _, w := range a.Winners {
			if !slices.Contains(ids[w.Device.API], w.Device.ID) {
				ids[w.Device.API] = append(ids[w.Device.API], w.Device.ID)
			}
		}
	}
	return func(device backend.Info) string {
		if slices.ContainsFunc(ids[device.API], func(id string) bool { return id != device.ID }) {
			return device.ID
		}
		return string(device.API)
	}
}

func macrosOf(c Config) []*macro {
	macros := []*macro{{suffix: "VARIANT", value: cString(c.Variant)}}
	for axis, side := range c.Local {
		macros = append(macros, &macro{suffix: fmt.Sprintf("LOCAL_%c", "XYZ"[axis]), value: fmt.Sprint(side)})
	}
	for _, p := range c.Params {
		suffix := notInWords.ReplaceAllString(p.Name, "_")
		macros = append(macros, &macro{suffix: suffix, value: macroValue(p.Value), isParam: true})
	}
	return macros
}

func (b *block) subject() string { return words(b.workload, b.problem, b.label, b.size) }

// words joins those of some texts that are not empty.
func words(texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), " ")
}

var (
	notInNames = regexp.MustCompile(`[^A-Za-z0-9]+`)
	notInWords = regexp.MustCompile(`\W`)
)

// capitals spells a text in capitals, digits and single underscores.
func capitals(text string) string {
	return strings.ToUpper(strings.Trim(notInNames.ReplaceAllString(text, "_"), "_"))
}

// identifier keeps a name from starting with a digit.
func identifier(name string) string {
	if name == "" || name[0] <= '9' {
		return "TUNED_" + name
	}
	return name
}

var signAndPoint = strings.NewReplacer("-", "m", ".", "p")

// exactPrefix keeps what tells a problem's values apart: their case, signs and points.
func (b *block) exactPrefix() string {
	parts := []string{capitals(b.workload)}
	for _, p := range workload.ParseParams(b.problem) {
		parts = append(parts, capitals(p.Name), signAndPoint.Replace(p.Value))
	}
	parts = append(parts, capitals(b.label), capitals(b.size))
	return identifier(strings.Trim(notInNames.ReplaceAllString(words(parts...), "_"), "_"))
}

// separatePrefixes gives each block a prefix of its own. One that shares its prefix with no other keeps it.
func separatePrefixes(blocks []*block) {
	uses := map[string]int{}
	for _, b := range blocks {
		uses[b.prefix]++
	}
	taken := names{}
	for _, b := range blocks {
		b.renamed = uses[b.prefix] > 1
		taken[b.prefix] = !b.renamed
	}
	for _, b := range blocks {
		if b.renamed {
			b.prefix = taken.claim(b.exactPrefix())
		}
	}
}

// nameMacros gives each macro a name of its own. Usual names are given out first, so that no other displaces one.
func nameMacros(blocks []*block) {
	taken := names{}
	for _, b := range blocks {
		for _, m := range b.macros {
			if usual := b.prefix + "_" + m.suffix; !b.renamed && !taken[usual] {
				m.name = taken.claim(usual)
			}
		}
	}
	for _, b := range blocks {
		for _, m := range b.macros {
			if m.name != "" {
				continue
			}
			name := b.prefix + "_" + m.suffix
			if m.isParam && taken[name] {
				name = b.prefix + "_PARAM_" + m.suffix
			}
			m.name = taken.claim(name)
		}
	}
}

// names is the set of those that are taken.
type names map[string]bool

// claim takes a name or, if it is taken, the first that is free of NAME_2, NAME_3 and so on.
func (taken names) claim(name string) string {
	free := name
	for n := 2; taken[free]; n++ {
		free = name + "_" + strconv.Itoa(n)
	}
	taken[free] = true
	return free
}
