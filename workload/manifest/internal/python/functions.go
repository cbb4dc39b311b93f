package python

import (
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/twinbench/twinbench/workload/manifest/internal/abort"
)

// function is one that an expression may call, with from least to most arguments.
type function struct {
	least, most int
	call        func(*frame, []Value) Value
}

var builtins = map[string]function{
	"range":    {least: 1, most: 3, call: callRange},
	"min":      {least: 1, most: math.MaxInt, call: extreme("<")},
	"max":      {least: 1, most: math.MaxInt, call: extreme(">")},
	"round":    {least: 1, most: 2, call: callRound},
	"zip":      {least: 1, most: math.MaxInt, call: callZip},
	"pow":      ofTwo(func(f *frame, a, b Value) Value { return f.apply(a, "**", b) }),
	"divmod":   ofTwo(func(f *frame, a, b Value) Value { return Tuple{f.apply(a, "//", b), f.apply(a, "%", b)} }),
	"list":     ofItems(func(_ *frame, items []Value) Value { return List(items) }),
	"tuple":    ofItems(func(_ *frame, items []Value) Value { return Tuple(items) }),
	"set":      ofItems(func(f *frame, items []Value) Value { return f.setOf(items) }),
	"sorted":   ofItems(func(f *frame, items []Value) Value { return f.sorted(items) }),
	"reversed": ofItems(reversed),
	"sum":      ofItems(folded("+", 0)),
	"any":      ofItems(func(_ *frame, items []Value) Value { return slices.ContainsFunc(items, Truth) }),
	"all":      ofItems(func(_ *frame, items []Value) Value { return !slices.ContainsFunc(items, isFalse) }),
	"len":      ofItems(func(_ *frame, items []Value) Value { return int64(len(items)) }),
	"bool":     ofOne(func(v Value) Value { return Truth(v) }),
	"int":      ofOne(callInt),
	"float":    ofOne(callFloat),
	"str":      ofOne(callStr),
	"abs":      ofOne(callAbs),

	"math.floor": ofOne(rounded(math.Floor)),
	"math.ceil":  ofOne(rounded(math.Ceil)),
	"math.trunc": ofOne(truncated),
	"math.prod":  ofItems(folded("*", 1)),
	"math.log":   {least: 1, most: 2, call: callLog},
	"math.pow":   ofTwo(func(_ *frame, a, b Value) Value { return power(needReal(a), needReal(b)) }),
	"math.gcd":   ofTwo(callGCD),
}

var realFunctions = map[string]func(float64) float64{
	"math.sqrt": math.Sqrt, "math.exp": math.Exp, "math.log2": math.Log2, "math.log10": math.Log10,
	"math.sin": math.Sin, "math.cos": math.Cos, "math.tan": math.Tan, "math.tanh": math.Tanh,
	"math.asin": math.Asin, "math.acos": math.Acos, "math.atan": math.Atan, "math.fabs": math.Abs,
}

// lookupFunction also knows math's functions without the module's name.
func lookupFunction(name string) (function, bool) {
	for _, full := range []string{name, "math." + name} {
		if f, ok := builtins[full]; ok {
			return f, true
		}
		if f, ok := realFunctions[full]; ok {
			return ofOne(func(v Value) Value { return finite(full, f(needReal(v))) }), true
		}
	}
	return function{}, false
}

func ofOne(call func(Value) Value) function {
	return function{least: 1, most: 1, call: func(_ *frame, args []Value) Value { return call(args[0]) }}
}

func ofTwo(call func(f *frame, a, b Value) Value) function {
	return function{least: 2, most: 2, call: func(f *frame, args []Value) Value { return call(f, args[0], args[1]) }}
}

func ofItems(call func(*frame, []Value) Value) function {
	return function{least: 1, most: 1, call: func(f *frame, args []Value) Value { return call(f, f.itemsOf(args[0])) }}
}

func isFalse(v Value) bool { return !Truth(v) }

func callRange(f *frame, args []Value) Value {
	if len(args) == 1 {
		return f.numbers(0, needInt(args[0]), 1)
	}
	args = append(args, int64(1)) // the step, unless one is given
	return f.numbers(needInt(args[0]), needInt(args[1]), needInt(args[2]))
}

// extreme returns min or max, which take several values or one collection.
func extreme(better string) func(*frame, []Value) Value {
	return func(f *frame, args []Value) Value {
		if len(args) == 1 {
			args = f.itemsOf(args[0])
		}
		if len(args) == 0 {
			abort.Fail("an empty list has no min or max")
		}
		best := args[0]
		for _, v := range args[1:] {
			if f.holds(v, better, best) {
				best = v
			}
		}
		return best
	}
}

func folded(operator string, start int64) func(*frame, []Value) Value {
	return func(f *frame, items []Value) Value {
		var total Value = start
		for _, item := range items {
			total = f.apply(total, operator, item)
		}
		return total
	}
}

func reversed(_ *frame, items []Value) Value {
	list := List(slices.Clone(items))
	slices.Reverse(list)
	return list
}

func callZip(f *frame, args []Value) Value {
	var columns [][]Value
	shortest := math.MaxInt
	for _, arg := range args {
		items := f.itemsOf(arg)
		columns = append(columns, items)
		shortest = min(shortest, len(items))
	}
	rows := make(List, shortest)
	for i := range rows {
		var row Tuple
		for _, column := range columns {
			row = append(row, column[i])
		}
		rows[i] = row
	}
	return rows
}

// rounded returns a function that makes a float whole, and leaves an int as it is.
func rounded(round func(float64) float64) func(Value) Value {
	return func(v Value) Value {
		if x, ok := v.(float64); ok {
			v = round(x)
		}
		return truncated(v)
	}
}

func callRound(_ *frame, args []Value) Value {
	if len(args) == 1 {
		return rounded(math.RoundToEven)(args[0])
	}
	const mostDigits = 400 // past those of any float
	digits := needInt(args[1])
	x, isReal := args[0].(float64)
	switch {
	case digits < 0:
		abort.Fail("round to a negative number of digits is not supported")
	case !isReal:
		return truncated(args[0])
	}
	return callFloat(strconv.FormatFloat(x, 'f', int(min(digits, mostDigits)), 64))
}

func callInt(v Value) Value {
	text, ok := v.(string)
	if !ok {
		return truncated(v)
	}
	n, ok := new(big.Int).SetString(strings.TrimSpace(text), 10)
	if !ok {
		abort.Fail("%q is not an int", text)
	}
	return normal(n)
}

func callFloat(v Value) Value {
	text, ok := v.(string)
	if !ok {
		return needReal(v)
	}
	x, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil {
		abort.Fail("%q is not a float", text)
	}
	return x
}

func callStr(v Value) Value {
	if _, ok := Items(v); ok {
		abort.Fail("str of %s is not supported", kindOf(v))
	}
	return Text(v)
}

func callAbs(v Value) Value {
	if math.Signbit(needReal(v)) {
		return signed("-", v)
	}
	return counted(v)
}

func callLog(f *frame, args []Value) Value {
	log := func(v Value) float64 { return finite("math.log", math.Log(needReal(v))) }
	if len(args) == 1 {
		return log(args[0])
	}
	return f.apply(log(args[0]), "/", log(args[1]))
}

func callGCD(_ *frame, a, b Value) Value {
	return normal(new(big.Int).GCD(nil, nil, big.NewInt(needInt(a)), big.NewInt(needInt(b))))
}
