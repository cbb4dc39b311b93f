package infer

import "regexp"

// What names suggest, where the use of a scalar leaves a doubt.
var (
	seedName   = regexp.MustCompile(`(?i)seed`)
	radiusName = regexp.MustCompile(`(?i)(radius|halo|^rad$|^r$)`)
	binsName   = regexp.MustCompile(`(?i)(bins|buckets|classes|clusters|bin_?count)`)
	haloName   = regexp.MustCompile(`(?i)(border|halo|margin|ghost|apron|pad)`)
	tuningName = regexp.MustCompile(`(?i)(tile|unroll|vec|per_|block|chunk)`)
	batchName  = regexp.MustCompile(`(?i)(batch|sample|token|^b$)`)
	pitchName  = regexp.MustCompile(`(?i)(pitch|stride|^ld[a-z]?$|step)`)
	fewName    = regexp.MustCompile(`(?i)(filter|mask|kernel|window|stencil|channel|^ksize$)`)
	startName  = regexp.MustCompile(`(?i)(offset|start|begin|base|first|pad|^off|^lo$)`)
	pivotName  = regexp.MustCompile(
		`(?i)^([ijkt]\d?|(time_?)?step|it|iter|iteration|pivot|level|pass|stage|round|row|col)$`)
	lengthName = regexp.MustCompile(
		`(?i)^(n|n_?(elem|item|point|part|out).*|.*(size|count|len|length|total|num)|num.*)$`)
	sideNames = []*regexp.Regexp{
		regexp.MustCompile(`(?i)^(w|.*width|.*_w|(?-i:.*[a-z]W)|.*cols|.*columns|nx|(dim|size)_?x|x_?(dim|size))$`),
		regexp.MustCompile(`(?i)^(h|.*height|.*_h|(?-i:.*[a-z]H)|.*rows|ny|(dim|size)_?y|y_?(dim|size))$`),
		regexp.MustCompile(`(?i)^(d|depth|nz|(dim|size)_?z|z_?(dim|size))$`),
	}
	sizeName = regexp.MustCompile(`(?i)^(n.?|m|[whd])$|width|height|depth|rows|cols|size|count|len|num|dim`)
)

// NamesSide reports whether a name is usual for the length along an axis.
func NamesSide(name string, axis int) bool { return sideNames[axis].MatchString(name) }
