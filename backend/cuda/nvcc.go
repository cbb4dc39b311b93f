package cuda

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/driver/nvrtc"
)

var (
	// nvcc hands its arguments on to a shell, so it gets none that a shell would act on.
	inert       = regexp.MustCompile(`^[-\w=.+/:]+$`)
	nvccRelease = regexp.MustCompile(`release (\d+\.\d+)`)
)

// compileWithNVCC compiles the device code of a file that may also hold host code.
func compileWithNVCC(nvcc, target string, in nvrtc.Input, include []string) (b build, err error) {
	folder, err := os.MkdirTemp("", "twinbench-nvcc")
	if err != nil {
		return b, err
	}
	defer os.RemoveAll(folder)
	options, links := slices.Clone(in.Options), []string{}
	for i, path := range include {
		if path, err = filepath.Abs(path); err != nil {
			return b, err
		}
		link := fmt.Sprint("twinbench-include-", i)
		if os.Symlink(path, filepath.Join(folder, link)) != nil {
			link = filepath.ToSlash(path)
		}
		options, links = append(options, "-I"+link), append(links, link, include[i])
	}
	if i := slices.IndexFunc(options, func(option string) bool { return !inert.MatchString(option) }); i >= 0 {
		return b, &backend.BuildError{Log: fmt.Sprintf("error: %q has characters that cannot safely be passed to nvcc", options[i])}
	}
	run := func(args ...string) (string, error) {
		cmd := exec.Command(nvcc, args...)
		cmd.Dir = folder
		out, err := cmd.CombinedOutput()
		return strings.NewReplacer(links...).Replace(deprecation.ReplaceAllString(string(out), "")), err
	}
	// A pointer to each name instantiates it, and its initial value in the PTX is the mangled name.
	text := in.Text + "\n#line 1 \"twinbench\"\n"
	for i, name := range in.Names {
		text += fmt.Sprintf("__device__ const void *twinbench_name_%d = (const void *)%s;\n", i, name)
	}
	if err := os.WriteFile(filepath.Join(folder, "source.cu"), []byte(text), 0o600); err != nil {
		return b, err
	}
	output := "--cubin"
	if strings.HasPrefix(target, "compute_") {
		output = "--ptx"
	}
	if b.Log, err = run(append(options, output, "--keep", "source.cu")...); err != nil {
		return b, &backend.BuildError{Log: strings.TrimSpace(b.Log + "\nnvcc: " + err.Error())}
	}
	assembly, err := os.ReadFile(filepath.Join(folder, "source.ptx"))
	b.CUBIN, _ = os.ReadFile(filepath.Join(folder, "source.cubin")) // there is none for a compute_ target
	b.PTX, b.Lowered, b.Options, b.Compiler = string(assembly), map[string]string{}, in.Options, "nvcc "+target
	if version, _ := run("--version"); nvccRelease.MatchString(version) {
		b.Compiler = fmt.Sprintf("nvcc %s %s", nvccRelease.FindStringSubmatch(version)[1], target)
	}
	for i, name := range in.Names {
		m := regexp.MustCompile(fmt.Sprintf(`twinbench_name_%d = (?:generic\()?([\w$]+)`, i)).FindStringSubmatch(b.PTX)
		if m == nil {
			return b, errors.Join(err, fmt.Errorf("nvcc did not give the address of %s", name))
		}
		b.Lowered[name] = m[1]
	}
	return b, err
}
