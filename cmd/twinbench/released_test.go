package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/twinbench/twinbench/results"
)

// runOneCase runs a workload on PoCL with the settings that the released files have.
func runOneCase(t *testing.T, out string, args ...string) string {
	t.Helper()
	args = append(args, "--local", "64", "--device", "opencl:0", "--samples", "1", "--resume", "--out", out)
	cmd := exec.Command("twinbench", append([]string{"run"}, args...)...)
	cmd.Env = append(os.Environ(), poclOnly...)
	text, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, text)
	}
	return string(text)
}

func rowsOf(t *testing.T, path string) []results.Row {
	t.Helper()
	rows, err := results.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return rows
}

// copyReleased copies a file that the first release wrote, as if it had been measured on the card of here.
func copyReleased(t *testing.T, name string, here results.Row) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("../../results/testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	card := strings.NewReplacer("some-host", here.Host, "some-cpu,", `"`+here.DeviceName+`",`+here.DeviceUUID)
	if json.Valid(data) {
		card = strings.NewReplacer("some-host", here.Host, "some-cpu", here.DeviceName,
			`"device_uuid": "`, `"device_uuid": "`+here.DeviceUUID)
	}
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(card.Replace(string(data))), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestTheFirstReleasesFilesResume(t *testing.T) {
	needPoCL(t)
	probe := filepath.Join(t.TempDir(), "probe.csv")
	runOneCase(t, probe, "triad", "--variant", "naive", "--size", "100")
	for _, name := range []string{"released.csv", "released.json"} {
		path := copyReleased(t, name, rowsOf(t, probe)[0])
		for _, args := range [][]string{{"triad", "--variant", "naive"}, {"../../examples/saxpy/saxpy.yaml"}} {
			said := runOneCase(t, path, append(args, "--size", "100,200")...)
			if !strings.Contains(said, "has 1 of the 2 cases") {
				t.Errorf("%s: %s", name, said)
			}
		}
		rows := rowsOf(t, path)
		if len(rows) != 4 {
			t.Fatalf("%s has %d rows", name, len(rows))
		}
		for i, old := range rows[:2] {
			added := rows[2+i]
			if old.SourceHash != added.SourceHash || old.SettingsHash != added.SettingsHash {
				t.Errorf("%s: the hashes differ between\n%+v and\n%+v", name, old, added)
			}
		}
	}
}
