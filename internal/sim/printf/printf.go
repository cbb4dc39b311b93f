// Package printf formats text as C's printf does.
package printf

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// Args gives a call's arguments in turn.
type Args interface {
	// Number returns the next one, which has 4 or 8 bytes.
	Number(size uint64) uint64

	// Text returns the string at an address, up to a length.
	Text(address uint64, most int) string
}

var conversion = regexp.MustCompile(`%([-+ #0]*)(\*|\d*)(?:(\.)(\*|\d*))?(hh|h|ll|l|z|j|t|L|)([diuoxXcspfFeEgGaA%])`)

// widest bounds a width and a precision.
const widest = 1 << 12

// spec is one conversion.
type spec struct {
	flags, length    string
	width, precision int // the latter is negative if there is none
	verb             byte
}

// Format returns the text and the number of conversions. What is no conversion stays as it is.
func Format(format string, args Args) (text string, count int) {
	text = conversion.ReplaceAllStringFunc(format, func(found string) string {
		parts := conversion.FindStringSubmatch(found)
		s := spec{flags: parts[1], length: parts[5], precision: -1, verb: parts[6][0]}
		if s.verb == '%' {
			return "%"
		}
		s.width = amount(parts[2], args)
		if s.width < 0 {
			s.flags, s.width = s.flags+"-", -s.width
		}
		if parts[3] != "" {
			s.precision = amount(parts[4], args)
		}
		count++
		return s.convert(args)
	})
	return text, count
}

func amount(text string, args Args) int {
	if text == "*" {
		return min(max(int(int32(args.Number(4))), -widest), widest)
	}
	n, _ := strconv.Atoi(text) // none is 0, and too many digits are the largest number
	return min(n, widest)
}

func (s spec) has(flag string) bool { return strings.Contains(s.flags, flag) }

func (s spec) convert(args Args) string {
	switch s.verb {
	case 'c':
		return s.pad("", string([]byte{byte(args.Number(4))}), false)
	case 's':
		address, most := args.Number(8), math.MaxInt
		if s.precision >= 0 {
			most = s.precision
		}
		if address == 0 {
			return s.pad("", "(null)", false)
		}
		return s.pad("", args.Text(address, most), false)
	case 'p':
		if address := args.Number(8); address != 0 {
			return s.pad("0x", strconv.FormatUint(address, 16), true)
		}
		return s.pad("", "(nil)", false)
	case 'd', 'i', 'u', 'o', 'x', 'X':
		return s.inCase(s.integer(args))
	}
	return s.inCase(s.real(math.Float64frombits(args.Number(8))))
}

func (s spec) inCase(text string) string {
	if s.verb < 'a' {
		return strings.ToUpper(text)
	}
	return text
}

func (s spec) pad(prefix, body string, mayBeZeros bool) string {
	room := max(0, s.width-len(prefix)-len(body))
	switch {
	case s.has("-"):
		return prefix + body + strings.Repeat(" ", room)
	case s.has("0") && mayBeZeros:
		return prefix + strings.Repeat("0", room) + body
	}
	return strings.Repeat(" ", room) + prefix + body
}

func (s spec) sign(negative bool) string {
	switch {
	case negative:
		return "-"
	case s.has("+"):
		return "+"
	case s.has(" "):
		return " "
	}
	return ""
}

var spareBits = map[string]uint64{"hh": 56, "h": 48, "": 32}

func (s spec) integer(args Args) string {
	spare, size := spareBits[s.length], uint64(4)
	if spare == 0 {
		size = 8
	}
	shifted := args.Number(size) << spare
	n, base, prefix := shifted>>spare, 10, ""
	switch s.verb {
	case 'd', 'i':
		signed := int64(shifted) >> spare
		n, prefix = uint64(max(signed, -signed)), s.sign(signed < 0)
	case 'o':
		base = 8
	case 'x', 'X':
		base = 16
		if s.has("#") && n != 0 {
			prefix = "0x"
		}
	}
	digits := strconv.FormatUint(n, base)
	if n == 0 && s.precision == 0 {
		digits = ""
	}
	digits = strings.Repeat("0", max(0, s.precision-len(digits))) + digits
	if base == 8 && s.has("#") && !strings.HasPrefix(digits, "0") {
		prefix = "0"
	}
	return s.pad(prefix, digits, s.precision < 0)
}

func (s spec) real(x float64) string {
	sign, verb := s.sign(math.Signbit(x)), s.verb|0x20
	x = math.Abs(x)
	switch {
	case math.IsNaN(x):
		return s.pad(sign, "nan", false)
	case math.IsInf(x, 0):
		return s.pad(sign, "inf", false)
	case verb == 'a':
		digits, exponent, _ := strings.Cut(strconv.FormatFloat(x, 'x', s.precision, 64)[2:], "p")
		power, _ := strconv.Atoi(exponent)
		return s.pad(sign+"0x", fmt.Sprintf("%sp%+d", digits, power), true)
	}
	if s.precision < 0 {
		s.precision = 6
	}
	if verb == 'g' {
		s.precision = max(1, s.precision)
	}
	flag := ""
	if s.has("#") {
		flag = "#"
	}
	return s.pad(sign, fmt.Sprintf("%"+flag+".*"+string(verb), s.precision, x), true)
}
