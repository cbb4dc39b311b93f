package cl

import (
	"fmt"
	"reflect"
	"runtime"

	"github.com/twinbench/twinbench/internal/driver/dl"
)

// Platform is an OpenCL platform and the functions that serve it.
type Platform struct {
	API *API
	ID  uintptr
}

// Name returns the platform's name, such as "NVIDIA CUDA".
func (p Platform) Name() string { return Text(p.API.GetPlatformInfo, p.ID, CL_PLATFORM_NAME) }

// Version returns the platform's version of OpenCL, and its own.
func (p Platform) Version() string { return Text(p.API.GetPlatformInfo, p.ID, CL_PLATFORM_VERSION) }

// Loaders returns the names under which the ICD loader is looked for.
func Loaders() []string {
	switch runtime.GOOS {
	case "windows":
		return []string{"OpenCL.dll"}
	case "darwin":
		return []string{"/System/Library/Frameworks/OpenCL.framework/OpenCL"}
	}
	return []string{"libOpenCL.so.1", "libOpenCL.so"}
}

// NVIDIALibraries returns the names of NVIDIA's implementation. Containers
// often have it without the ICD file that would tell the loader about it.
func NVIDIALibraries() []string {
	if runtime.GOOS != "linux" {
		return nil
	}
	return []string{"libnvidia-opencl.so.1", "/usr/local/nvidia/lib64/libnvidia-opencl.so.1"}
}

// LoaderPlatforms returns the platforms that the ICD loader knows.
func LoaderPlatforms() ([]Platform, error) {
	library, err := dl.Open(Loaders()...)
	if err != nil {
		return nil, err
	}
	api := new(API)
	if err := library.Bind(api); err != nil {
		return nil, err
	}
	var platforms []Platform
	for _, id := range platformIDs(api.GetPlatformIDs) {
		platforms = append(platforms, Platform{API: api, ID: id})
	}
	return platforms, nil
}

// VendorPlatforms returns the platforms of the first of the vendor libraries
// that loads, without a loader. It does what a loader does under cl_khr_icd:
// every object of such a library starts with a pointer to its table of functions.
func VendorPlatforms(names ...string) ([]Platform, error) {
	library, err := dl.Open(names...)
	if err != nil {
		return nil, err
	}
	var entry struct {
		Extension dl.Func `c:"clGetExtensionFunctionAddress" args:"1"`
	}
	var icd struct {
		GetPlatformIDs dl.Func `c:"clIcdGetPlatformIDsKHR" args:"3"`
	}
	if err := library.Bind(&entry); err != nil {
		return nil, err
	}
	if err := dl.Bind(&icd, func(s dl.Symbol) uintptr { return entry.Extension.Call(s.Name) }); err != nil {
		return nil, fmt.Errorf("%s: %w", library.Name, err)
	}
	var platforms []Platform
	for _, id := range platformIDs(icd.GetPlatformIDs) {
		table := dl.View[uintptr](id, 1)[0]
		api := new(API)
		inTable := func(s dl.Symbol) uintptr { return dl.View[uintptr](table, s.Slot+1)[s.Slot] }
		if err := dl.Bind(api, inTable); err != nil {
			return nil, fmt.Errorf("%s: %w", library.Name, err)
		}
		platforms = append(platforms, Platform{API: api, ID: id})
	}
	return platforms, nil
}

func platformIDs(list dl.Func) []uintptr {
	defer dl.GuardSignals()()
	var n uint32
	if !list.Present() || list.Status(0, nil, &n) != CL_SUCCESS || n == 0 {
		return nil
	}
	ids := make([]uintptr, n)
	if list.Status(n, ids, nil) != CL_SUCCESS {
		return nil
	}
	return ids
}

// Query calls one of the clGet*Info functions, whose leading arguments are
// given, and returns the answer as values of type T. It is nil on failure.
func Query[T any](f dl.Func, args ...any) []T {
	var bytes uintptr
	if f.Status(append(args, 0, nil, &bytes)...) != CL_SUCCESS || bytes == 0 {
		return nil
	}
	values := make([]T, (bytes+sizeOf[T]()-1)/sizeOf[T]())
	if f.Status(append(args, bytes, values, nil)...) != CL_SUCCESS {
		return nil
	}
	return values
}

// Number is [Query] for one unsigned integer of any width. It is 0 on failure.
func Number(f dl.Func, args ...any) int64 {
	if values := Query[int64](f, args...); len(values) > 0 {
		return values[0]
	}
	return 0
}

// Text is [Query] for a string.
func Text(f dl.Func, args ...any) string { return dl.Text(Query[byte](f, args...)) }

func sizeOf[T any]() uintptr { return reflect.TypeFor[T]().Size() }

// EnvVar names one vendor's library, to be used in place of the ICD loader.
const EnvVar = "TWINBENCH_OPENCL_ICD"
