package workload

import (
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"strconv"
	"strings"

	"github.com/twinbench/twinbench/backend"
)

// MaxCases is the most sizes that a list may spell, and the most cases in one sweep.
const MaxCases = 1_000_000

// maxValue leaves room to round any size up without overflow.
const maxValue = 1 << 62

// ParseSizes reads a list of sizes, as --size and --local take it, and drops repeats.
//
// Sizes are separated by commas, and their axes by x. An axis is a value or a
// range. A value is 1000, 1e6, 2^20, or a number with K, M or G (powers of
// 1024). A..B doubles from A up to B, and A..B:STEP adds. Ranges on several
// axes are crossed.
func ParseSizes(list string) ([]backend.Dims, error) {
	var items [][]axis
	total := new(big.Int)
	for item := range strings.SplitSeq(list, ",") {
		var axes []axis
		count := big.NewInt(1)
		for text := range strings.SplitSeq(strings.NewReplacer("X", "x", "×", "x").Replace(item), "x") {
			a, err := parseAxis(text)
			if err != nil {
				return nil, fmt.Errorf("%q: %w", strings.TrimSpace(item), err)
			}
			axes = append(axes, a)
			count.Mul(count, big.NewInt(a.count()))
		}
		items = append(items, axes)
		total.Add(total, count)
	}
	if total.Cmp(big.NewInt(MaxCases)) > 0 {
		return nil, fmt.Errorf("%q spells %s sizes, over the limit of %d", list, total, MaxCases)
	}
	var sizes []backend.Dims
	seen := map[string]bool{}
	for _, axes := range items {
		cross(axes, nil, func(size backend.Dims) {
			if key := size.String(); !seen[key] {
				seen[key] = true
				sizes = append(sizes, size)
			}
		})
	}
	return sizes, nil
}

func cross(axes []axis, prefix backend.Dims, yield func(backend.Dims)) {
	if len(axes) == 0 {
		yield(prefix)
		return
	}
	for i := range axes[0].count() {
		cross(axes[1:], append(prefix[:len(prefix):len(prefix)], axes[0].at(i)), yield)
	}
}

// axis is a range of values. A step of 0 doubles.
type axis struct{ from, to, step int64 }

func (a axis) count() int64 {
	if a.step > 0 {
		return (a.to-a.from)/a.step + 1
	}
	return int64(big.NewInt(a.to / a.from).BitLen())
}

func (a axis) at(i int64) int64 {
	if a.step > 0 {
		return a.from + i*a.step
	}
	return a.from << i
}

func parseAxis(text string) (a axis, err error) {
	from, rest, isRange := strings.Cut(text, "..")
	if a.from, err = parseValue(from); err != nil || !isRange {
		return axis{from: a.from, to: a.from}, err
	}
	to, step, hasStep := strings.Cut(rest, ":")
	if a.to, err = parseValue(to); err != nil {
		return a, err
	}
	if a.to < a.from {
		return a, fmt.Errorf("the range runs backwards, from %d to %d", a.from, a.to)
	}
	if hasStep {
		a.step, err = parseValue(step)
	}
	return a, err
}

var valueSyntax = regexp.MustCompile(`^(\d[\d_]{0,40}(?:\.\d{1,20})?)(?:\^(\d+)|[eE]\+?(\d+)|([kKmMgG]))?$`)

func parseValue(text string) (int64, error) {
	text = strings.TrimSpace(text)
	m := valueSyntax.FindStringSubmatch(text)
	if text == "" {
		return 0, errors.New("a number is missing")
	} else if m == nil {
		return 0, fmt.Errorf("%s is not a positive whole number such as 1000, 64K, 16M or 2^20", text)
	}
	tooLarge := fmt.Errorf("%s is too large; the limit is 2^62", text)
	digits, fraction, _ := strings.Cut(strings.ReplaceAll(m[1], "_", ""), ".")
	// A dot that could as well group thousands is never guessed at.
	if fraction != "" && m[3]+m[4] == "" {
		return 0, fmt.Errorf("%s is not a whole number", text)
	}
	power := func(base *big.Int, exponent int) *big.Int {
		return new(big.Int).Exp(base, big.NewInt(int64(exponent)), nil)
	}
	value, _ := new(big.Int).SetString(digits+fraction, 10)
	exponent, err := strconv.Atoi("0" + m[2] + m[3])
	switch {
	case err != nil || exponent > 200:
		return 0, tooLarge
	case m[2] != "":
		value = power(value, exponent)
	case m[3] != "":
		value.Mul(value, power(big.NewInt(10), exponent))
	case m[4] != "":
		value.Mul(value, power(big.NewInt(1024), 1+strings.Index("KMG", strings.ToUpper(m[4]))))
	}
	value, remainder := value.QuoRem(value, power(big.NewInt(10), len(fraction)), new(big.Int))
	switch {
	case remainder.Sign() != 0:
		return 0, fmt.Errorf("%s is not a whole number", text)
	case value.Sign() == 0:
		return 0, errors.New("a size or step must be at least 1, not 0")
	case value.Cmp(big.NewInt(maxValue)) > 0:
		return 0, tooLarge
	}
	return value.Int64(), nil
}
