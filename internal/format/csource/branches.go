package csource

import (
	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/format/cdecl"
	"github.com/twinbench/twinbench/internal/format/preprocess"
)

// InAnyBranch returns the functions that a text defines in any branch of its conditions, with no macro expanded.
// The zero language will do where it does not matter which are kernels.
func InAnyBranch(text string, language backend.Language) []*cdecl.Function {
	unit, err := cdecl.Parse("", Code(text), preprocess.Options{Language: language})
	if err != nil {
		return nil // it is past a limit
	}
	return unit.Functions
}
