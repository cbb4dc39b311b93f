package hardware

import (
	"math"
	"path/filepath"
	"testing"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/bench"
	"github.com/twinbench/twinbench/internal/kit/harness"
	"github.com/twinbench/twinbench/internal/kit/match"
	"github.com/twinbench/twinbench/results"
	"github.com/twinbench/twinbench/workload"
)

func TestTypes(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(unpack(t, "types"), "*.yaml"))
	for _, device := range card(t) {
		t.Run(string(device.API), func(t *testing.T) {
			t.Parallel()
			s := newSession(t)
			for _, path := range paths {
				if load(t, path).Variants[0].Has(device.API) {
					t.Run(filepath.Base(path), func(t *testing.T) { testManifest(t, s, device, path) })
				}
			}
		})
	}
}

func TestTypesOfTwinsAreComparedWhereTheyMatch(t *testing.T) {
	devices := pair(t)
	w := load(t, filepath.Join(unpack(t, "types"), "twins.draft"))
	describe := w.Describe
	w.Describe = func(c workload.Case, device backend.Info) (*workload.Job, error) {
		if device.ID == devices[0].ID {
			device.API = backend.CUDA // whose source is OpenCL C as well
		}
		return describe(c, device)
	}
	s := new(bench.Session)
	defer s.Close()
	parities := map[string]results.Agreement{}
	for _, r := range measure(t, s, devices, untimed, bench.Sweep{Workload: w}) {
		expect(t, r, "only CUDA has more, it has 12 bytes in CUDA and 8 in OpenCL")
		if r.Params == "OTHER=2" {
			expect(t, r, wrongValue, "8 elements wrong, first at index 0, in p[0].n")
		}
		if r.Device == devices[1].ID {
			parities[r.Params] = r.Parity
		}
	}
	if parities["OTHER=1"] != results.Exact || parities["OTHER=2"] != results.Mismatch {
		t.Errorf("the parities are %v", parities)
	}
}

// Every narrow number is held against its neighbours, on the device and on the host.
func TestTypesOfSixteenBitsAreComparedOnTheDevice(t *testing.T) {
	for _, info := range card(t) {
		_, err := info.API.Backend().Devices()
		ok(t, err)
		device, err := info.API.Backend().Open(info.Index)
		ok(t, err)
		h, err := harness.New(device)
		ok(t, err)
		for _, kind := range []workload.Kind{workload.Half, workload.BFloat16} {
			for _, steps := range []uint16{0, 1, 40, 0x8000} {
				compareNeighbours(t, device, h, kind, steps)
			}
		}
		h.Free()
		ok(t, device.Close())
	}
}

func compareNeighbours(t *testing.T, device backend.Device, h *harness.Harness, kind workload.Kind, steps uint16) {
	var want, got []uint16
	for bits := range 1 << 16 {
		pair := []uint16{uint16(bits), uint16(bits) + steps}
		distance := kind.Value(backend.Bytes(pair)) - kind.Value(backend.Bytes(pair[1:]))
		if steps == 0 || math.Abs(distance) < 1e30 && math.Abs(distance) > 1e-30 {
			want, got = append(want, pair[0]), append(got, pair[1])
		}
	}
	upload := func(numbers []uint16) backend.Buffer {
		b, err := device.Alloc(2 * int64(len(numbers)))
		ok(t, err)
		ok(t, device.Queue(backend.Upload{To: b, From: backend.Bytes(numbers)}))
		return b
	}
	gotBuffer, wantBuffer := upload(got), upload(want)
	defer gotBuffer.Free()
	defer wantBuffer.Free()
	tolerance := workload.Tolerance{Abs: 1e-7, Rel: 8e-3}
	onDevice, err := h.Compare(gotBuffer, wantBuffer, kind, tolerance)
	ok(t, err)
	rule := match.Rule{Type: workload.Vector(kind, 1), Tolerance: tolerance}
	onHost := rule.Compare(workload.Chunk{Data: backend.Bytes(want)}, backend.Bytes(got), nil)
	if onDevice != onHost || onHost.Wrong != (steps > 1) {
		t.Errorf("%s, %d steps apart: the device says %+v, and the host %+v", kind, steps, onDevice, onHost)
	}
}
