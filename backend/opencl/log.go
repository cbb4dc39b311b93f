package opencl

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/twinbench/twinbench/internal/format/csource"
)

var unnamedPlace = regexp.MustCompile(`<kernel>:\d+`)

// relocate gives the places in a log their own files and lines. NVIDIA's compiler ignores #line in its messages.
func relocate(log, text string) string {
	return unnamedPlace.ReplaceAllStringFunc(log, func(place string) string {
		line, _ := strconv.Atoi(strings.TrimPrefix(place, "<kernel>:"))
		lines := strings.Split(text, "\n")
		for i := min(line-2, len(lines)-1); i >= 0; i-- {
			if first, file, ok := csource.ParseLineMark(lines[i]); ok {
				return fmt.Sprintf("%s:%d", file, first+line-2-i)
			}
		}
		return place
	})
}
