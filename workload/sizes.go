package workload

import (
	"cmp"
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"slices"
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
		axes, err := parseAxes(item)
		if err != nil {
			return nil, fmt.Errorf("%q: %w", strings.TrimSpace(item), err)
		}
		items = append(items, axes)
		total.Add(total, countCrossed(axes))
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

func countCrossed(axes []axis) *big.Int {
	count := big.NewInt(1)
	for _, a := range axes {
		count.Mul(count, big.NewInt(a.count()))
	}
	return count
}

// cross yields each size that starts with prefix and goes on with a value of each axis.
func cross(axes []axis, prefix backend.Dims, yield func(backend.Dims)) {
	if len(axes) == 0 {
		yield(prefix)
		return
	}
	for i := range axes[0].count() {
		cross(axes[1:], append(slices.Clip(prefix), axes[0].at(i)), yield)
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

var timesSigns = strings.NewReplacer("X", "x", "×", "x")

func parseAxes(size string) ([]axis, error) {
	var axes []axis
	for text := range strings.SplitSeq(timesSigns.Replace(size), "x") {
		a, err := parseAxis(text)
		if err != nil {
			return nil, err
		}
		axes = append(axes, a)
	}
	return axes, nil
}

// parseAxis reads A, A..B or A..B:STEP.
func parseAxis(text string) (axis, error) {
	first, rest, isRange := strings.Cut(text, "..")
	from, err := parseValue(first)
	if err != nil {
		return axis{}, err
	}
	if !isRange {
		return axis{from: from, to: from}, nil
	}
	last, stepText, hasStep := strings.Cut(rest, ":")
	to, err := parseValue(last)
	if err != nil {
		return axis{}, err
	}
	if to < from {
		return axis{}, fmt.Errorf("the range runs backwards, from %d to %d", from, to)
	}
	if !hasStep {
		return axis{from: from, to: to}, nil
	}
	step, err := parseValue(stepText)
	return axis{from: from, to: to, step: step}, err
}

var valueSyntax = regexp.MustCompile(`^(\d[\d_]{0,40}(?:\.\d{1,20})?)(?:\^(\d+)|[eE]\+?(\d+)|([kKmMgG]))?$`)

// maxExponent keeps the arithmetic quick. With a larger one a value is past maxValue.
const maxExponent = 200

func parseValue(text string) (int64, error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return 0, errors.New("a number is missing")
	}
	m := valueSyntax.FindStringSubmatch(text)
	if m == nil {
		return 0, fmt.Errorf("%s is not a positive whole number such as 1000, 64K, 16M or 2^20", text)
	}
	number, raisedTo, tens, unit := m[1], m[2], m[3], m[4]
	notWhole := fmt.Errorf("%s is not a whole number", text)
	tooLarge := fmt.Errorf("%s is too large; the limit is 2^62", text)

	// A dot that could as well group thousands is never guessed at.
	digits, fraction, _ := strings.Cut(strings.ReplaceAll(number, "_", ""), ".")
	if fraction != "" && tens == "" && unit == "" {
		return 0, notWhole
	}
	exponent, err := strconv.Atoi(cmp.Or(raisedTo, tens, "0"))
	if err != nil || exponent > maxExponent {
		return 0, tooLarge
	}
	value, _ := new(big.Int).SetString(digits+fraction, 10)
	switch {
	case raisedTo != "":
		value.Exp(value, big.NewInt(int64(exponent)), nil)
	case tens != "":
		value.Mul(value, power(10, exponent))
	case unit != "":
		value.Mul(value, power(1024, 1+strings.Index("KMG", strings.ToUpper(unit))))
	}
	value, remainder := value.QuoRem(value, power(10, len(fraction)), new(big.Int))
	switch {
	case remainder.Sign() != 0:
		return 0, notWhole
	case value.Sign() == 0:
		return 0, errors.New("a size or step must be at least 1, not 0")
	case value.Cmp(big.NewInt(maxValue)) > 0:
		return 0, tooLarge
	}
	return value.Int64(), nil
}

func power(base int64, exponent int) *big.Int {
	return new(big.Int).Exp(big.NewInt(base), big.NewInt(int64(exponent)), nil)
}
