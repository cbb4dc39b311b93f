package cuda

import (
	"slices"

	"github.com/twinbench/twinbench/backend"
	"github.com/twinbench/twinbench/internal/driver/nvrtc"
)

// CompileDebug implements [backend.DebugBackend].
func (cudaBackend) CompileDebug(source backend.Source) ([]byte, error) {
	compiler, target, err := nvrtc.Choose(offlineArch, offlineDriver)
	if err != nil {
		return nil, err
	}
	source.Options = append(slices.Clip(source.Options), "--device-debug")
	built, err := toolchain{compiler: compiler, target: target}.compile(source)
	return built.CUBIN, err
}
