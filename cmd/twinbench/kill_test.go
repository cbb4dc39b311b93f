//go:build linux

package main

import (
	"bufio"
	"bytes"
	"errors"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/twinbench/twinbench/results"
)

// start starts twinbench and waits until it has finished a case.
func start(t *testing.T, args ...string) (cmd *exec.Cmd, stdout *bytes.Buffer, workers []string) {
	t.Helper()
	needPoCL(t)
	stdout = new(bytes.Buffer)
	cmd = exec.Command("twinbench", args...)
	cmd.Env = append(os.Environ(), poclOnly...)
	cmd.Stdout = stdout
	stderr, _ := cmd.StderrPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	for lines := bufio.NewScanner(stderr); lines.Scan() && !strings.HasPrefix(lines.Text(), "["); {
	}
	lists, _ := filepath.Glob("/proc/" + strconv.Itoa(cmd.Process.Pid) + "/task/*/children")
	for _, list := range lists {
		pids, _ := os.ReadFile(list)
		workers = append(workers, strings.Fields(string(pids))...)
	}
	return cmd, stdout, workers
}

func expectGone(t *testing.T, workers []string) {
	t.Helper()
	if len(workers) != 1 {
		t.Fatalf("there were %d workers", len(workers))
	}
	for range 1000 {
		stat, err := os.ReadFile("/proc/" + workers[0] + "/stat")
		if err != nil || bytes.Contains(stat, []byte(") Z ")) {
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
	t.Error("the worker outlived its parent")
}

// endless writes a manifest whose second case never ends.
func endless(t *testing.T) string {
	folder := t.TempDir()
	for name, text := range map[string]string{
		"k.cl": "kernel void k(int n, global volatile int *y) { do *y = 1; while (n > 1); }",
		"m.yaml": "{opencl: k.cl, sizes: {n: [1, 2]}, global: 1, local: 1, " +
			"args: [{name: n, type: int}, {name: y, type: int, count: 1, expect: 1}]}",
	} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return filepath.Join(folder, "m.yaml")
}

func expectBusy(t *testing.T, args ...string) {
	t.Helper()
	text, err := exec.Command("twinbench", args...).CombinedOutput()
	if err == nil || !bytes.Contains(text, []byte("being written by another run")) {
		t.Errorf("%v said %s", args, text)
	}
}

func TestEveryWriterHonoursTheLock(t *testing.T) {
	const rows = "../../examples/results/h100.csv"
	folder := t.TempDir()
	for _, name := range []string{"live.csv", "live.json"} {
		live := filepath.Join(folder, name)
		store, err := results.OpenStore(live, results.CreateNew)
		if err != nil {
			t.Fatal(err)
		}
		expectBusy(t, "merge", rows, "--out", live, "--force")
		expectBusy(t, "init", "../../examples/saxpy/saxpy.cl", "--out", live, "--force")
		expectBusy(t, "run", "triad", "--shard", "99/100", "--out", live, "--force")
		if name == "live.csv" {
			expectBusy(t, "report", rows, "--out", live)
		} else {
			expectBusy(t, "tune", "triad", "--size", "100", "--t4", live)
		}
		if err := store.Close(); err != nil {
			t.Fatal(err)
		}
	}
	if left, _ := os.ReadDir(folder); len(left) > 0 {
		t.Errorf("they left %v", left)
	}
}

func TestInterruptAndKillEndAnEndlessKernel(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL} {
		out := filepath.Join(t.TempDir(), "r.csv")
		cmd, stdout, workers := start(t, "run", endless(t), "--samples", "1", "--timeout", "1h", "--out", out)
		time.Sleep(200 * time.Millisecond)
		expectBusy(t, "run", "triad", "--resume", "--out", out)
		expectBusy(t, "merge", out, "--out", out, "--force")
		_ = cmd.Process.Signal(signal)
		_ = cmd.Wait()
		expectGone(t, workers)
		summedUp := cmd.ProcessState.ExitCode() == exitInterrupted && strings.Contains(stdout.String(), "1 row: 1 ok")
		if signal == syscall.SIGINT && !summedUp {
			t.Errorf("after an interrupt: %s\n%s", cmd.ProcessState, stdout)
		}
	}
}

func sweepTo(out string) []string {
	return []string{
		"run", "triad", "--variant", "naive", "--local", "64", "--size", "1..600:1",
		"--device", "opencl:0,opencl:1", "--samples", "6", "--resume", "--out", out,
	}
}

func expectWhole(t *testing.T, out string) {
	t.Helper()
	finish := exec.Command("twinbench", sweepTo(out)...)
	finish.Env = append(os.Environ(), poclOnly...)
	if text, err := finish.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, text)
	}
	rows, err := results.ReadFile(out)
	distinct := map[results.Identity]bool{}
	for _, r := range rows {
		distinct[r.Identity()] = true
	}
	if err != nil || len(rows) != 1200 || len(distinct) != 1200 {
		t.Errorf("%d rows, %d of them distinct (%v)", len(rows), len(distinct), err)
	}
}

func TestTwentyKillsLoseNoRow(t *testing.T) {
	out := filepath.Join(t.TempDir(), "r.csv")
	random := rand.New(rand.NewPCG(1, 1))
	var kept []byte
	for kill := range 20 {
		cmd, _, _ := start(t, sweepTo(out)...)
		time.Sleep(time.Duration(random.Int64N(int64(30 * time.Millisecond))))
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		now, _ := os.ReadFile(out)
		_, err := results.Read(bytes.NewReader(now))
		readable := err == nil || errors.Is(err, results.ErrTorn)
		if !readable || !bytes.HasPrefix(now, kept) {
			t.Fatalf("kill %d lost rows (%v)", kill, err)
		}
		if kill%4 == 0 { // as if the machine had stopped in the middle of a write
			now = now[:len(now)-100]
			_ = os.WriteFile(out, now, 0o644)
		}
		kept = now[:bytes.LastIndexByte(now, '\n')+1]
	}
	expectWhole(t, out)
}

func TestAFullDiskKeepsTheFinishedRows(t *testing.T) {
	needPoCL(t)
	out := filepath.Join(t.TempDir(), "r.csv")
	cmd := exec.Command("twinbench", sweepTo(out)...)
	var stderr bytes.Buffer
	cmd.Env = append(os.Environ(), poclOnly...)
	cmd.Stderr = &stderr
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	for info, err := os.Stat(out); err != nil || info.Size() == 0; info, err = os.Stat(out) {
		time.Sleep(time.Millisecond)
	}
	limit := unix.Rlimit{Cur: 200_000, Max: 200_000}
	if err := unix.Prlimit(cmd.Process.Pid, unix.RLIMIT_FSIZE, &limit, nil); err != nil {
		t.Fatal(err)
	}
	_ = cmd.Wait()
	rows, err := results.ReadFile(out)
	saidWhy := cmd.ProcessState.ExitCode() == exitUsage && strings.Contains(stderr.String(), "file too large")
	if !saidWhy || err != nil || len(rows) < 100 {
		t.Errorf("%s left %d rows (%v)", cmd.ProcessState, len(rows), err)
	}
	expectWhole(t, out)
}
