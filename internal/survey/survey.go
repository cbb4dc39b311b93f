// Package survey asks each backend which drivers and compilers it finds.
//
// The exported bench.Library is an alias of [Library], so the type must keep this import path.
package survey

import "github.com/twinbench/twinbench/backend"

// Library is something that a backend loads or runs.
type Library backend.Library

// Take loads what it can.
func Take() []Library {
	var libraries []Library
	for _, b := range backend.Registered() {
		surveyed, ok := b.(backend.SurveyBackend)
		if !ok {
			continue
		}
		for _, library := range surveyed.Survey() {
			libraries = append(libraries, Library(library))
		}
	}
	return libraries
}
