package cuda

import (
	"fmt"
	"strings"

	"github.com/twinbench/twinbench/backend"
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

// load puts a compiled program on the device.
func (d *device) load(built build, kernels []string) (backend.Program, error) {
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
		k, err := p.findKernel(name)
		if err != nil {
			p.Free()
			return nil, err
		}
		p.kernels[name] = k
	}
	return p, nil
}

func (p *program) Report() backend.Report {
	return backend.Report{
		Compiler: p.built.Compiler,
		Options:  p.built.Options,
		Log:      strings.TrimSpace(p.built.Log),
		Assembly: p.built.PTX,
	}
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
