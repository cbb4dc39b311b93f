package hardware

import (
	"path/filepath"
	"testing"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/bench"
	"github.com/twinbench/twinbench/check"
)

func TestImages(t *testing.T) { testArchive(t, "images") }

func TestLaunches(t *testing.T) { testArchive(t, "launches") }

// testArchive runs each of an archive's manifests through each API that it has, as TestManifests does.
// Those in its folder card need more than the stand-in driver has.
func testArchive(t *testing.T, name string) {
	folder := unpack(t, name)
	paths, _ := filepath.Glob(filepath.Join(folder, "*.yaml"))
	if len(paths) == 0 {
		t.Fatal("there is no manifest")
	}
	if onGPU(t) {
		more, _ := filepath.Glob(filepath.Join(folder, "card", "*.yaml"))
		paths = append(paths, more...)
	}
	for _, api := range []backend.API{backend.CUDA, backend.OpenCL} {
		t.Run(string(api), func(t *testing.T) {
			device, s := deviceOf(t, api)
			for _, path := range paths {
				if load(t, path).Variants[0].Has(api) {
					t.Run(filepath.Base(path), func(t *testing.T) { testManifest(t, s, device, path) })
				}
			}
		})
	}
}

// A timed launch starts from the same images and flags as a verified one, and leaves them fit to be verified again.
func TestImagesAndLoopsSurviveTiming(t *testing.T) {
	s := newSession(t)
	for archive, name := range map[string]string{"images": "swapped.yaml", "launches": "until.yaml"} {
		sweep := bench.Sweep{Workload: load(t, filepath.Join(unpack(t, archive), name))}
		for _, r := range measure(t, s, pair(t), brief, sweep) {
			expect(t, r, "ok []")
			if !r.MedianUS.Valid {
				t.Errorf("%s has no time", r.Case())
			}
		}
	}
}

func TestCheckPassesARightKernelThatReadsAnImage(t *testing.T) {
	device, s := deviceOf(t, backend.OpenCL)
	sweep := bench.Sweep{Workload: load(t, filepath.Join(unpack(t, "images"), "clamp.yaml"))}
	plan, err := bench.Plan([]backend.Info{device}, sweep)
	ok(t, err)
	result, err := check.Run(t.Context(), s, plan, check.Options{})
	ok(t, err)
	expect(t, result.Rows[0], "ok []")
}
