package textfile

import "testing"

func TestOnlyAMarkDecidesTheEncoding(t *testing.T) {
	for _, c := range []struct{ data, want string }{
		{data: "", want: ""},
		{data: "µ caf\xe9\r\nb\r", want: "µ caf\xe9\nb\n"},
		{data: "\ufeffcaf\xe9", want: "caf\xe9"},
		{data: "\xff\xfe\xb5\x00\r\x00\n\x00", want: "µ\n"},
		{data: "\xfe\xff\x00\xb5", want: "µ"},
		{data: "a\x00b\x00", want: "a\x00b\x00"},
	} {
		if got := Decode([]byte(c.data)); got != c.want {
			t.Errorf("%q gave %q, want %q", c.data, got, c.want)
		}
	}
}
