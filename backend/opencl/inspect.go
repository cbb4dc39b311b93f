package opencl

import (
	"bytes"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/driver/cl"
	"github.com/twinbench/twinbench/internal/driver/dl"
	"github.com/twinbench/twinbench/internal/format/cdecl"
	"github.com/twinbench/twinbench/internal/format/ptx"
)

func (p *program) Report() backend.Report {
	d := p.device
	report := backend.Report{Compiler: d.info.Compiler, Options: p.options, Log: p.log}
	if !d.isNVIDIA() {
		return report // others' binaries are not text, and asking PoCL for one compiles the program again
	}
	binary := [][]byte{make([]byte, cl.Number(d.GetProgramInfo, p.handle, cl.CL_PROGRAM_BINARY_SIZES))}
	status := d.GetProgramInfo.Status(p.handle, cl.CL_PROGRAM_BINARIES, 8, binary, nil)
	if status == cl.CL_SUCCESS && bytes.Contains(binary[0], []byte(".version")) {
		report.Assembly = dl.Text(binary[0])
	}
	return report
}

func (k *kernel) readSignature() {
	query := k.device.GetKernelArgInfo
	for i := range k.params {
		space := cl.Number(query, k.handle, i, cl.CL_KERNEL_ARG_ADDRESS_QUALIFIER)
		if space == 0 {
			continue // the driver kept no information
		}
		p := backend.Param{
			Name:    strings.TrimPrefix(cl.Text(query, k.handle, i, cl.CL_KERNEL_ARG_NAME), poclPrefix),
			Type:    cdecl.ParseTypeName(cl.Text(query, k.handle, i, cl.CL_KERNEL_ARG_TYPE_NAME)).Element(),
			Pointer: space != cl.CL_KERNEL_ARG_ADDRESS_PRIVATE,
			Local:   space == cl.CL_KERNEL_ARG_ADDRESS_LOCAL,
		}
		p.Sampler = p.Type == "sampler_t"
		if form := formOfType(p.Type); form != "" {
			access := cl.Number(query, k.handle, i, cl.CL_KERNEL_ARG_ACCESS_QUALIFIER)
			p.Image = backend.ImageUse{Form: form, Writes: access != cl.CL_KERNEL_ARG_ACCESS_READ_ONLY}
		}
		if p.Sampler || p.Image.Form != "" {
			p.Pointer = false
		} else if !p.Pointer {
			p.Bytes = k.acceptedSize(i)
		}
		k.params[i] = p
	}
}

// acceptedSize finds a value's size, which OpenCL does not tell, by offering each. It is 0 if the driver takes any.
func (k *kernel) acceptedSize(arg int) int64 {
	zeros := make([]byte, 1024)
	accepts := func(size int64) bool {
		return k.device.SetKernelArg.Status(k.handle, arg, size, zeros) == cl.CL_SUCCESS
	}
	for size := int64(1); size < int64(len(zeros)); size++ {
		if !accepts(size) {
			continue
		}
		if accepts(size + 1) {
			return 0
		}
		return size
	}
	return 0
}

// usage matches what NVIDIA's compiler logs of a kernel under -cl-nv-verbose.
var usage = regexp.MustCompile(`(?s)(\d+) bytes stack frame.*?Used (\d+) registers`)

func (k *kernel) Resources(_, localBytes int64) backend.Resources {
	d := k.device
	r := backend.Resources{
		Symbol:       k.name,
		Registers:    -1,
		LocalBytes:   k.declaredLocal() + localBytes,
		PrivateBytes: cl.Number(d.GetKernelWorkGroupInfo, k.handle, d.handle, cl.CL_KERNEL_PRIVATE_MEM_SIZE),
		Occupancy:    -1,
	}
	if d.isPoCL() {
		r.PrivateBytes = -1 // it gives one figure for every kernel
	}
	_, log, _ := strings.Cut(k.program.log, "Function properties for "+k.name+"\n")
	if m := usage.FindStringSubmatch(log); m != nil {
		r.PrivateBytes, _ = strconv.ParseInt(m[1], 10, 64)
		r.Registers, _ = strconv.ParseInt(m[2], 10, 64)
	}
	return r
}

// declaredLocal returns the bytes of the kernel's own local arrays.
// NVIDIA's driver gives a few to a kernel that has none, which only its PTX shows.
func (k *kernel) declaredLocal() int64 {
	if hasNoSharedArray(k.program.Report().Assembly, k.name) {
		return 0
	}
	return k.staticLocal
}

// hasNoSharedArray reports whether PTX shows that a kernel has no shared memory but what a launch gives.
func hasNoSharedArray(assembly, kernel string) bool {
	module, err := ptx.Parse(assembly)
	if err != nil || module.Function(kernel) == nil {
		return false
	}
	variables := slices.Clone(module.Variables)
	for _, f := range module.Function(kernel).Reached() {
		variables = append(variables, f.Variables...)
	}
	return !slices.ContainsFunc(variables, func(v *ptx.Variable) bool { return v.Space == ptx.Shared && v.Size > 0 })
}
