package cuda

import (
	"fmt"
	"strings"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/driver/cu"
)

type program struct {
	device  *device
	module  uintptr
	built   build
	kernels map[string]*kernel
}

func (d *device) Compile(source backend.Source) (backend.Program, error) {
	return d.CompileWith(source, nil)
}

func (d *device) load(built build, kernels []string) (backend.Program, error) {
	var err error
	defer d.enter()()
	// A driver refuses PTX from an NVRTC newer than itself, but takes its machine code.
	var image any = built.CUBIN
	if len(built.CUBIN) == 0 {
		image = built.PTX
	}
	p := &program{device: d, built: built, kernels: map[string]*kernel{}}
	if err := d.call(d.ModuleLoadData, &p.module, image); err != nil {
		return nil, err
	}
	for _, name := range kernels {
		if p.kernels[name], err = p.load(name); err != nil {
			p.Free()
			return nil, err
		}
	}
	return p, nil
}

func (p *program) Report() backend.Report {
	return backend.Report{Compiler: p.built.Compiler, Options: p.built.Options, Log: strings.TrimSpace(p.built.Log), Assembly: p.built.PTX}
}

func (p *program) Symbol(name string) (backend.Buffer, error) {
	d := p.device
	defer d.enter()()
	b := &buffer{device: d}
	if err := d.call(d.ModuleGetGlobal, &b.address, &b.bytes, p.module, p.built.Lowered["&"+name]); err != nil {
		return nil, fmt.Errorf("the program has no variable %s: %s", name, err.Error())
	}
	return b, nil
}

func (p *program) Free() {
	defer p.device.enter()()
	p.device.CtxSynchronize.Call() // its kernels may still be queued
	p.device.ModuleUnload.Call(p.module)
}

func (p *program) Kernel(name string) (backend.Kernel, error) {
	if k := p.kernels[name]; k != nil {
		return k, nil
	}
	return nil, fmt.Errorf("the program was not compiled for a kernel named %q", name)
}

type kernel struct {
	device        *device
	name, symbol  string
	function      uintptr
	params        []backend.Param
	maxLocalSize  int64
	registers     int64
	staticShared  int64
	dynamicShared int64 // the most that a launch may ask for, as now set
}

func (p *program) load(name string) (*kernel, error) {
	d, symbol := p.device, p.built.Lowered[name]
	k := &kernel{device: d, name: name, symbol: symbol, params: p.built.params(name)}
	if err := d.call(d.ModuleGetFunction, &k.function, p.module, symbol); err != nil {
		return nil, err
	}
	k.maxLocalSize = k.attribute(cu.CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)
	k.registers = k.attribute(cu.CU_FUNC_ATTRIBUTE_NUM_REGS)
	k.staticShared = k.attribute(cu.CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)
	k.dynamicShared = k.attribute(cu.CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)
	return k, nil
}

func (k *kernel) attribute(which int) int64 {
	var value int32
	k.device.FuncGetAttribute.Call(&value, which, k.function)
	return int64(value)
}

func (k *kernel) Params() []backend.Param { return k.params }

func (k *kernel) Resources(localSize, localBytes int64) backend.Resources {
	d := k.device
	defer d.enter()()
	r := backend.Resources{Symbol: k.symbol, Registers: k.registers, LocalBytes: k.staticShared + localBytes,
		PrivateBytes: k.attribute(cu.CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES), Occupancy: -1}
	var blocks, slots int32
	if d.call(d.OccupancyMaxBlocks, &blocks, k.function, localSize, localBytes) == nil &&
		d.call(d.DeviceAttribute, &slots, cu.CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, d.handle) == nil {
		r.Occupancy = float64(int64(blocks)*localSize) / float64(slots)
	}
	return r
}

func (k *kernel) launch(g backend.Geometry, args []backend.Arg) error {
	d := k.device
	if items := g.Local.Product(); items > k.maxLocalSize {
		return fmt.Errorf("%w: local size %s is %d threads, and %s can have %d (at %d registers each, or by its launch bounds)",
			backend.ErrCannotLaunch, g.Local, items, k.name, k.maxLocalSize, k.registers)
	}
	var shared int64
	params := make([][]byte, 0, len(args))
	for _, arg := range args {
		switch {
		case arg.Buffer != nil:
			params = append(params, backend.Scalar(address(arg.Buffer, 0)).Value)
		case arg.Value != nil:
			params = append(params, arg.Value)
		default:
			shared += arg.LocalBytes
		}
	}
	// The driver reads as many bytes as the kernel declares, whatever it was given.
	if len(params) != len(k.params) {
		return fmt.Errorf("%s takes %d arguments, not %d", k.name, len(k.params), len(params))
	}
	for i, param := range params {
		if int64(len(param)) != k.params[i].Bytes {
			return fmt.Errorf("argument %d of %s takes %d bytes, not %d", i+1, k.name, k.params[i].Bytes, len(param))
		}
	}
	if err := backend.CheckLocalMemory(k.staticShared+shared, d.info); err != nil {
		return err
	}
	if shared > k.dynamicShared {
		if err := d.call(d.FuncSetAttribute, k.function, cu.CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, shared); err != nil {
			return err
		}
		k.dynamicShared = shared
	}
	grid := g.Groups()
	return d.call(d.LaunchKernel, k.function, grid.At(0), grid.At(1), grid.At(2),
		g.Local.At(0), g.Local.At(1), g.Local.At(2), shared, d.stream, params, nil)
}
