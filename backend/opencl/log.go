package opencl

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

var (
	unnamedPlace = regexp.MustCompile(`<kernel>:\d+`)
	lineMark     = regexp.MustCompile(`^#line (\d+) (".*")$`)
)

// relocate gives the places in a log their own files and lines. NVIDIA's compiler ignores #line in its messages.
func relocate(log, text string) string {
	return unnamedPlace.ReplaceAllStringFunc(log, func(place string) string {
		line, _ := strconv.Atoi(strings.TrimPrefix(place, "<kernel>:"))
		lines := strings.Split(text, "\n")
		for i := min(line-2, len(lines)-1); i >= 0; i-- {
			if m := lineMark.FindStringSubmatch(lines[i]); m != nil {
				first, _ := strconv.Atoi(m[1])
				file, _ := strconv.Unquote(m[2])
				return fmt.Sprintf("%s:%d", file, first+line-2-i)
			}
		}
		return place
	})
}
