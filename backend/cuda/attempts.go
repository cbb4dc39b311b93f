package cuda

import (
	"crypto/sha256"
	_ "embed" // for references.h
	"errors"
	"regexp"
	"sync"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/driver/nvrtc"
)

//go:embed references.h
var imageReferences string

// additions are what a compiler gets beside a source.
type additions struct {
	prelude string // comes before the source's macros
	headers map[string]string
	options []string // which are not reported
}

var (
	// hostError matches what NVRTC refuses and nvcc may take.
	hostError = regexp.MustCompile(`not allowed in JIT mode|host (functions|variables) are not allowed|` +
		`(cannot|could not) open source file|dynamic initialization is not supported for a __device__|` +
		`"register" storage class|without '.sync' is not supported`)
	undefinedName = regexp.MustCompile(`error: identifier "(\w+)" is undefined`)

	// finalError matches the refusals that another compiler would repeat.
	finalError = regexp.MustCompile(`^(ptxas|nvrtc: error|__nv_name_map)|static assertion failed|error: expected a`)
)

// firstBuild compiles a source in the first way that works: whole, then cut down to its
// device code, then by nvcc. It reports whether the build depends only on NVRTC and the source.
func (t toolchain) firstBuild(source backend.Source) (b build, byNVRTC bool, err error) {
	p, err := t.parse(source)
	if err != nil { // past a limit, which the compiler may not have
		b, err = t.withNVRTC(source, additions{})
		return b, true, refusal(err, b.Log, "")
	}
	if p.needsCut() {
		return t.cutBuild(p, false)
	}
	b, err = t.withNVRTC(source, additions{})
	mendable := hostError.MatchString(b.Log) || p.define(undefinedNames(b.Log), impliedNames) != ""
	if errors.Is(err, nvrtc.ErrCompile) && mendable && !p.HasNonsense() {
		return t.cutBuild(p, true)
	}
	return b, true, refusal(err, b.Log, p.explain(b.Log))
}

func undefinedNames(log string) map[string]bool {
	names := map[string]bool{}
	for _, m := range undefinedName.FindAllStringSubmatch(log, -1) {
		names[m[1]] = true
	}
	return names
}

func (t toolchain) cutBuild(p *parsed, triedWhole bool) (b build, byNVRTC bool, err error) {
	code := p.deviceCode()
	b, err = t.withNVRTC(code.forNVRTC())
	if !errors.Is(err, nvrtc.ErrCompile) {
		b.Log += p.noteOnMissingHeaders() + code.noteOnMasks()
		return b, true, err
	}
	first := firstError(b.Log)
	if !finalError.MatchString(first) {
		key := sha256.Sum256([]byte(p.source.Name + p.source.Text + first))
		if _, hopeless := hopelessSources.Load(key); !hopeless {
			if other, byNVRTC, ok := t.otherBuild(code, triedWhole); ok {
				return other, byNVRTC, nil
			}
			hopelessSources.Store(key, true)
		}
	}
	return build{}, true, refusal(err, b.Log, p.explain(b.Log))
}

// hopelessSources has each text and error that no other way has mended, so that a sweep waits for nvcc only once.
var hopelessSources sync.Map

// otherBuild tries what is left when NVRTC has refused the device code: it may need a library that only nvcc can read.
func (t toolchain) otherBuild(code deviceCode, triedWhole bool) (b build, byNVRTC, ok bool) {
	if !triedWhole { // an option such as -default-device may make it fit
		if b, err := t.withNVRTC(code.source, additions{}); err == nil {
			return b, true, true
		}
	}
	nvcc := nvrtc.NVCC()
	if nvcc == "" {
		return build{}, false, false
	}
	source, added := code.forNVCC()
	b, err := t.withNVCC(nvcc, source, added)
	if err != nil {
		b, err = t.withNVCC(nvcc, code.source, additions{})
	}
	return b, false, err == nil
}
