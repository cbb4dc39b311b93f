package main

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/twinbench/twinbench/internal/testenv"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"twinbench": main}) }

var havePoCL = sync.OnceValue(func() bool {
	out, _ := exec.Command("twinbench", "devices", "--json").Output()
	return bytes.Contains(out, []byte("Portable Computing Language"))
})

func needPoCL(t *testing.T) {
	if !havePoCL() {
		testenv.Missing(t, "PoCL")
	}
}

// poclOnly makes twinbench see PoCL's two devices and nothing else, on any machine.
var poclOnly = []string{"POCL_DEVICES=pthread basic", "OCL_ICD_VENDORS=pocl.icd", "CUDA_VISIBLE_DEVICES="}

// status runs twinbench and checks its exit status: status 2 run nothing.
func status(ts *testscript.TestScript, _ bool, args []string) {
	got := 0
	err := ts.Exec("twinbench", args[1:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
}

// refused checks that twinbench exits 2 with one line that matches a pattern: refused 'pattern' run nothing.
func refused(ts *testscript.TestScript, _ bool, args []string) {
	status(ts, false, append([]string{"2"}, args[1:]...))
	stderr := ts.ReadFile("stderr")
	if !regexp.MustCompile(`^twinbench: .*` + args[0] + `.*\n$`).MatchString(stderr) {
		ts.Fatalf("want one line that matches %q, got %q", args[0], stderr)
	}
}

func TestScripts(t *testing.T) {
	needPoCL(t)
	root, _ := filepath.Abs("../..")
	cache, _ := os.UserCacheDir()
	testscript.Run(t, testscript.Params{
		Dir:  "testdata",
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": status, "refused": refused},
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, poclOnly...)
			env.Setenv("POCL_CACHE_DIR", filepath.Join(cache, "pocl", "kcache"))
			env.Setenv("ROOT", root)
			env.Setenv("PYTHON", testenv.Python(t))
			return nil
		},
	})
}
