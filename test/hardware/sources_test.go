package hardware

import "testing"

func TestSources(t *testing.T) { testArchive(t, "sources") }
