package explain

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/base/units"
	"github.com/twinbench/twinbench/internal/format/csource"
	"github.com/twinbench/twinbench/workload"
)

// class is a kind of PTX instruction.
type class struct {
	name    string
	pattern *regexp.Regexp
}

var (
	everything   = class{"instructions", regexp.MustCompile(``)}
	doubles      = class{"float64 arithmetic", regexp.MustCompile(`^(add|sub|mul|fma|mad|div|sqrt|rcp|setp|min|max)\..*f64$`)}
	widenings    = class{"float32 to float64", regexp.MustCompile(`^cvt\.(ftz\.)?f64\.f32`)}
	exact        = class{"exact division, root", regexp.MustCompile(`^(div|sqrt|rcp)\.rn\..*f32`)}
	approximate  = class{"approximate division, root", regexp.MustCompile(`^(div|sqrt|rcp|rsqrt)\.(approx|full)\..*f32`)}
	vectorAccess = class{"of those, vectors", regexp.MustCompile(`^(ld|st)\.global.*\.v[248]\.`)}
	privates     = class{"private loads, stores", regexp.MustCompile(`^(ld|st)\.local`)}
	calls        = class{"calls", regexp.MustCompile(`^call`)}
)

var classes = []class{
	everything, {"float32 arithmetic", regexp.MustCompile(`^(add|sub|mul|fma|mad)\..*f32$`)}, doubles, widenings, exact, approximate,
	{"approximate functions", regexp.MustCompile(`^(sin|cos|ex2|lg2|tanh)\.approx`)},
	{"integer arithmetic", regexp.MustCompile(`^(add|sub|mul|mad|sh[lr]|and|x?or)\..*[sub](16|32|64)$`)},
	{"integer division", regexp.MustCompile(`^(div|rem)\.[su]`)},
	{"global loads, stores", regexp.MustCompile(`^(ld|st)\.global`)}, vectorAccess,
	{"shared loads, stores", regexp.MustCompile(`^(ld|st)\.shared`)}, privates,
	{"atomics", regexp.MustCompile(`^(atom|red)\.`)}, {"barriers", regexp.MustCompile(`^bar`)}, {"branches", regexp.MustCompile(`^br[ax]`)}, calls,
}

func (c class) count(kernels ...kernel) (n int) {
	for _, k := range kernels {
		for _, instruction := range k.instructions {
			if c.pattern.MatchString(instruction) {
				n++
			}
		}
	}
	return n
}

func (s Side) hasPTX() bool { return everything.count(s.kernels...) > 0 }

var (
	division       = regexp.MustCompile(`/|\bsqrt`)
	doubleConstant = regexp.MustCompile(`(?:^|[^\w.])((?:\d+\.\d*|\.\d+)(?:[eE][-+]?\d+)?|\d+[eE][-+]?\d+|M_PI)(?:$|[^\w.])`)
)

// arithmeticCauses looks at each side alone, for arithmetic that its author may not have meant.
func arithmeticCauses(sides []Side) (causes []string) {
	someExact := slices.ContainsFunc(sides, func(s Side) bool { return exact.count(s.kernels...) > 0 && approximate.count(s.kernels...) == 0 })
	for _, s := range sides {
		if s.Job == nil || len(s.kernels) == 0 || s.Job.Steps[0].Source == nil {
			continue
		}
		source := s.Job.Steps[0].Source
		const fair = "--math strict makes both round correctly"
		switch n := approximate.count(s.kernels...); {
		case n > 0 && exact.count(s.kernels...) == 0 && someExact:
			causes = append(causes, fmt.Sprintf("%s uses approximate division or square root (%s) where the other rounds correctly; %s", s.Device.ID, units.Count(n, "instruction"), fair))
		case !s.hasPTX() && s.Device.API == backend.OpenCL && s.Row.Math == string(backend.Native) && division.MatchString(csource.Code(source.Text)):
			causes = append(causes, fmt.Sprintf("under --math native %s may use approximate division and square root, which CUDA's defaults do not; %s", s.Device.ID, fair))
		}
		if slices.ContainsFunc(s.Job.Buffers, workload.Buffer.NeedsFloat64) {
			continue
		}
		constants := doubleConstants(source)
		if n := doubles.count(s.kernels...); n > 0 && widenings.count(s.kernels...) > 0 && constants != "" {
			causes = append(causes, fmt.Sprintf("%s computes in float64 (%s) on float32 data, through a stray double constant: %s; end it in f", s.Device.ID, units.Count(n, "instruction"), constants))
		} else if constants != "" && !s.hasPTX() {
			causes = append(causes, fmt.Sprintf("a stray double constant may make %s compute in float64 on float32 data: %s; end it in f", s.Device.ID, constants))
		}
	}
	return causes
}

