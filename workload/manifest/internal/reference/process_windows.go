package reference

import (
	"fmt"
	"os"
	"os/exec"
)

func isolate(*exec.Cmd) {}

func kill(p *os.Process) {
	_ = p.Kill() // it may be gone already
}

func ending(state *os.ProcessState) string { return fmt.Sprintf("ended with %s", state) }

func writeExecutable(path string, data []byte) error { return os.WriteFile(path, data, 0o700) }

// janitor does nothing on Windows, where only an orderly end cleans up.
type janitor struct{}

func startJanitor(string) *janitor { return nil }
func (*janitor) watch(*os.Process) {}
func (*janitor) dismiss()          {}
