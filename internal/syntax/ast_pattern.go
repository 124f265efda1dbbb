package syntax

// Pattern is a pattern of a match statement.
type Pattern interface {
	Node
	pattern()
}

// MatchCase is "case pattern if guard: body". Guard may be nil.
type MatchCase struct {
	Pattern Pattern
	Guard   Expr
	Body    []Stmt
}

type (
	// MatchValue compares by equality.
	MatchValue struct {
		Pos
		Value Expr
	}
	// MatchSingleton compares by identity with nil (None), true or false.
	MatchSingleton struct {
		Pos
		Value any
	}
	// MatchSequence is "[a, *rest]".
	MatchSequence struct {
		Pos
		Patterns []Pattern
	}
	// MatchMapping is "{key: pattern, **rest}".
	MatchMapping struct {
		Pos
		Keys     []Expr
		Patterns []Pattern
		Rest     *Name
	}
	// MatchClass is "Cls(pattern, attr=pattern)".
	MatchClass struct {
		Pos
		Cls         Expr
		Patterns    []Pattern
		KwdAttrs    []string
		KwdPatterns []Pattern
	}
	// MatchStar is "*name", with a nil Name for "*_".
	MatchStar struct {
		Pos
		Name *Name
	}
	// MatchAs is "pattern as name", a bare capture (nil Pattern) or "_" (both nil).
	MatchAs struct {
		Pos
		Pattern Pattern
		Name    *Name
	}
	// MatchOr is "a | b".
	MatchOr struct {
		Pos
		Patterns []Pattern
	}
)

func (*MatchValue) pattern()     {}
func (*MatchSingleton) pattern() {}
func (*MatchSequence) pattern()  {}
func (*MatchMapping) pattern()   {}
func (*MatchClass) pattern()     {}
func (*MatchStar) pattern()      {}
func (*MatchAs) pattern()        {}
func (*MatchOr) pattern()        {}
