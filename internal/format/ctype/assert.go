package ctype

import (
	"fmt"
	"hash/crc32"
	"strings"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/format/lanes"
)

// dialects spells an assertion and an offset for each compiler. One that has neither still refuses a negative length.
const dialects = `#ifndef twinbench_assert
#if defined __CUDACC__
#define twinbench_assert(id, truth, message) static_assert(truth, message);
#define twinbench_offset(type, member) __INTADDR__(&((type *)0)->member)
#elif defined __clang__
#define twinbench_assert(id, truth, message) _Static_assert(truth, message);
#define twinbench_offset(type, member) __builtin_offsetof(type, member)
#else
#define twinbench_assert(id, truth, message) typedef char twinbench_has_another_layout_##id[(truth) ? 1 : -1];
#define twinbench_offset(type, member) (size_t)&((type *)0)->member
#endif
#endif
`

var assertionsStart = "\n" + backend.LineMark(1, probeFile)

// alias returns a plain name for a type, whose spelling may have commas.
func alias(spelling string) string {
	return fmt.Sprintf("twinbench_type_%x", crc32.ChecksumIEEE([]byte(spelling)))
}

func assertion(truth, claim string) string {
	message := "the compiler's layout is not as twinbench has it, where " + claim +
		". List the type's fields in the manifest, with any padding as fields"
	return fmt.Sprintf("twinbench_assert(%d, %s, %q)\n", crc32.ChecksumIEEE([]byte(truth)), truth, message)
}

// assertSize starts the assertions about a type.
func assertSize(spelling string, s *shape) string {
	typedef := fmt.Sprintf("typedef %s %s;\n", spelling, alias(spelling))
	truth := fmt.Sprintf("sizeof(%s) == %d", alias(spelling), s.size)
	return assertionsStart + dialects + typedef + assertion(truth, fmt.Sprintf("%s has %d bytes", spelling, s.size))
}

// assertMembers asserts the offset and the size of each member that can be named. Of an array it takes the first.
func assertMembers(spelling string, s *shape) string {
	var text strings.Builder
	visits := 0
	var visit func(s *shape, path string, offset int64, hidden map[string]bool)
	visit = func(s *shape, path string, offset int64, hidden map[string]bool) {
		if s.element != nil && s.length > 0 && path != "" {
			visit(s.element, path+lanes.Index(0), offset, map[string]bool{})
		}
		var unnamed []member
		for _, m := range s.members {
			visits++
			switch {
			case visits > MaxLanes || m.private || m.obstacle != "" || hidden[m.name]:
			case m.name == "":
				unnamed = append(unnamed, m)
			default:
				hidden[m.name] = true
				inner := lanes.Join(path, m.name)
				text.WriteString(assertMember(spelling, inner, offset+m.offset, m.size))
				visit(m.shape, inner, offset+m.offset, map[string]bool{})
			}
		}
		for _, m := range unnamed {
			visit(m.shape, path, offset+m.offset, hidden)
		}
	}
	visit(s, "", 0, map[string]bool{})
	return text.String()
}

func assertMember(spelling, path string, offset, size int64) string {
	truth := fmt.Sprintf("twinbench_offset(%[1]s, %[2]s) == %[3]d && sizeof(((%[1]s *)0)->%[2]s) == %[4]d",
		alias(spelling), path, offset, size)
	return assertion(truth, fmt.Sprintf("%s of %s has %d bytes at byte %d", path, spelling, size, offset))
}
