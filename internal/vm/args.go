package vm

import (
	"fmt"
	"slices"
	"strings"
)

// Keyword is one name=value argument.
type Keyword struct {
	Name  string
	Value Value
}

// Args holds a call's arguments, bound to the member's Params. The callee may keep them.
type Args struct {
	// Self is a method's receiver.
	Self Value
	// At has one entry for each named parameter, nil where none was passed.
	At []Value
	// Rest and Keywords are *args and **kwargs.
	Rest     []Value
	Keywords []Keyword

	callee *Builtin
	// spare is set if the result is only examined.
	spare *lentText
}

// Has reports whether parameter i was passed, as something other than None.
func (a Args) Has(i int) bool { return a.At[i] != nil && a.At[i] != None }

// Or returns parameter i, or fallback if it was not passed.
func (a Args) Or(i int, fallback Value) Value {
	if a.At[i] == nil {
		return fallback
	}
	return a.At[i]
}

// Named returns the parameter or extra keyword of that name, or nil if it was not passed.
func (a Args) Named(name string) Value {
	if i := a.callee.Signature().Index(name); i >= 0 {
		return a.At[i]
	}
	for _, keyword := range a.Keywords {
		if keyword.Name == name {
			return keyword.Value
		}
	}
	return nil
}

// Callee is the member being called, or nil if the Args were made by hand.
func (a Args) Callee() *Builtin { return a.callee }

// Str returns parameter i, or fallback if it was not passed. Like the other typed
// accessors it abstains on any other type, None included: where None is allowed, ask Has first.
func (a Args) Str(t *Thread, i int, fallback string) string {
	if a.At[i] == nil {
		return fallback
	}
	s, ok := AsStr(a.At[i])
	if !ok {
		a.Unsupported(t, i)
	}
	return s
}

// Int returns parameter i, which has __index__ and fits in an int.
func (a Args) Int(t *Thread, i, fallback int) int {
	if a.At[i] == nil {
		return fallback
	}
	n, ok := AsInt(t, a.At[i])
	if !ok {
		a.Unsupported(t, i)
	}
	return int(n)
}

// Float returns parameter i, which is a real number.
func (a Args) Float(t *Thread, i int, fallback float64) float64 {
	if a.At[i] == nil {
		return fallback
	}
	f, ok := AsFloat(t, a.At[i])
	if !ok {
		a.Unsupported(t, i)
	}
	return f
}

// Bool returns parameter i, which is True or False.
func (a Args) Bool(t *Thread, i int, fallback bool) bool {
	if a.At[i] == nil {
		return fallback
	}
	b, ok := a.At[i].(Bool)
	if !ok {
		a.Unsupported(t, i)
	}
	return bool(b)
}

// Unsupported abstains because of the value of parameter i.
func (a Args) Unsupported(t *Thread, i int) Value {
	what := "left out"
	switch v := a.At[i].(type) {
	case nil:
	case none, Bool, Int, Float, Str:
		what = fmt.Sprintf("%.60s", Repr(t, v))
	default:
		what = "of type " + v.Type().Name
	}
	if a.callee == nil {
		return t.Abstain("an argument that is %s is not supported", what)
	}
	return t.Abstain("%s() is not supported when %s is %s", a.callee, a.callee.Signature().Params[i].Name, what)
}

// Signature is a parsed Member.Params.
type Signature struct {
	// Params are the named parameters, in the order of Args.At.
	Params []Param
	// The first PositionalOnly of them have no keyword, and only the first Positional have a position.
	PositionalOnly, Positional int
	// Rest and Keywords say whether there are *args and **kwargs.
	Rest, Keywords bool
}

// Param is a named parameter.
type Param struct {
	Name     string
	Optional bool
}

// ParseSignature reads the notation of Member.Params.
func ParseSignature(params string) *Signature {
	s, starred := new(Signature), false
	for part := range strings.SplitSeq(params, ",") {
		switch part = strings.TrimSpace(part); {
		case part == "":
		case part == "/":
			s.PositionalOnly = len(s.Params)
		case strings.HasPrefix(part, "**"):
			s.Keywords = true
		case part[0] == '*':
			starred, s.Rest = true, part != "*"
		default:
			name, _, optional := strings.Cut(part, "=")
			s.Params = append(s.Params, Param{name, optional})
			if !starred {
				s.Positional++
			}
		}
	}
	return s
}

// Index returns the place of a parameter in Params, or -1.
func (s *Signature) Index(name string) int {
	return slices.IndexFunc(s.Params, func(p Param) bool { return p.Name == name })
}

// Bind matches arguments to parameters. It does not look at the values, which
// must not be nil. Its error reads on from the callee's name.
func (s *Signature) Bind(args []Value, keywords []Keyword) (Args, error) {
	var bound Args
	if len(args) > s.Positional {
		if !s.Rest {
			return bound, fmt.Errorf("is supported with at most %d positional arguments, not %d", s.Positional, len(args))
		}
		args, bound.Rest = args[:s.Positional], args[s.Positional:]
	}
	bound.At = args
	if len(args) < len(s.Params) {
		bound.At = make([]Value, len(s.Params))
		copy(bound.At, args)
	}
	for _, keyword := range keywords {
		switch i := s.Index(keyword.Name); {
		case i >= s.PositionalOnly && bound.At[i] != nil:
			return bound, fmt.Errorf("got two values for %q", keyword.Name)
		case i >= s.PositionalOnly:
			bound.At[i] = keyword.Value
		case s.Keywords:
			bound.Keywords = append(bound.Keywords, keyword)
		default:
			return bound, fmt.Errorf("is not supported with the keyword %q", keyword.Name)
		}
	}
	for i := len(args); i < len(s.Params); i++ {
		if bound.At[i] == nil && !s.Params[i].Optional {
			return bound, fmt.Errorf("is not supported without the argument %q", s.Params[i].Name)
		}
	}
	return bound, nil
}
