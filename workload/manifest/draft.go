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
