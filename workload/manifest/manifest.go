// Package manifest turns a YAML file that describes a user's own kernels into a
// [workload.Workload], and drafts such a file from the kernels' signatures.
// The project's docs/manifests.md is the format's reference.
package manifest

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/base/textfile"
	"github.com/twinbench/twinbench/workload"
	"github.com/twinbench/twinbench/workload/manifest/internal/abort"
	"github.com/twinbench/twinbench/workload/manifest/internal/suggest"
)

var apis = []backend.API{backend.CUDA, backend.OpenCL}

// variantKeys are the top-level keys that a variant may override.
var variantKeys = strings.Fields("cuda opencl kernel sizes cases global local args bytes flops params problem defines constraints include options steps")

// Load reads a manifest and the sources that it names.
func Load(path string) (w *workload.Workload, err error) {
	text, err := textfile.Read(path, maxBytes)
	if err != nil {
		return nil, err
	}
	err = abort.Try(func() { w = build(path, parseYAML(path, text)) })
	return w, err
}

func build(path string, root *node) *workload.Workload {
	root.only(append([]string{"name", "variants", "reference"}, variantKeys...)...)
	w := &workload.Workload{Origin: path, Reference: root.get("reference").scalar(),
		Name: cmp.Or(root.get("name").scalar(), strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)))}
	overrides := root.get("variants").entries()
	if len(overrides) == 0 {
		overrides = []*node{{key: "default"}}
	}
	files, variants := &sources{folder: filepath.Dir(path)}, map[string]*variant{}
	var names []string
	var sizes []backend.Dims
	listed := map[string]bool{}
	for i, over := range overrides {
		v := readVariant(over.key, root.overlaid(over.only(variantKeys...)), files)
		if i > 0 && !slices.Equal(v.axes, w.Axes) {
			over.fail("variant %s has the size axes %v, and the first has %v", v.Name, v.axes, w.Axes)
		}
		for _, size := range v.Sizes {
			if !listed[size.String()] {
				listed[size.String()], sizes = true, append(sizes, size)
			}
		}
		variants[v.Name], names, w.Axes, w.Variants = v, append(names, v.Name), v.axes, append(w.Variants, v.Variant)
	}
	for i, v := range w.Variants {
		if len(v.Sizes) == len(sizes) {
			w.Variants[i].Sizes = nil
		}
	}
	if w.Reference != "" && variants[w.Reference] == nil {
		root.get("reference").fail("there is no variant %q; %s", w.Reference, suggest.Hint(w.Reference, names))
	}
	if len(w.Axes) > 0 {
		w.Sizes = func(backend.Info) []backend.Dims { return sizes }
	}
	w.Describe = func(c workload.Case, device backend.Info) (job *workload.Job, err error) {
		err = abort.Try(func() { job = variants[c.Variant].scope(c, device.API).job() })
		return job, err
	}
	w.Allowed = func(c workload.Case) (allowed bool, err error) {
		err = abort.Try(func() { allowed = variants[c.Variant].allows(c) })
		return allowed, err
	}
	var prints sync.Map
	w.Fingerprint = func(name string, api backend.API) string {
		once, _ := prints.LoadOrStore(name+"/"+string(api), sync.OnceValue(func() string {
			text := variants[name].fingerprint(api)
			if reference := variants[w.Reference]; reference != nil {
				text += reference.fingerprint(backend.CUDA) + reference.fingerprint(backend.OpenCL)
			}
			return digest(text)
		}))
		return once.(func() string)()
	}
	return w
}

func digest(parts ...any) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendln(nil, parts...)))
}

// fingerprint covers all that decides what an API's rows measure: not which cases are run, but the rest of the manifest, the sources and the data.
func (v *variant) fingerprint(api backend.API) string {
	other := apis[1-slices.Index(apis, api)]
	parts := []string{v.root.canonical("name", "variants", "sizes", "cases", "local", "params", "constraints", string(other))}
	for _, s := range v.steps[api] {
		parts = append(parts, s.source.digest)
	}
	for _, arg := range v.args {
		for _, file := range []*template{arg.fill.file, arg.expect.file} {
			if file == nil {
				continue
			}
			folder, pattern := filepath.Split(v.files.path(placeholder.ReplaceAllString(strings.ReplaceAll(file.text, "[", "[[]"), "*")))
			folder = filepath.Clean(folder)
			matches, _ := fs.Glob(os.DirFS(folder), pattern) // a file that is missing is reported when it is needed
			for _, name := range matches {
				parts = append(parts, hashFile(filepath.Join(folder, name)))
			}
		}
	}
	return strings.Join(parts, "\n")
}

func hashFile(path string) string {
	f, err := textfile.Open(path)
	if err != nil {
		return ""
	}
	defer f.Close()
	h := sha256.New()
	_, _ = io.Copy(h, f) // a file that cannot be read is reported when it is needed
	return string(h.Sum(nil))
}
