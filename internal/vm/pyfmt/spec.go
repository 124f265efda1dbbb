package pyfmt

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"unicode/utf8"
)

// ErrUnsupported marks a format whose result is not reproduced. Every other
// error of this package is a ValueError.
var ErrUnsupported = errors.New("this format is not supported")

// MaxDigits is the length past which CPython refuses to write an int in decimal.
const MaxDigits = 4300

// ValueError is CPython's message.
type ValueError string

func (e ValueError) Error() string { return string(e) }

func valueError(format string, args ...any) error { return ValueError(fmt.Sprintf(format, args...)) }

// Spec is a parsed format specification. A part that is absent is zero, or -1 for Precision.
type Spec struct {
	Fill rune
	// Align is one of "<>=^", Sign one of "+- " and Grouping one of ",_".
	Align, Sign, Grouping byte
	// NoNegativeZero is "z", Alternate "#" and Zero a "0" before the width.
	NoNegativeZero, Alternate, Zero bool
	Width, Precision                int
	Type                            rune
}

// ParseSpec reads the format mini-language. Class names the value's class, for messages.
func ParseSpec(text, class string) (Spec, error) {
	s, rest := Spec{Precision: -1}, text
	take := func(set string) byte {
		if rest == "" || strings.IndexByte(set, rest[0]) < 0 {
			return 0
		}
		c := rest[0]
		rest = rest[1:]
		return c
	}
	if fill, size := utf8.DecodeRuneInString(rest); size < len(rest) && strings.IndexByte("<>=^", rest[size]) >= 0 {
		s.Fill, rest = fill, rest[size:]
		if fill == 0 {
			return s, ErrUnsupported
		}
	}
	if strings.ContainsFunc(rest, func(r rune) bool { return r < ' ' || r > '~' }) {
		return s, ErrUnsupported
	}
	s.Align, s.Sign = take("<>=^"), take("+- ")
	s.NoNegativeZero, s.Alternate = take("z") != 0, take("#") != 0
	s.Zero = s.Fill == 0 && take("0") != 0
	s.Width, rest = Number(rest, 0)
	if strings.HasPrefix(rest, ",_") || strings.HasPrefix(rest, "_,") {
		return s, valueError("Cannot specify both ',' and '_'.")
	}
	s.Grouping = take(",_")
	if take(".") != 0 {
		if s.Precision, rest = Number(rest, -1); s.Precision < 0 {
			return s, valueError("Format specifier missing precision")
		}
	}
	switch {
	case s.Width == math.MaxInt32 || s.Precision == math.MaxInt32:
		return s, ErrUnsupported
	case len(rest) > 1:
		return s, valueError("Invalid format specifier '%s' for object of type '%s'", text, class)
	case rest != "":
		s.Type = rune(rest[0])
	}
	return s, nil
}

// Number cuts the digits from the start of text. It saturates at math.MaxInt32.
func Number(text string, absent int) (n int, rest string) {
	i := 0
	for ; i < len(text) && text[i] >= '0' && text[i] <= '9'; i++ {
		n = min(n*10+int(text[i]-'0'), math.MaxInt32)
	}
	if i == 0 {
		return absent, text
	}
	return n, text[i:]
}

// check applies the rules that depend on the presentation type.
func (s Spec) check(presentation rune, allowed, class string) error {
	if presentation == 0 {
		return nil
	}
	shown := string(presentation)
	if presentation == ' ' {
		shown = `\x20`
	}
	groups := strings.ContainsRune("deEfFgG%", presentation) || s.Grouping == '_' && strings.ContainsRune("boxX", presentation)
	if s.Grouping != 0 && !groups {
		return valueError("Cannot specify '%c' with '%s'.", s.Grouping, shown)
	}
	if !strings.ContainsRune(allowed, presentation) {
		return valueError("Unknown format code '%s' for object of type '%s'", shown, class)
	}
	return nil
}

// FloatType reports whether the presentation type turns an int into a float.
func (s Spec) FloatType() bool { return s.Type != 0 && strings.ContainsRune("eEfFgG%", s.Type) }

