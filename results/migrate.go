package results

// This file completes the rows of files that lack the traits and drift columns. It alone knows the built-in
// workloads, and only as the first release had them: nothing here follows later changes to them.

import (
	"regexp"
	"slices"
	"strings"
)

// releasedVariant is a variant of a built-in workload of the first release.
// A user's workload may share its name, but not its sources and parameters too.
type releasedVariant struct {
	workload, variant string
	sourceHashes      []string // one for each language
	params            *regexp.Regexp
	trait             Trait
	drift             Figure
}

var (
	realAlone    = regexp.MustCompile(`^real=(float|double)$`)
	realAndItems = regexp.MustCompile(`^real=(float|double) ITEMS=\S+$`)
	realAndBurst = regexp.MustCompile(`^real=(float|double) BURST=\S+$`)
	inDouble     = regexp.MustCompile(`^real=double\b`)
	pinned       = regexp.MustCompile(`^direction=(up|down) memory=pinned$`)
	pageable     = regexp.MustCompile(`^direction=(up|down) memory=pageable$`)
)

var releasedVariants = []releasedVariant{
	{
		workload: "copy", variant: "naive", params: realAlone, trait: PeakBandwidth,
		sourceHashes: []string{"61047e9be8fd93cb", "bb347381db7dd818"},
	},
	{
		workload: "copy", variant: "tuned", params: realAndItems, trait: PeakBandwidth,
		sourceHashes: []string{"08a7b5dd51196767", "fd5dd7129a2d9be0"},
	},
	{
		workload: "triad", variant: "naive", params: realAlone, trait: PeakBandwidth,
		sourceHashes: []string{"317379d668bcc899", "cb2bff8c8a6de9a5"},
	},
	{
		workload: "triad", variant: "tuned", params: realAndItems, trait: PeakBandwidth,
		sourceHashes: []string{"89fcd7023b1d75dd", "2bbf48369588d3aa"},
	},
	{
		workload: "fma", variant: "naive", params: realAlone, trait: PeakArithmetic,
		sourceHashes: []string{"73213cdd33863a9c", "cd0933830bad5196"},
	},
	{
		workload: "fma", variant: "tuned", params: realAndBurst, trait: PeakArithmetic,
		sourceHashes: []string{"b53a9b807bbf5883", "0081f3a88b2b4bde"},
	},
	{
		workload: "transfer", variant: "naive", params: pinned, trait: CrossesBus, drift: Of(0.1),
		sourceHashes: []string{"ba768b331fd86cec"},
	},
	{
		workload: "transfer", variant: "naive", params: pageable, trait: CrossesBus, drift: Of(0.25),
		sourceHashes: []string{"ba768b331fd86cec"},
	},
}

func (v *releasedVariant) gave(r *Row) bool {
	named := r.Workload == v.workload && r.Variant == v.variant
	return named && slices.Contains(v.sourceHashes, r.SourceHash) && v.params.MatchString(r.Params)
}

// migrate gives a row from a file without a traits column what its workload declares,
// and the caveats that its message has in words.
func (r *Row) migrate() {
	for sentence := range strings.SplitSeq(r.Message, "; ") {
		if strings.HasPrefix(sentence, "throttled to ") && !slices.Contains(r.Caveats, Throttled) {
			r.Caveats = append(r.Caveats, Throttled)
		}
		if strings.HasPrefix(sentence, "shared: the card had ") && !slices.Contains(r.Caveats, Shared) {
			r.Caveats = append(r.Caveats, Shared)
		}
	}
	for _, v := range releasedVariants {
		if !v.gave(r) {
			continue
		}
		r.Traits = []Trait{v.trait}
		if inDouble.MatchString(r.Params) {
			r.Traits = append(r.Traits, Float64)
		}
		r.Drift = v.drift
	}
}
