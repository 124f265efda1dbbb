package decimal

import (
	"math/big"
	"strconv"

	"github.com/skilleffect/skilleffect/internal/vm"
	"github.com/skilleffect/skilleffect/internal/vm/pyfmt"
)

func (number) Type() *vm.Type { return decimalType }

func (d number) Truth(*vm.Thread) bool { return d.digits.Sign() != 0 }

func (d number) Str(*vm.Thread) string {
	whole, rest := d.parts()
	if d.negative {
		return "-" + whole + rest
	}
	return whole + rest
}

func (d number) Repr(t *vm.Thread) string { return "Decimal('" + d.Str(t) + "')" }

func (d number) Format(t *vm.Thread, text string) string {
	spec, err := pyfmt.ParseSpec(text, "Decimal")
	if err != nil || spec.Alternate || spec.NoNegativeZero || spec.Grouping == '_' || spec.Zero && spec.Align != 0 || max(spec.Width, spec.Precision) > maxDigits ||
		spec.Type != 'f' && spec.Type != '%' && (spec.Type != 0 || spec.Precision >= 0) {
		t.Abstain("formatting a Decimal as %q is not supported", text)
	}
	if spec.Type == 0 {
		whole, rest := d.parts()
		return spec.Layout(d.negative, whole, rest)
	}
	suffix := ""
	if spec.Type == '%' {
		d.exponent, suffix = d.exponent+2, "%"
	}
	if spec.Precision >= 0 {
		d = d.rescaled(-spec.Precision, contextOf(t).rounding)
	}
	whole, fraction := d.plain()
	return spec.Layout(d.negative, whole, fraction+suffix)
}

func (d number) whole(rounding string) vm.Value { return vm.NewBigInt(d.rescaled(0, rounding).at(0)) }

func (d number) Int(*vm.Thread) vm.Value { return d.whole("ROUND_DOWN") }

func (d number) Float(t *vm.Thread) float64 {
	f, _ := strconv.ParseFloat(d.Str(t), 64) // out of range is infinite, as in CPython
	return f
}

func (d number) Round(t *vm.Thread, digits vm.Value) vm.Value {
	if digits == vm.None {
		return d.whole("ROUND_HALF_EVEN")
	}
	places, ok := digits.(vm.Int)
	if !ok || places > maxDigits || places < -maxDigits {
		t.Abstain("rounding a Decimal to these digits is not supported")
	}
	return d.quantized(t, -int(places), contextOf(t).rounding)
}

func (d number) quantized(t *vm.Thread, exponent int, rounding string) number {
	if d = d.rescaled(exponent, rounding); length(d.digits) > contextOf(t).precision {
		signal(t, invalidOperation, invalidOperation)
	}
	return d
}

// operand converts what arithmetic takes: a Decimal or an int.
func operand(t *vm.Thread, v vm.Value) (number, bool) {
	switch v := v.(type) {
	case number:
		return v, true
	case vm.Int, vm.Bool, *vm.BigInt:
		return signed(vm.ToBig(v), 0).checked(t), true
	}
	return number{}, false
}

func (d number) Binary(t *vm.Thread, op vm.Op, other vm.Value, reflected bool) vm.Value {
	b, ok := operand(t, other)
	if _, float := other.(vm.Float); float && op <= vm.TrueDiv {
		t.RaiseInexact(vm.TypeError, "unsupported operand type(s) for %s: 'decimal.Decimal' and 'float'", op)
	} else if !ok {
		t.Abstain("%s between a Decimal and a %s is not supported", op, other.Type().Name)
	}
	a, c := d, contextOf(t)
	if reflected {
		a, b = b, a
	}
	switch op {
	case vm.Sub:
		b.negative = !b.negative
		fallthrough
	case vm.Add:
		return c.add(t, a, b)
	case vm.Mul:
		return c.fitted(t, number{a.negative != b.negative, new(big.Int).Mul(a.digits, b.digits), a.exponent + b.exponent})
	case vm.TrueDiv:
		return c.divide(t, a, b)
	}
	return nil
}

func (d number) Unary(t *vm.Thread, op vm.Op) vm.Value {
	if op == vm.Invert {
		return nil
	}
	if op == vm.Neg || op == vm.Abs && d.negative {
		d.negative = !d.negative
	}
	// These are sums with zero, which decides the sign of a zero.
	return contextOf(t).add(t, number{digits: new(big.Int), exponent: d.exponent}, d)
}

func (d number) Compare(t *vm.Thread, op vm.Op, other vm.Value) vm.Value {
	b, ok := operand(t, other)
	if f, float := other.(vm.Float); float {
		b = fromFloat(t, float64(f))
	} else if !ok && vm.IsCore(other) {
		return nil
	} else if !ok {
		t.Abstain("comparing a Decimal with a %s is not supported", other.Type().Name)
	}
	low := min(d.exponent, b.exponent)
	return vm.Bool(op.Holds(d.at(low).Cmp(b.at(low))))
}

// Hash is that of an int or a float that is equal.
func (d number) Hash(t *vm.Thread) uint64 {
	exact := d.exact()
	if exact.IsInt() {
		return vm.Hash(t, vm.NewBigInt(exact.Num()))
	}
	f, _ := exact.Float64()
	return vm.Hash(t, vm.Float(f))
}

// SortKey implements vm.SortKeyer. Numbers of up to 15 digits are as distinct, and in the same order, as floats.
func (d number) SortKey() (int, vm.Value) {
	if length(d.digits) > 15 || d.exponent > 200 || d.exponent < -200 {
		return 0, nil
	}
	return 4, vm.Float(d.Float(nil))
}

// Weight implements vm.Packable.
func (d number) Weight() int { return 96 + d.digits.BitLen()/8 }

// Pack implements vm.Packable.
func (d number) Pack(p *vm.Packer) vm.Loader {
	p.Value(vm.Bool(d.negative))
	p.Text(string(d.digits.Bytes()))
	p.Int(int64(d.exponent))
	return loader{}
}

type loader struct{}

func (loader) Load(_ *vm.Thread, u *vm.Unpacker) vm.Value {
	return number{u.Value() == vm.True, new(big.Int).SetBytes(u.Bytes()), int(u.Int())}
}
