package opencl

import "testing"

func TestRelocate(t *testing.T) {
	const text = "#define T 1\n#line 1 \"a.cl\"\none\n#line 7 \"b b.h\"\nseven\neight\n"
	got := relocate("<kernel>:1:9: x\n<kernel>:3:1: y\n<kernel>:6:2: z", text)
	if got != "<kernel>:1:9: x\na.cl:1:1: y\nb b.h:8:2: z" {
		t.Errorf("got %q", got)
	}
}
