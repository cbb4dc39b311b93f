package main

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/twinbench/twinbench/backend/opencl"
	"github.com/twinbench/twinbench/internal/testenv"
)

func TestExample(t *testing.T) {
	if os.Getenv("RUN_EXAMPLE") != "" {
		main()
		return
	}
	if _, err := opencl.New().Devices(); err != nil {
		testenv.Missing(t, "an OpenCL device")
	}
	cmd := exec.Command(os.Args[0])
	cmd.Env = append(os.Environ(), "RUN_EXAMPLE=1")
	if out, err := cmd.CombinedOutput(); err != nil || strings.Count(string(out), ": ok, exact, ") < 3 {
		t.Errorf("%v\n%s", err, out)
	}
}
