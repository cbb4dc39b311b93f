package manifest

import (
	"strings"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/workload/manifest/internal/draft"
)

// DraftOptions say what [DraftWith] drafts.
type DraftOptions struct {
	Kernel  string // the one to take, or "" for all that work together
	Folder  string // in which the manifest will be saved
	Include []string
	Defines []backend.Define
}

// Draft returns a commented manifest, to be saved in folder, for source files in different languages, such as
// a .cu file, a .cl file or both. It takes the named kernel or, if that is empty, all that work together.
// One more file, in C, C++ or Python, becomes the reference.
func Draft(paths []string, kernel, folder string) (string, error) {
	return DraftWith(paths, DraftOptions{Kernel: kernel, Folder: folder})
}

// DraftWith is [Draft] for sources that need header folders or macros.
func DraftWith(paths []string, options DraftOptions) (string, error) {
	return draft.Write(paths, draft.Options(options))
}

// A Question is something that a draft asks its reader for.
type Question struct {
	Line int // from 1
	Text string
}

// Questions returns what the comments of a draft ask for.
func Questions(text string) []Question {
	var questions []Question
	for i, line := range strings.Split(text, "\n") {
		if _, question, found := strings.Cut(line, "# "+draft.ToDo); found {
			questions = append(questions, Question{Line: i + 1, Text: question})
		}
	}
	return questions
}
