// Package draft writes a first manifest from the signatures of kernels.
package draft

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/twinbench/twinbench/internal/base/files"
	"github.com/twinbench/twinbench/internal/format/csource"
)

// Manifest returns a commented manifest, to be saved in folder, for source files in different languages.
// It takes the named kernel or, if that is empty, the first that they all have.
// One more file, in C, C++ or Python, becomes the reference.
func Manifest(paths []string, kernel, folder string) (string, error) {
	paths, serial, err := splitSerial(paths)
	if err != nil {
		return "", err
	}
	twins, err := readTwins(paths, kernel)
	if err != nil {
		return "", err
	}
	w := &writer{guess: newGuess(twins)}
	w.line("# Sizes, counts, roles and values are guesses from the signatures: check them.")
	w.line("name: %s", quote(csource.Unqualified(twins[0].Name)))
	for _, t := range twins {
		w.writeSection(t, folder)
	}
	w.writeSizes()
	if err := w.writeReference(serial, folder); err != nil {
		return "", err
	}
	w.writeArguments()
	w.line("\n# For bandwidth and arithmetic rates, give what the job needs:")
	w.line("# bytes: 8*%s", w.count())
	w.line("# flops: 2*%s", w.count())
	return w.text.String(), nil
}

// writer spells a guess as YAML.
type writer struct {
	*guess
	text strings.Builder
}

func (w *writer) line(format string, args ...any) {
	fmt.Fprintf(&w.text, format+"\n", args...)
}

func (w *writer) writeSection(t *twin, folder string) {
	w.line("%s:", t.language.Name)
	w.line("  source: %s", quote(files.Relative(folder, t.path)))
	w.line("  kernel: %s", quote(t.instance()))
	if names := w.order(t); !slices.Equal(names, w.names()) {
		w.line("  args: [%s]  # in this kernel's order", strings.Join(names, ", "))
	}
	if others := t.otherKernels(); len(others) > 0 {
		w.line("  # The file also has: %s", strings.Join(others, ", "))
	}
}

// What a draft tries, for one, two and three dimensions.
var (
	localSizes   = []string{"[256, 128, 64]", "[16x16, 32x8, 8x8]", "[8x8x4, 32x4x2]"}
	awkwardSizes = []string{"[1000, 1M]", "[100, 1024]", "[37, 128]"}
	roundSizes   = []string{"[1024, 1M]", "[64, 1024]", "[32, 128]"} // for a kernel that can have no bounds test
)

func (w *writer) writeSizes() {
	sizes := roundSizes
	if w.bounded {
		sizes = awkwardSizes
	}
	dims := min(max(len(w.axes), len(w.global)), 3)
	w.line("\nsizes:  # one axis a key; the axes are crossed")
	for _, axis := range w.axes {
		w.line("  %s: %s", axis, sizes[dims-1])
	}
	w.line("global: [%s]  # the work-items needed, not the blocks", strings.Join(w.global, ", "))
	w.line("local: %s  # the local (block) sizes to try", localSizes[len(w.global)-1])
	if !w.bounded {
		w.line(`constraints: ["%s %% local_x == 0"]  # the kernel is not told the size`, w.axes[0])
	}
}

func (w *writer) writeArguments() {
	w.line("args:")
	for _, p := range w.params {
		typ, known := p.of.spellType(p.Type, 0)
		keys, note := w.keys(p, typ)
		if !known {
			note = "the type is really " + p.Type
		}
		if note != "" {
			note = "  # " + note
		}
		w.line("  - {name: %s, type: %s, %s}%s", p.Name, typ, keys, note)
	}
}

var plainText = regexp.MustCompile(`^[A-Za-z_.][\w./-]*$`)

func quote(text string) string {
	if plainText.MatchString(text) && !strings.EqualFold(text, "null") {
		return text
	}
	return strconv.Quote(text)
}
