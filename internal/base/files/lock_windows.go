package files

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
)

// tryLock fails only where another writer is at work. Windows' locks also stop readers,
// so it locks a stand-in in the temporary folder, named after the file.
func tryLock(path string) (unlock func(), ok bool) {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	name := fmt.Sprintf("twinbench-%x.lock", sha256.Sum224([]byte(strings.ToLower(path))))
	lock := flock.New(filepath.Join(os.TempDir(), name))
	locked, err := lock.TryLock()
	unlock = func() {
		_ = lock.Unlock()          // the process's end would do it too
		_ = os.Remove(lock.Path()) // which fails, rightly, if the next writer has it open
	}
	return unlock, locked || err != nil
}
