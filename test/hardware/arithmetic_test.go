package hardware

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/backend/cuda"
	"github.com/twinbench/twinbench/internal/testenv"
	"github.com/twinbench/twinbench/internal/testenv/ptxforms"
)

var answersFolder = flag.String("answers", "", "write the card's answers, for internal/testenv/ptxforms/testdata, to this folder")

// openCard opens the GPU through CUDA, or skips the test.
func openCard(t *testing.T) backend.Device {
	info := card(t)[0]
	if info.API != backend.CUDA || info.Kind != backend.GPU {
		t.Skip("only a card can answer")
	}
	device, err := cuda.New().Open(info.Index)
	ok(t, err)
	t.Cleanup(func() { ok(t, device.Close()) })
	return device
}

func TestTheSimulatorComputesAsTheCardDoes(t *testing.T) {
	device := openCard(t)
	forms, err := ptxforms.All()
	ok(t, err)
	batches := slices.Collect(slices.Chunk(forms, 64))
	programs, errs := make([]backend.Program, len(batches)), make([]error, len(batches))
	var compiling sync.WaitGroup
	for i, batch := range batches {
		source := backend.Source{Name: "forms.cu", Text: ptxforms.Kernel(batch), Kernels: []string{"forms"}}
		compiling.Go(func() { programs[i], errs[i] = device.Compile(source) })
	}
	compiling.Wait()
	var record strings.Builder
	for i, batch := range batches {
		ok(t, errs[i])
		answers := runForms(t, device, programs[i], batch)
		programs[i].Free()
		for k, form := range batch {
			card := answers[k*ptxforms.Cases:][:ptxforms.Cases]
			if differences := form.Differences(form.Inputs(), card); differences != nil {
				t.Errorf("%s: %d answers differ: %v", form.Text, len(differences), differences[:min(len(differences), 4)])
			}
			fmt.Fprintf(&record, "%s\t%s\n", form.Text, form.Record(card))
		}
	}
	keepAnswers(t, "forms.tsv", record.String())
}

func keepAnswers(t *testing.T, name, text string) {
	if *answersFolder != "" {
		ok(t, os.WriteFile(filepath.Join(*answersFolder, name), []byte(text), 0o666))
	}
}

// upload returns a buffer that holds some memory. The caller frees it.
func upload(t *testing.T, device backend.Device, memory []byte) backend.Buffer {
	buffer, err := device.Alloc(int64(len(memory)))
	ok(t, err)
	ok(t, device.Queue(backend.Upload{To: buffer, From: memory}))
	return buffer
}

func runForms(t *testing.T, device backend.Device, program backend.Program, forms []*ptxforms.Form) []ptxforms.Output {
	var inputs []uint64
	for _, form := range forms {
		for _, input := range form.Inputs() {
			inputs = append(inputs, input[:]...)
		}
	}
	flat := make([]uint64, len(inputs)/2)
	in, out := upload(t, device, backend.Bytes(inputs)), upload(t, device, backend.Bytes(flat))
	defer in.Free()
	defer out.Free()
	kernel, err := program.Kernel("forms")
	ok(t, err)
	geometry := backend.Geometry{Global: backend.Dims{ptxforms.Cases, int64(len(forms))}, Local: backend.Dims{ptxforms.Block, 1}}
	ok(t, device.Queue(
		backend.Launch{Kernel: kernel, Geometry: geometry, Args: []backend.Arg{{Buffer: in}, {Buffer: out}}},
		backend.Download{To: backend.Bytes(flat), From: out},
	))
	var outputs []ptxforms.Output
	for pair := range slices.Chunk(flat, 2) {
		outputs = append(outputs, ptxforms.Output(pair))
	}
	return outputs
}

func TestTheSimulatorSamplesTexturesAsTheCardDoes(t *testing.T) {
	keepAnswers(t, "textures.tsv", checkTextures(t, openCard(t)))
}

func TestTheSimulatedDeviceSamplesTexturesLikewise(t *testing.T) {
	api := cuda.New()
	info := api.(backend.SimulatingBackend).Simulator()
	if info.Problem != "" {
		testenv.Missing(t, "NVRTC")
	}
	device, err := api.Open(info.Index)
	ok(t, err)
	defer device.Close()
	checkTextures(t, device)
}

// checkTextures holds a device's samples against the simulator's arithmetic, and returns their record.
func checkTextures(t *testing.T, device backend.Device) string {
	program, err := device.Compile(backend.Source{Name: "sample.cu", Text: ptxforms.SamplingKernel, Kernels: []string{"sample"}})
	ok(t, err)
	defer program.Free()
	kernel, err := program.Kernel("sample")
	ok(t, err)
	var record strings.Builder
	for _, s := range ptxforms.Samplings() {
		card := sampleOn(t, device, kernel, s)
		got := s.Simulate()
		var differences []string
		for i := range card {
			if got[i] != card[i] {
				differences = append(differences, fmt.Sprintf("at %v: %#x, and on the device %#x", s.Points[i/4*3:][:3], got[i], card[i]))
			}
		}
		if differences != nil {
			t.Errorf("%s: %d channels differ: %v", s.Name, len(differences), differences[:min(len(differences), 4)])
		}
		fmt.Fprintf(&record, "%s\t%s\n", s.Name, ptxforms.Hash(card))
	}
	return record.String()
}

func sampleOn(t *testing.T, device backend.Device, kernel backend.Kernel, s ptxforms.Sampling) []uint32 {
	channels := make([]uint32, 4*ptxforms.Cases)
	texels, points, out := upload(t, device, s.Texels), upload(t, device, backend.Bytes(s.Points)), upload(t, device, backend.Bytes(channels))
	defer texels.Free()
	defer points.Free()
	defer out.Free()
	image, err := device.(backend.ImageDevice).NewImage(s.Spec, nil)
	ok(t, err)
	defer image.Free()
	ok(t, device.Queue(
		backend.CopyImage{Image: image, Buffer: texels},
		backend.Launch{
			Kernel:   kernel,
			Geometry: backend.Geometry{Global: backend.Dims{ptxforms.Cases}, Local: backend.Dims{ptxforms.Block}},
			Args:     []backend.Arg{{Image: image}, backend.Scalar(s.Axes()), {Buffer: points}, {Buffer: out}},
		},
		backend.Download{To: backend.Bytes(channels), From: out},
	))
	return channels
}