// Str formats a str.
func (s Spec) Str(text, class string) (string, error) {
	if err := s.check(cmp.Or(s.Type, 's'), "s", class); err != nil {
		return "", err
	}
	switch {
	case s.Sign == ' ':
		return "", valueError("Space not allowed in string format specifier")
	case s.Sign != 0:
		return "", valueError("Sign not allowed in string format specifier")
	case s.NoNegativeZero:
		return "", valueError("Negative zero coercion (z) not allowed in string format specifier")
	case s.Alternate:
		return "", valueError("Alternate form (#) not allowed in string format specifier")
	case s.Align == '=':
		return "", valueError("'=' alignment not allowed in string format specifier")
	}
	count := 0
	for i := range text {
		if count == s.Precision {
			text = text[:i]
			break
		}
		count++
	}
	return s.pad("", text, cmp.Or(s.Align, '<')), nil
}

func (s Spec) fill() rune {
	if s.Zero {
		return '0'
	}
	return cmp.Or(s.Fill, ' ')
}

func (s Spec) pad(prefix, body string, align byte) string {
	gap := s.Width - len(prefix) - utf8.RuneCountInString(body)
	if gap <= 0 {
		return prefix + body
	}
	fill := func(n int) string { return strings.Repeat(string(s.fill()), n) }
	switch align {
	case '<':
		return prefix + body + fill(gap)
	case '^':
		return fill(gap/2) + prefix + body + fill(gap-gap/2)
	case '=':
		return prefix + fill(gap) + body
	}
	return fill(gap) + prefix + body
}

// Layout writes a number that is given as the digits of its whole part and whatever follows them.
func (s Spec) Layout(negative bool, digits, rest string) string {
	return s.number(negative, "", digits, rest, 3)
}

// number lays out sign, prefix, the digits to group and whatever follows them.
func (s Spec) number(negative bool, prefix, digits, rest string, group int) string {
	if negative {
		prefix = "-" + prefix
	} else if s.Sign == '+' || s.Sign == ' ' {
		prefix = string(s.Sign) + prefix
	}
	align := s.Align
	if align == 0 && s.Zero {
		align = '='
	}
	if s.Grouping != 0 && digits != "" {
		least := 0
		if s.fill() == '0' && align == '=' {
			least = s.Width - len(prefix) - len(rest)
		}
		digits = groupDigits(digits, s.Grouping, group, least)
	}
	return s.pad(prefix, digits+rest, align)
}

// groupDigits separates groups, and adds leading zeros up to the least width.
func groupDigits(digits string, separator byte, group, least int) string {
	count := max(len(digits), least-(least-1)/(group+1))
	grouped := make([]byte, 0, count+count/group)
	for left := count; left > 0; left-- {
		if left > len(digits) {
			grouped = append(grouped, '0')
		} else {
			grouped = append(grouped, digits[len(digits)-left])
		}
		if left > 1 && (left-1)%group == 0 {
			grouped = append(grouped, separator)
		}
	}
	return string(grouped)
}

// Decimal is str(n).
func Decimal(n *big.Int) (string, error) {
	if n.IsInt64() {
		return strconv.FormatInt(n.Int64(), 10), nil
	}
	if n.BitLen() <= MaxDigits*4 {
		if text := n.String(); len(strings.TrimPrefix(text, "-")) <= MaxDigits {
			return text, nil
		}
	}
	return "", valueError("Exceeds the limit (%d digits) for integer string conversion; use sys.set_int_max_str_digits() to increase the limit", MaxDigits)
}

// Int64 is Int, with a shorter way for decimals.
func (s Spec) Int64(n int64, class string) (string, error) {
	if s.Type != 0 && s.Type != 'd' || s.Precision >= 0 || s.NoNegativeZero {
		return s.Int(big.NewInt(n), class)
	}
	return s.number(n < 0, "", strings.TrimPrefix(strconv.FormatInt(n, 10), "-"), "", 3), nil
}

