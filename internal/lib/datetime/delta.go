package datetime

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"strings"

	"github.com/skilleffect/skilleffect/internal/lib/pystr"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// delta is a timedelta, in microseconds.
type delta int64

const (
	second delta = 1_000_000
	minute       = 60 * second
	hour         = 60 * minute
	day          = 24 * hour
)

// deltaOf converts an int. The limit, about 146,000 years, keeps the sum of two in range.
func deltaOf(t *vm.Thread, microseconds vm.Value) delta {
	n, ok := microseconds.(vm.Int)
	if !ok || n >= 1<<62 || n <= -1<<62 {
		t.Abstain("a timedelta this long is not supported")
	}
	return delta(n)
}

// newDelta adds whole microseconds exactly, and rounds what is left of floats once.
func newDelta(t *vm.Thread, a vm.Args) vm.Value {
	units := [...]delta{day, second, 1, 1000, minute, hour, 7 * day}
	var total vm.Value = vm.Int(0)
	leftover := 0.0
	for _, i := range []int{2, 3, 1, 4, 5, 0, 6} {
		count := vm.Plain(a.Or(i, vm.Int(0)))
		if f, ok := count.(vm.Float); ok {
			whole, fraction := math.Modf(float64(f))
			count = vm.FloatToInt(t, whole)
			whole, fraction = math.Modf(float64(fraction * float64(units[i])))
			total, leftover = vm.Binary(t, vm.Add, total, vm.Int(whole)), leftover+fraction
		} else if !count.Type().Is(vm.IntType) {
			a.Unsupported(t, i)
		}
		total = vm.Binary(t, vm.Add, total, vm.Binary(t, vm.Mul, count, vm.Int(units[i])))
	}
	d, rounded := deltaOf(t, total), math.Round(leftover)
	if math.Abs(rounded-leftover) == 0.5 && (d+delta(rounded))%2 != 0 {
		rounded = math.Trunc(leftover)
	}
	return d + delta(rounded)
}

// parts are the days, and the rest, which is never negative.
func (d delta) parts() (days, rest delta) {
	rest = (d%day + day) % day
	return (d - rest) / day, rest
}

func (d delta) seconds(t *vm.Thread) vm.Value {
	return vm.Binary(t, vm.TrueDiv, vm.Int(d), vm.Int(second))
}

func (delta) Type() *vm.Type             { return DeltaType }
func (d delta) Truth(*vm.Thread) bool    { return d != 0 }
func (d delta) Hash(t *vm.Thread) uint64 { return vm.Hash(t, vm.Int(d)) }

func (d delta) Str(*vm.Thread) string {
	days, rest := d.parts()
	text := fmt.Sprintf("%d:%02d:%02d", rest/hour, rest/minute%60, rest/second%60)
	if rest%second != 0 {
		text += fmt.Sprintf(".%06d", rest%second)
	}
	switch days {
	case 0:
		return text
	case 1, -1:
		return fmt.Sprintf("%d day, %s", days, text)
	}
	return fmt.Sprintf("%d days, %s", days, text)
}

func (d delta) Repr(*vm.Thread) string {
	days, rest := d.parts()
	var fields []string
	for i, n := range []delta{days, rest / second, rest % second} {
		if n != 0 {
			fields = append(fields, fmt.Sprintf("%s=%d", []string{"days", "seconds", "microseconds"}[i], n))
		}
	}
	return "datetime.timedelta(" + cmp.Or(strings.Join(fields, ", "), "0") + ")"
}

func (d delta) Compare(t *vm.Thread, op vm.Op, other vm.Value) vm.Value {
	if e, ok := other.(delta); ok {
		return vm.Bool(op.Holds(cmp.Compare(d, e)))
	}
	return unrelated(t, d, op, other)
}

func (d delta) Unary(_ *vm.Thread, op vm.Op) vm.Value {
	switch op {
	case vm.Neg:
		return -d
	case vm.Abs:
		return max(d, -d)
	}
	return nil
}

func (d delta) Binary(t *vm.Thread, op vm.Op, other vm.Value, reflected bool) vm.Value {
	if reflected && op != vm.Mul {
		return nil
	}
	var factor *big.Rat
	switch other := other.(type) {
	case delta:
		switch op {
		case vm.Add, vm.Sub, vm.Mod:
			return deltaOf(t, vm.Binary(t, op, vm.Int(d), vm.Int(other)))
		case vm.TrueDiv, vm.FloorDiv:
			return vm.Binary(t, op, vm.Int(d), vm.Int(other))
		}
	case vm.Int:
		if factor = big.NewRat(int64(other), 1); op == vm.FloorDiv {
			return deltaOf(t, vm.Binary(t, op, vm.Int(d), other))
		}
	case vm.Float:
		factor = new(big.Rat).SetFloat64(float64(other))
	}
	if factor == nil || op != vm.Mul && (op != vm.TrueDiv || factor.Sign() == 0) {
		return nil
	}
	if op == vm.TrueDiv {
		factor.Inv(factor)
	}
	factor.Mul(factor, big.NewRat(int64(d), 1))
	return deltaOf(t, vm.NewBigInt(pystr.DivideToEven(factor.Num(), factor.Denom())))
}

// zone is a timezone: a fixed offset from UTC in whole minutes.
type zone delta

func newZone(t *vm.Thread, offset delta) zone {
	if offset%minute != 0 || max(offset, -offset) >= day {
		t.Abstain("the offset %s from UTC is not supported", offset.Str(t))
	}
	return zone(offset)
}

// offset is "+HH", the separator and "MM".
func (z zone) offset(separator string) string {
	sign, size := "+", delta(z)
	if size < 0 {
		sign, size = "-", -size
	}
	return fmt.Sprintf("%s%02d%s%02d", sign, size/hour, separator, size/minute%60)
}

func (zone) Type() *vm.Type { return zoneType }

func (z zone) Str(*vm.Thread) string {
	if z == 0 {
		return "UTC"
	}
	return "UTC" + z.offset(":")
}

func (z zone) Repr(t *vm.Thread) string {
	if z == 0 {
		return "datetime.timezone.utc"
	}
	return "datetime.timezone(" + delta(z).Repr(t) + ")"
}
