package hardware

import (
	"encoding/binary"
	"flag"
	"os"
	"slices"
	"sync"
	"testing"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/backend/cuda"
	"github.com/twinbench/twinbench/internal/testenv/ptxforms"
)

var answersPath = flag.String("answers", "", "write the card's answers to PTX's arithmetic to this file")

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
	var answers []ptxforms.Output
	for i, batch := range batches {
		if errs[i] != nil {
			t.Error(errs[i])
			answers = append(answers, make([]ptxforms.Output, len(batch)*ptxforms.Cases)...)
			continue
		}
		answers = append(answers, runForms(t, device, programs[i], batch)...)
		programs[i].Free()
	}
	// only where they differ
	var raw []byte
	for i, form := range forms {
		for k, got := range form.Simulate(form.Inputs()) {
			want := answers[i*ptxforms.Cases+k]
			raw = binary.LittleEndian.AppendUint64(raw, want[0]^got[0])
			raw = binary.LittleEndian.AppendUint64(raw, want[1]^got[1])
		}
	}
	ok(t, os.WriteFile(*answersPath, raw, 0o666))
}

func runForms(t *testing.T, device backend.Device, program backend.Program, forms []*ptxforms.Form) []ptxforms.Output {
	var inputs []uint64
	for _, form := range forms {
		for _, input := range form.Inputs() {
			inputs = append(inputs, input[:]...)
		}
	}
	flat := make([]uint64, len(inputs)/2)
	in, err := device.Alloc(int64(8 * len(inputs)))
	ok(t, err)
	defer in.Free()
	out, err := device.Alloc(int64(8 * len(flat)))
	ok(t, err)
	defer out.Free()
	kernel, err := program.Kernel("forms")
	ok(t, err)
	geometry := backend.Geometry{Global: backend.Dims{ptxforms.Cases, int64(len(forms))}, Local: backend.Dims{ptxforms.Block, 1}}
	ok(t, device.Queue(
		backend.Upload{To: in, From: backend.Bytes(inputs)},
		backend.Launch{Kernel: kernel, Geometry: geometry, Args: []backend.Arg{{Buffer: in}, {Buffer: out}}},
		backend.Download{To: backend.Bytes(flat), From: out},
	))
	var outputs []ptxforms.Output
	for pair := range slices.Chunk(flat, 2) {
		outputs = append(outputs, ptxforms.Output(pair))
	}
	return outputs
}
