//go:build !linux

package dl

// GuardSignals does nothing here: only Linux's compilers are known to damage Go's signal handlers.
func GuardSignals() (restore func()) { return func() {} }
