// Package ptx reads NVIDIA's PTX assembly.
package ptx

import (
	"regexp"
	"slices"
	"strconv"
)

// param matches ".param .u64 name" and ".param .align 4 .b8 name[12]".
var param = regexp.MustCompile(`\.param\s[^,]*?\.[busf](\d+)\s[^,\[]*(?:\[(\d+)\])?`)

// ParamBytes returns the size of each parameter of a kernel.
func ParamBytes(text, kernel string) []int64 {
	entry := regexp.MustCompile(`\.entry\s+` + regexp.QuoteMeta(kernel) + `\s*\(([^)]*)\)`).FindStringSubmatch(text)
	if entry == nil {
		return nil
	}
	var sizes []int64
	for _, match := range param.FindAllStringSubmatch(entry[1], -1) {
		bits, _ := strconv.ParseInt(match[1], 10, 64)
		count, _ := strconv.ParseInt(match[2], 10, 64)
		sizes = append(sizes, bits/8*max(count, 1))
	}
	return sizes
}

var (
	comment     = regexp.MustCompile(`//.*`)
	instruction = regexp.MustCompile(`(?m)^\s*\{?\s*(?:@!?%?\w+\s+)?([a-z][\w:]*(?:\.[\w:]+)*)(?:\s|;)`)
	callee      = regexp.MustCompile(`\bcall\S*\s*(?:\([^)]*\)\s*,\s*)?([\w$]+)`)
)

// Instructions returns the instructions of a kernel and of the functions that it calls, such as "div.rn.f32", as they stand in the text.
func Instructions(text, kernel string) (all []string) {
	text = comment.ReplaceAllString(text, "")
	for names, i := []string{kernel}, 0; i < len(names); i++ {
		m := regexp.MustCompile(`(?s)\.(?:entry|func)\s+(?:\([^)]*\)\s*)?` + regexp.QuoteMeta(names[i]) + `\s*\([^;{]*\{(.*?)\n\}`).FindStringSubmatch(text)
		if m == nil {
			continue
		}
		for _, one := range instruction.FindAllStringSubmatch(m[1], -1) {
			all = append(all, one[1])
		}
		for _, call := range callee.FindAllStringSubmatch(m[1], -1) {
			if !slices.Contains(names, call[1]) {
				names = append(names, call[1])
			}
		}
	}
	return all
}
