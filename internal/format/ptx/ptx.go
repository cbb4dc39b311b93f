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

// Instructions returns the instructions of a kernel and of the functions
// that it calls, such as "div.rn.f32", as they stand in the text.
func Instructions(text, kernel string) []string {
	text = comment.ReplaceAllString(text, "")
	var all []string
	functions := []string{kernel}
	for i := 0; i < len(functions); i++ {
		code := body(text, functions[i])
		for _, m := range instruction.FindAllStringSubmatch(code, -1) {
			all = append(all, m[1])
		}
		for _, m := range callee.FindAllStringSubmatch(code, -1) {
			if !slices.Contains(functions, m[1]) {
				functions = append(functions, m[1])
			}
		}
	}
	return all
}

// body returns the body of a kernel or a function, or "" if the text does not define it.
func body(text, name string) string {
	const (
		beforeName = `(?s)\.(?:entry|func)\s+(?:\([^)]*\)\s*)?`
		afterName  = `\s*\([^;{]*\{(.*?)\n\}`
	)
	m := regexp.MustCompile(beforeName + regexp.QuoteMeta(name) + afterName).FindStringSubmatch(text)
	if m == nil {
		return ""
	}
	return m[1]
}
