package dl_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"unsafe"

	"github.com/twinbench/twinbench/internal/driver/cl"
	"github.com/twinbench/twinbench/internal/driver/cu"
	"github.com/twinbench/twinbench/internal/testenv"
)

func TestStructsMatchTheRealHeaders(t *testing.T) {
	var (
		resource cu.ResourceDescriptor
		copy3D   cu.Copy3D
		image    cl.ImageDescriptor
	)
	program := "#define CL_TARGET_OPENCL_VERSION 120\n#include <stddef.h>\n#include <cuda.h>\n#include <CL/cl.h>\n"
	for theirs, ours := range map[string]uintptr{
		"sizeof(CUDA_ARRAY3D_DESCRIPTOR)":                      unsafe.Sizeof(cu.ArrayDescriptor{}),
		"sizeof(CUDA_TEXTURE_DESC)":                            unsafe.Sizeof(cu.TextureDescriptor{}),
		"sizeof(CUDA_RESOURCE_DESC)":                           unsafe.Sizeof(resource),
		"offsetof(CUDA_RESOURCE_DESC, res.linear.sizeInBytes)": unsafe.Offsetof(resource.Bytes),
		"sizeof(CUDA_MEMCPY3D)":                                unsafe.Sizeof(copy3D),
		"offsetof(CUDA_MEMCPY3D, srcArray)":                    unsafe.Offsetof(copy3D.From.Array),
		"offsetof(CUDA_MEMCPY3D, dstXInBytes)":                 unsafe.Offsetof(copy3D.To),
		"sizeof(cl_image_desc)":                                unsafe.Sizeof(image),
		"offsetof(cl_image_desc, buffer)":                      unsafe.Offsetof(image.Buffer),
	} {
		program += fmt.Sprintf("_Static_assert(%s == %d, \"\");\n", theirs, ours)
	}
	include := filepath.Dir(testenv.HeaderPath(t, "cuda.h"))
	cc := exec.Command(testenv.Program(t, "cc"), "-fsyntax-only", "-I", include, "-x", "c", "-")
	cc.Stdin = strings.NewReader(program)
	if out, err := cc.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}
