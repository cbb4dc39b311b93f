package cuda

import (
	"testing"

	"github.com/twinbench/twinbench/backend/backendtest"
	"github.com/twinbench/twinbench/internal/testenv/standin"
)

func TestOnAStandInDriver(t *testing.T) {
	standin.Run(t, func(driver standin.Driver) {
		backendtest.Run(t, New(), 0)
	})
}
