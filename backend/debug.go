package backend

// A DebugBackend is a [Backend] whose compiler can describe the types of a source, without a device.
type DebugBackend interface {
	// CompileDebug compiles a source as [OfflineBackend] does, and returns an ELF image with DWARF in it.
	CompileDebug(source Source) ([]byte, error)
}
