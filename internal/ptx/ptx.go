// Package ptx reads NVIDIA's PTX assembly.
package ptx

import (
	"regexp"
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
