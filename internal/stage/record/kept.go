package record

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/twinbench/twinbench/internal/stage/load"
)

// KeptFile returns the file in a folder for a workload's output: WORKLOAD.SIZE.PROBLEM.seedN.BUFFER.INPUTS.npy.
// The name leaves out the variant, the local size and the device, which must not change the output.
func KeptFile(folder, workload string, key load.Key) string {
	inputs := digest(key.JobKey, key.BufferKey, key.Type, fmt.Sprint(key.Count))
	return filepath.Join(folder, keptStem(workload, key)+inputs+".npy")
}

func keptStem(workload string, key load.Key) string {
	return fileName(workload, key.Size, key.Problem, fmt.Sprint("seed", key.Seed), key.Name) + "."
}

// FindKept returns the [KeptFile] if there is one. Else it returns the only one that differs just in the
// hash of the inputs, so that a result which an edited scalar or fill has changed is noticed as such.
func FindKept(folder, workload string, key load.Key) (string, error) {
	exact := KeptFile(folder, workload, key)
	if _, err := os.Stat(exact); err == nil {
		return exact, nil
	}
	entries, err := os.ReadDir(folder)
	if err != nil {
		return "", err
	}
	var alike []string
	for _, entry := range entries {
		rest, sameStem := strings.CutPrefix(entry.Name(), keptStem(workload, key))
		if sameStem && strings.Count(rest, ".") == 1 && filepath.Ext(rest) == ".npy" {
			alike = append(alike, filepath.Join(folder, entry.Name()))
		}
	}
	if len(alike) == 1 {
		return alike[0], nil
	}
	what := strings.Join(strings.Fields(workload+" "+key.Size+" "+key.Problem), " ")
	if len(alike) > 1 {
		return "", fmt.Errorf("%s keeps %s of %s only for other inputs; store it again with --keep",
			folder, key.Name, what)
	}
	return "", fmt.Errorf("%s keeps no %s of %s at seed %d; store it with --keep", folder, key.Name, what, key.Seed)
}