// doubleConstants lists the first constants in a source that are doubles, with their places.
func doubleConstants(source *backend.Source) string {
	var found []string
	code, file, line := strings.Split(csource.Code(source.Text), "\n"), source.Name, 0
	for _, d := range source.Defines {
		if m := doubleConstant.FindStringSubmatch(d.Value); m != nil && strings.Contains(source.Text, d.Name) {
			found = append(found, fmt.Sprintf("%s in the macro %s", m[1], d.Name))
		}
	}
	for i, text := range strings.Split(source.Text, "\n") {
		if line++; strings.HasPrefix(strings.TrimSpace(text), "#define") {
			code[i] = csource.Code(strings.Replace(text, "#", "", 1))
		}
		if first, name, ok := csource.ParseLineMark(text); ok {
			line, file = first-1, name
		} else if m := doubleConstant.FindStringSubmatch(code[i]); m != nil {
			found = append(found, fmt.Sprintf("%s at %s:%d", m[1], file, line))
		}
	}
	return strings.Join(found[:min(len(found), 3)], ", ")
}

// gapCauses looks for what the slower side has and the faster has not.
func gapCauses(slow, fast Side) (causes []string) {
	add := func(format string, args ...any) {
		causes = append(causes, slow.Device.ID+" "+fmt.Sprintf(format, args...))
	}
	if !slow.Device.SameCard(fast.Device) {
		add("is another device than %s, so the gap says nothing about the APIs", fast.Device.ID)
		return causes
	}
	if median := slow.Row.MedianUS.Value; median-fast.Row.MedianUS.Value < 1.5*float64(len(slow.kernels)) || median < 2*slow.Row.FloorUS.Value {
		add("loses only about what launching costs, which differs between the APIs")
	}
	for k := range min(len(slow.kernels), len(fast.kernels)) {
		a, b := slow.kernels[k], fast.kernels[k]
		if !slices.Equal(a.Geometry.Launched(), b.Geometry.Launched()) {
			add("launches %s work-items, against %s", a.Geometry.Launched(), b.Geometry.Launched())
		}
		if b.PrivateBytes >= 0 && a.PrivateBytes > b.PrivateBytes+b.PrivateBytes/8 {
			add("keeps %d bytes of each work-item outside registers, in arrays or spills, against %d", a.PrivateBytes, b.PrivateBytes)
		}
		if b.Registers > 0 && residentGroups(a) < residentGroups(b) {
			add("uses %d registers against %d, so that a compute unit holds %s and not %d", a.Registers, b.Registers, units.Count(residentGroups(a), "group"), residentGroups(b))
		}
		if a.Assembly == "" || b.Assembly == "" {
			continue
		}
		if vectorAccess.count(a) == 0 && vectorAccess.count(b) > 0 {
			add("loads and stores single numbers where the other moves vectors")
		}
		if n, m := everything.count(a), everything.count(b); 4*max(n, m) > 5*min(n, m) {
			add("has %d PTX instructions in %s against %d: the compilers unroll, inline or compute addresses differently", n, a.Name, m)
		}
	}
	return causes
}

// residentGroups returns how many groups fit the 65,536 registers and 2,048 slots of an NVIDIA compute unit.
func residentGroups(k kernel) int64 {
	items := backend.CeilDiv(k.Geometry.Local.Product(), 32) * 32
	return min(65536/(items*backend.CeilDiv(max(k.Registers, 1), 8)*8), 2048/items)
}
