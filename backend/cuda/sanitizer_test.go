package cuda

import (
	"reflect"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/twinbench/twinbench/backend"
)

func TestSanitizerTranscripts(t *testing.T) {
	invalid := func(hazard backend.Hazard, what, place string, address uint64) backend.Access {
		return backend.Access{Hazard: hazard, What: "an invalid " + what, Places: []string{place}, Address: address}
	}
	const read, write = backend.InvalidRead, backend.InvalidWrite
	const atomic, header = "atomic of 4 bytes of global memory", "device_atomic_functions.hpp:107"
	wants := map[string][]backend.Access{
		"clean":      nil,
		"write-past": {invalid(write, "write of 4 bytes of global memory", "bad.cu:4", 0x7f8560801300)},
		"read-past": {
			invalid(read, "read of 4 bytes of global memory", "bad.cu:5", 0x7fc77c800100),
			invalid(read, "read of 4 bytes of global memory", "bad.cu:5", 0x7fc77c800104),
		},
		"shared-past":           {invalid(write, "write of 4 bytes of shared memory", "bad.cu:19", 0)},
		"atomic-past":           {invalid(write, atomic, header, 0x7f651a801300)},
		"atomic-past-backtrace": {invalid(write, atomic, header, 0x7f4706801300)},
		"race": {
			{Hazard: backend.DataRace, What: "a race in shared memory", Places: []string{"bad.cu:9", "bad.cu:10"}},
		},
	}
	archive, err := txtar.ParseFile("testdata/sanitizer.txtar")
	ok(t, err)
	if len(archive.Files) != len(wants) {
		t.Fatalf("there are %d transcripts, not %d", len(archive.Files), len(wants))
	}
	for _, checker := range (cudaBackend{}).Checkers() {
		for _, file := range archive.Files {
			got := checker.Parse(strings.Split(string(file.Data), "\n"))
			if !reflect.DeepEqual(got, wants[file.Name]) {
				t.Errorf("%s: got %+v, want %+v", file.Name, got, wants[file.Name])
			}
		}
	}
}
