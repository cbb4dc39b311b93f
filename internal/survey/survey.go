// Package survey says which drivers and compilers this process can load, and what mends those that it cannot.
package survey

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/twinbench/twinbench/internal/driver/cl"
	"github.com/twinbench/twinbench/internal/driver/cu"
	"github.com/twinbench/twinbench/internal/driver/dl"
	"github.com/twinbench/twinbench/internal/driver/nvrtc"
)

// Library is something that twinbench loads.
type Library struct {
	Name     string
	Found    []string
	Searched []string
	Problems []string // each with the command that mends it
}

// Take loads what it can.
func Take() []Library { return []Library{cudaDriver(), compilers(), loader(), platforms()} }

// InstallOpenCL says how to get an OpenCL device.
func InstallOpenCL() string {
	if runtime.GOOS == "linux" {
		return "install a GPU's driver, or OpenCL for the CPU with `sudo apt-get install pocl-opencl-icd ocl-icd-libopencl1`"
	}
	return "install your GPU's driver, which includes OpenCL"
}

func cudaDriver() Library {
	l := Library{Name: "CUDA driver", Searched: cu.Libraries()}
	api, err := cu.Load()
	switch {
	case l.Searched == nil:
		return l // this system has no CUDA
	case err != nil && runtime.GOOS == "linux":
		l.Problems = []string{"no NVIDIA driver, so no CUDA; if there is an NVIDIA card, run `sudo ubuntu-drivers install` on Ubuntu or `sudo apt-get install nvidia-driver` on Debian"}
		return l
	case err != nil:
		l.Problems = []string{"no NVIDIA driver, so no CUDA; if there is an NVIDIA card, install its driver from NVIDIA or through Windows Update"}
		return l
	}
	var version int32
	api.DriverGetVersion.Call(&version)
	library, _ := dl.Open(l.Searched...) // it has just loaded
	l.Found = []string{fmt.Sprintf("%s (CUDA %d.%d)", library.Name, version/1000, version%1000/10)}
	if status := api.Init.Status(0); status != cu.CUDA_SUCCESS {
		name, meaning := api.Describe(status)
		mend := "`nvidia-smi` says whether it sees a card, and after an upgrade `sudo reboot` loads the new driver"
		if _, set := os.LookupEnv("CUDA_VISIBLE_DEVICES"); set {
			mend = "CUDA_VISIBLE_DEVICES may hide every card: `unset CUDA_VISIBLE_DEVICES`"
		}
		l.Problems = []string{fmt.Sprintf("the driver does not start (%s: %s); %s", name, meaning, mend)}
	}
	return l
}

// compilers lists each NVRTC. Whether one suits a card is that device's own problem.
func compilers() Library {
	l := Library{Name: "NVRTC", Searched: nvrtc.Folders()}
	if os.Getenv(nvrtc.EnvVar) == "" {
		l.Searched = append(l.Searched, "any toolkit that CUDA_HOME, CUDA_PATH, conda, nvcc or pip has")
	}
	for _, path := range nvrtc.Candidates() {
		if c, err := nvrtc.Load(path); err == nil {
			l.Found = append(l.Found, fmt.Sprintf("%s (%s, for sm_%d to sm_%d)", path, c, slices.Min(c.Archs), slices.Max(c.Archs)))
		} else if filepath.IsAbs(path) {
			l.Problems = append(l.Problems, fmt.Sprintf("%v; install it again, or set %s to another", err, nvrtc.EnvVar))
		}
		if !filepath.IsAbs(path) {
			l.Searched = append(l.Searched, path)
		}
	}
	return l
}

func loader() Library {
	l := Library{Name: "OpenCL loader", Searched: cl.Loaders()}
	if library, err := dl.Open(l.Searched...); err == nil {
		l.Found = []string{library.Name}
	} else {
		l.Problems = []string{"no OpenCL loader; " + InstallOpenCL()}
	}
	return l
}

func platforms() Library {
	l := Library{Name: "OpenCL platforms"}
	listed, err := cl.LoaderPlatforms()
	if vendor := os.Getenv(cl.EnvVar); vendor != "" {
		if listed, err = cl.VendorPlatforms(vendor); err != nil {
			l.Problems = append(l.Problems, fmt.Sprintf("%v; `unset %s`", err, cl.EnvVar))
		}
	}
	for _, p := range listed {
		l.Found = append(l.Found, cl.Text(p.API.GetPlatformInfo, p.ID, cl.CL_PLATFORM_NAME)+", "+cl.Text(p.API.GetPlatformInfo, p.ID, cl.CL_PLATFORM_VERSION))
	}
	if runtime.GOOS == "linux" && os.Getenv(cl.EnvVar) == "" {
		l.findUnlisted()
	}
	if err == nil && l.Found == nil && l.Problems == nil {
		l.Problems = []string{"the OpenCL loader finds no platform; " + InstallOpenCL()}
	}
	return l
}

// findUnlisted looks for vendors' libraries that are installed, but that no ICD file tells the loader about.
func (l *Library) findUnlisted() {
	const usual = "/etc/OpenCL/vendors"
	l.Searched = []string{usual}
	if folder := os.Getenv("OCL_ICD_VENDORS"); folder != "" {
		l.Searched = []string{folder + " (OCL_ICD_VENDORS)"}
	}
	for _, vendor := range []struct{ platform, library, file, effect string }{
		{"NVIDIA", "libnvidia-opencl.so.1", "nvidia.icd", "twinbench loads it all the same, but other programs will not"},
		{"Portable", "libpocl.so.2", "pocl.icd", "so it is not used"},
	} {
		if slices.ContainsFunc(l.Found, func(name string) bool { return strings.HasPrefix(name, vendor.platform) }) {
			continue
		}
		if _, err := dl.Open(vendor.library); err == nil {
			mend := fmt.Sprintf("`sudo mkdir -p %[1]s && echo %[2]s | sudo tee %[1]s/%[3]s`", usual, vendor.library, vendor.file)
			if _, err := os.Stat(filepath.Join(usual, vendor.file)); err == nil && os.Getenv("OCL_ICD_VENDORS") != "" {
				mend = "`unset OCL_ICD_VENDORS`"
			} else if err == nil {
				continue // it is listed, and has no card to serve
			}
			l.Problems = append(l.Problems, fmt.Sprintf("%s is installed, but the loader finds no ICD file for it (%s); %s", vendor.library, vendor.effect, mend))
		}
	}
}
