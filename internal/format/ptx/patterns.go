package ptx

import "regexp"

var (
	comment     = regexp.MustCompile(`//.*`)
	instruction = regexp.MustCompile(`(?m)^\s*\{?\s*(?:@!?%?\w+\s+)?([a-z][\w:]*(?:\.[\w:]+)*)(?:\s|;)`)
	callee      = regexp.MustCompile(`\bcall\S*\s*(?:\([^)]*\)\s*,\s*)?([\w$]+)`)
)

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
