package backend

import (
	"fmt"
	"slices"
	"sync"
)

// registration is what is known of an API.
type registration struct {
	api      API
	title    string
	language Language
	backend  Backend // nil until it registers
}

// registry lists the APIs in the order in which they serve as a baseline. CUDA and OpenCL have their
// places beforehand, so that a program reads their manifests and results without linking their backends.
var registry = struct {
	sync.RWMutex
	entries []registration
}{entries: []registration{
	{api: CUDA, title: "CUDA", language: CUDACpp},
	{api: OpenCL, title: "OpenCL", language: OpenCLC},
}}

// Register makes a backend available to sessions, manifests and reports. Call it
// from an init function, so that a worker process has the backend too.
// It panics if the API has a backend already.
func Register(b Backend, language Language) {
	registry.Lock()
	defer registry.Unlock()
	api := b.API()
	i := slices.IndexFunc(registry.entries, func(r registration) bool { return r.api == api })
	if i < 0 {
		i = len(registry.entries)
		registry.entries = append(registry.entries, registration{api: api, title: string(api)})
	}
	entry := &registry.entries[i]
	if entry.backend != nil {
		panic(fmt.Sprintf("backend: %s is registered twice", api))
	}
	entry.backend = b
	entry.language = language
}

// APIs returns CUDA, OpenCL, and then the API of each other registered backend.
// That is the order in which they serve as a baseline.
func APIs() []API {
	registry.RLock()
	defer registry.RUnlock()
	apis := make([]API, len(registry.entries))
	for i, entry := range registry.entries {
		apis[i] = entry.api
	}
	return apis
}

// Registered returns the registered backends, in the order of [APIs].
func Registered() []Backend {
	var backends []Backend
	for _, api := range APIs() {
		if b := api.Backend(); b != nil {
			backends = append(backends, b)
		}
	}
	return backends
}

func (a API) registration() registration {
	registry.RLock()
	defer registry.RUnlock()
	for _, entry := range registry.entries {
		if entry.api == a {
			return entry
		}
	}
	return registration{api: a, title: string(a)}
}

// Backend returns the API's backend, or nil if none is registered.
func (a API) Backend() Backend { return a.registration().backend }

// Language returns the language of the API's kernels. It is zero for an unknown API.
func (a API) Language() Language { return a.registration().language }

// Title returns the API's name as people write it, such as "OpenCL".
func (a API) Title() string { return a.registration().title }