// Int formats an int, unless FloatType holds.
func (s Spec) Int(n *big.Int, class string) (string, error) {
	if err := s.check(s.Type, "bcdoxXn", class); err != nil {
		return "", err
	}
	switch {
	case s.Precision >= 0:
		return "", valueError("Precision not allowed in integer format specifier")
	case s.NoNegativeZero:
		return "", valueError("Negative zero coercion (z) not allowed in integer format specifier")
	case s.Type != 'c':
		return s.Digits(n)
	case s.Sign != 0:
		return "", valueError("Sign not allowed with integer format specifier 'c'")
	case s.Alternate:
		return "", valueError("Alternate form (#) not allowed with integer format specifier 'c'")
	case n.BitLen() > 21 || !utf8.ValidRune(rune(n.Int64())):
		return "", ErrUnsupported
	}
	return s.number(false, "", "", string(rune(n.Int64())), 0), nil
}

// Digits formats an int in the base that Type names, with at least Precision digits, as % does.
func (s Spec) Digits(n *big.Int) (text string, err error) {
	prefix, group := "", 4
	switch s.Type {
	case 'b':
		text = n.Text(2)
	case 'o':
		text = n.Text(8)
	case 'x':
		text = n.Text(16)
	case 'X':
		text = strings.ToUpper(n.Text(16))
	default:
		group = 3
		if text, err = Decimal(n); err != nil {
			return "", err
		}
	}
	if s.Alternate && group == 4 {
		prefix = "0" + string(s.Type)
	}
	text = strings.TrimPrefix(text, "-")
	return s.number(n.Sign() < 0, prefix, strings.Repeat("0", max(s.Precision-len(text), 0))+text, "", group), nil
}

// Float formats a float.
func (s Spec) Float(f float64, class string) (string, error) {
	// The commonest format, such as ".2f", is also Go's.
	if s == (Spec{Precision: s.Precision, Type: 'f'}) && s.Precision >= 0 && math.Abs(f) <= math.MaxFloat64 {
		return strconv.FormatFloat(f, 'f', s.Precision, 64), nil
	}
	if err := s.check(s.Type, "eEfFgGn%", class); err != nil {
		return "", err
	}
	if s.Type == '%' {
		f *= 100
	}
	text := s.magnitude(math.Abs(f))
	negative := math.Signbit(f) && !math.IsNaN(f)
	if mantissa, _, _ := strings.Cut(text, "e"); s.NoNegativeZero && strings.Trim(mantissa, "0.") == "" {
		negative = false
	}
	switch s.Type {
	case '%':
		text += "%"
	case 'E', 'F', 'G':
		text = strings.ToUpper(text)
	}
	rest := strings.TrimLeft(text, "0123456789")
	return s.number(negative, "", text[:len(text)-len(rest)], rest, 3), nil
}

func (s Spec) magnitude(f float64) (text string) {
	precision := s.Precision
	if precision < 0 {
		precision = 6
	}
	switch {
	case math.IsNaN(f) || math.IsInf(f, 0):
		return Float(f)
	case s.Type == 0 && s.Precision < 0:
		text = Float(f)
	case s.Type == 'e' || s.Type == 'E':
		text = strconv.FormatFloat(f, 'e', precision, 64)
	case s.Type == 'f' || s.Type == 'F' || s.Type == '%':
		text = strconv.FormatFloat(f, 'f', precision, 64)
	default:
		text = s.general(f, max(precision, 1))
	}
	if s.Alternate && !strings.Contains(text, ".") {
		rest := strings.TrimLeft(text, "0123456789")
		text = text[:len(text)-len(rest)] + "." + rest
	}
	return text
}

// general is the presentation type "g", or no type with a precision.
func (s Spec) general(f float64, precision int) string {
	mantissa, suffix, _ := strings.Cut(strconv.FormatFloat(f, 'e', precision-1, 64), "e")
	exponent, _ := strconv.Atoi(suffix)
	limit := precision
	if s.Type == 0 {
		limit--
	}
	if suffix = "e" + suffix; exponent >= -4 && exponent < limit {
		mantissa, suffix = strconv.FormatFloat(f, 'f', precision-1-exponent, 64), ""
	}
	if !s.Alternate && strings.Contains(mantissa, ".") {
		mantissa = strings.TrimSuffix(strings.TrimRight(mantissa, "0"), ".")
	}
	if s.Type == 0 && suffix == "" && !strings.Contains(mantissa, ".") {
		suffix = ".0"
	}
	return mantissa + suffix
}
