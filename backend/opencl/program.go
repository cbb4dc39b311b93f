package opencl

import (
	"crypto/rand"
	"fmt"
	"slices"
	"strings"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/driver/cl"
	"github.com/twinbench/twinbench/internal/driver/dl"
)

type program struct {
	device  *device
	handle  uintptr
	log     string
	options []string
	kernels map[string]*kernel
}

func (d *device) options(source backend.Source) []string {
	var options []string
	switch source.Math {
	case backend.Fast:
		options = append(options, "-cl-fast-relaxed-math")
	case backend.Native:
	default:
		if d.info.StrictMath {
			options = append(options, "-cl-fp32-correctly-rounded-divide-sqrt")
		}
	}
	if source.Signatures {
		options = append(options, "-cl-kernel-arg-info")
	}
	if source.Verbose && d.info.Arch > 0 {
		options = append(options, "-cl-nv-verbose")
	}
	for _, folder := range source.Include {
		if strings.Contains(folder, " ") {
			folder = `"` + folder + `"`
		}
		options = append(options, "-I", folder)
	}
	return append(options, source.Options...)
}

func (d *device) Compile(source backend.Source) (backend.Program, error) {
	defer dl.GuardSignals()()
	if source.Verbose && d.info.Arch > 0 {
		// A cached program has no log. The driver caches by the PTX too, which a comment would not change.
		source.Text += "\n__kernel void twinbench_" + rand.Text() + "(int twinbench_unused) {}"
	}
	handle, err := create(d.CreateProgramWithSource, d.context, 1, []string{source.Expanded()}, nil)
	if err != nil {
		return nil, d.classify(err)
	}
	p := &program{device: d, handle: handle, kernels: map[string]*kernel{}}
	if err := p.build(source); err != nil {
		// NVIDIA's compiler writes broken PTX when it is asked about the arguments of a kernel that has none.
		if p.Free(); source.Signatures && strings.Contains(p.log, "ptxas") {
			source.Signatures = false
			return d.Compile(source)
		}
		return nil, err
	}
	return p, nil
}

func (p *program) build(source backend.Source) error {
	d := p.device
	p.options = d.options(source)
	options := strings.Join(p.options, " ")
	status := d.BuildProgram.Status(p.handle, 1, &d.handle, options, nil, nil)
	p.log = relocate(strings.TrimSpace(cl.Text(d.GetProgramBuildInfo, p.handle, d.handle, cl.CL_PROGRAM_BUILD_LOG)), source.Expanded())
	switch status {
	case cl.CL_SUCCESS:
	case cl.CL_BUILD_PROGRAM_FAILURE:
		return &backend.BuildError{Log: p.log}
	case cl.CL_INVALID_BUILD_OPTIONS:
		return &backend.BuildError{Log: fmt.Sprintf("error: the compiler refuses the options %q\n%s", options, p.log)}
	default:
		return d.classify(failure(d.BuildProgram, status))
	}
	for _, name := range source.Kernels {
		if p.kernels[name] != nil {
			continue
		}
		present := strings.Split(cl.Text(d.GetProgramInfo, p.handle, cl.CL_PROGRAM_KERNEL_NAMES), ";")
		symbol := name
		if slices.Contains(present, "_cl_"+name) {
			symbol = "_cl_" + name // PoCL renames a kernel that has a built-in function's name
		} else if !slices.Contains(present, name) {
			return &backend.BuildError{Log: fmt.Sprintf("%s: error: there is no kernel %q, only: %s", source.Name, name, strings.Join(present, ", "))}
		}
		handle, err := create(d.CreateKernel, p.handle, symbol)
		if err != nil {
			return err
		}
		k := &kernel{device: d, program: p, name: name, handle: handle}
		k.params = make([]backend.Param, cl.Number(d.GetKernelInfo, handle, cl.CL_KERNEL_NUM_ARGS))
		if source.Signatures {
			k.readSignature()
		}
		k.staticLocal = cl.Number(d.GetKernelWorkGroupInfo, handle, d.handle, cl.CL_KERNEL_LOCAL_MEM_SIZE)
		k.required = cl.Query[int64](d.GetKernelWorkGroupInfo, handle, d.handle, cl.CL_KERNEL_COMPILE_WORK_GROUP_SIZE)
		p.kernels[name] = k
	}
	return nil
}

func (p *program) Symbol(name string) (backend.Buffer, error) {
	return nil, fmt.Errorf("OpenCL gives the host no access to the variable %s", name)
}

func (p *program) Free() {
	for _, k := range p.kernels {
		p.device.ReleaseKernel.Call(k.handle)
	}
	p.device.ReleaseProgram.Call(p.handle)
}

func (p *program) Kernel(name string) (backend.Kernel, error) {
	if k := p.kernels[name]; k != nil {
		return k, nil
	}
	return nil, fmt.Errorf("the program was not compiled for a kernel named %q", name)
}

type kernel struct {
	device      *device
	name        string
	handle      uintptr
	program     *program
	params      []backend.Param
	staticLocal int64
	required    backend.Dims // reqd_work_group_size, or zeros
}

func (k *kernel) Params() []backend.Param { return k.params }

// launch does not consult CL_KERNEL_WORK_GROUP_SIZE: NVIDIA reports 256 for kernels that launch well at 1024.
func (k *kernel) launch(g backend.Geometry, args []backend.Arg, event *uintptr) error {
	d := k.device
	if len(args) != len(k.params) {
		return fmt.Errorf("%s takes %d arguments, not %d", k.name, len(k.params), len(args))
	}
	local := backend.Dims{g.Local.At(0), g.Local.At(1), g.Local.At(2)}
	if k.required.Product() > 0 && len(k.required) == 3 && !slices.Equal(local, k.required) {
		return fmt.Errorf("%w: %s requires local size %s, not %s", backend.ErrCannotLaunch, k.name, k.required, g.Local)
	}
	// PoCL aborts the process on too much local memory, so test before it sees any.
	localBytes := k.staticLocal
	for _, arg := range args {
		localBytes += arg.LocalBytes
	}
	if err := backend.CheckLocalMemory(localBytes, d.info); err != nil {
		return err
	}
	for i, arg := range args {
		value, bytes := arg.Value, arg.LocalBytes
		if arg.Buffer != nil {
			value = backend.Scalar(uint64(handle(arg.Buffer))).Value
		}
		if value != nil {
			bytes = int64(len(value))
		}
		if err := call(d.SetKernelArg, k.handle, i, bytes, value); err != nil {
			return fmt.Errorf("argument %d of %s: %w", i+1, k.name, err)
		}
	}
	return call(d.EnqueueNDRangeKernel, d.queue, k.handle, len(g.Global), nil, g.Launched(), local, 0, nil, event)
}
