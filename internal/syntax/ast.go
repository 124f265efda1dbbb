// Package syntax reads Python 3.12. It accepts what CPython's compile accepts,
// within stated limits, and resolves every name to a slot. Nodes and fields are
// named as in CPython's ast module.
//
// No tree it returns is deeper than Limits.Depth, so walkers may recurse.
package syntax

// Pos is a place in the source. Both numbers count from 1, and Col counts characters.
type Pos struct{ Line, Col int32 }

// Position gives every node the place where it starts.
func (p Pos) Position() Pos { return p }

// Node is any part of a tree.
type Node interface{ Position() Pos }

// Stmt is a statement.
type Stmt interface {
	Node
	stmt()
}

// Module is a whole program.
type Module struct {
	Body []Stmt
	// Scope.Locals are the program's globals, with every builtin that it names.
	Scope *Scope
	// Cells divides the body. A plain program is one cell.
	Cells Cells
	// FutureAnnotations says that annotations are never evaluated.
	FutureAnnotations bool
}

type (
	// FunctionDef is "def" or "async def".
	FunctionDef struct {
		Pos
		Name          *Name
		Args          *Arguments
		Body          []Stmt
		DecoratorList []Expr
		Returns       Expr
		TypeParams    []*TypeParam
		Async         bool
		Scope         *Scope
	}
	// ClassDef is "class".
	ClassDef struct {
		Pos
		Name          *Name
		Bases         []Expr
		Keywords      []*Keyword
		Body          []Stmt
		DecoratorList []Expr
		TypeParams    []*TypeParam
		Scope         *Scope
	}
	// Return has a nil Value when it is bare.
	Return struct {
		Pos
		Value Expr
	}
	// Delete is "del".
	Delete struct {
		Pos
		Targets []Expr
	}
	// Assign is "a = b = value".
	Assign struct {
		Pos
		Targets []Expr
		Value   Expr
	}
	// TypeAlias is "type Name = value".
	TypeAlias struct {
		Pos
		Name       *Name
		TypeParams []*TypeParam
		Value      Expr
	}
	// AugAssign is "target += value".
	AugAssign struct {
		Pos
		Target Expr
		Op     Operator
		Value  Expr
	}
	// AnnAssign is "target: annotation = value". Value may be nil.
	AnnAssign struct {
		Pos
		Target, Annotation, Value Expr
		Simple                    bool
	}
	// For is "for" or "async for".
	For struct {
		Pos
		Target, Iter Expr
		Body, Orelse []Stmt
		Async        bool
	}
	// While is "while".
	While struct {
		Pos
		Test         Expr
		Body, Orelse []Stmt
	}
	// If holds an "elif" as the only statement of Orelse.
	If struct {
		Pos
		Test         Expr
		Body, Orelse []Stmt
	}
	// With is "with" or "async with".
	With struct {
		Pos
		Items []*WithItem
		Body  []Stmt
		Async bool
	}
	// Match is "match".
	Match struct {
		Pos
		Subject Expr
		Cases   []*MatchCase
	}
	// Raise is "raise exc from cause". Either may be nil.
	Raise struct {
		Pos
		Exc, Cause Expr
	}
	// Try is "try". Star says that its handlers are "except*".
	Try struct {
		Pos
		Body              []Stmt
		Handlers          []*ExceptHandler
		Orelse, Finalbody []Stmt
		Star              bool
	}
	// Assert may have a nil Msg.
	Assert struct {
		Pos
		Test, Msg Expr
	}
	// Import is "import a.b as c".
	Import struct {
		Pos
		Names []*Alias
	}
	// ImportFrom is "from module import names". Level counts leading dots.
	ImportFrom struct {
		Pos
		Module string
		Names  []*Alias
		Level  int
	}
	// Global is "global".
	Global struct {
		Pos
		Names []string
	}
	// Nonlocal is "nonlocal".
	Nonlocal struct {
		Pos
		Names []string
	}
	// ExprStmt is an expression used as a statement: CPython's Expr.
	ExprStmt struct {
		Pos
		Value Expr
	}
	// Pass is "pass".
	Pass struct{ Pos }
	// Break is "break".
	Break struct{ Pos }
	// Continue is "continue".
	Continue struct{ Pos }
)

// Arguments is a parameter list.
type Arguments struct {
	PosOnlyArgs, Args []*Arg
	Vararg            *Arg
	KwOnlyArgs        []*Arg
	// KwDefaults has one entry for each of KwOnlyArgs, nil if it is required.
	KwDefaults []Expr
	Kwarg      *Arg
	// Defaults belong to the last positional parameters.
	Defaults []Expr
}

// All lists the parameters in slot order: positional, keyword-only, *args, **kwargs.
func (a *Arguments) All() []*Arg {
	all := make([]*Arg, 0, len(a.PosOnlyArgs)+len(a.Args)+len(a.KwOnlyArgs)+2)
	all = append(append(append(all, a.PosOnlyArgs...), a.Args...), a.KwOnlyArgs...)
	for _, arg := range []*Arg{a.Vararg, a.Kwarg} {
		if arg != nil {
			all = append(all, arg)
		}
	}
	return all
}

// Arg is one parameter.
type Arg struct {
	Pos
	Arg        string
	Annotation Expr
	Sym        *Symbol
}

// Keyword is "arg=value" in a call, or "**value" if Arg is empty.
type Keyword struct {
	Pos
	Arg   string
	Value Expr
}

// Alias is one name of an import.
type Alias struct {
	Pos
	Name, Asname string
	// Target is what gets bound: Asname, or the first part of Name. It is nil for "*".
	Target *Name
}

// WithItem is "contextExpr as optionalVars".
type WithItem struct {
	ContextExpr, OptionalVars Expr
}

// ExceptHandler is "except Type as Name". Either may be nil.
type ExceptHandler struct {
	Pos
	Type Expr
	Name *Name
	Body []Stmt
}

// TypeParam is one of the parameters in "def f[T, *Ts, **P]".
type TypeParam struct {
	Pos
	Name  *Name
	Bound Expr
	Stars int
}

func (*FunctionDef) stmt() {}
func (*ClassDef) stmt()    {}
func (*Return) stmt()      {}
func (*Delete) stmt()      {}
func (*Assign) stmt()      {}
func (*TypeAlias) stmt()   {}
func (*AugAssign) stmt()   {}
func (*AnnAssign) stmt()   {}
func (*For) stmt()         {}
func (*While) stmt()       {}
func (*If) stmt()          {}
func (*With) stmt()        {}
func (*Match) stmt()       {}
func (*Raise) stmt()       {}
func (*Try) stmt()         {}
func (*Assert) stmt()      {}
func (*Import) stmt()      {}
func (*ImportFrom) stmt()  {}
func (*Global) stmt()      {}
func (*Nonlocal) stmt()    {}
func (*ExprStmt) stmt()    {}
func (*Pass) stmt()        {}
func (*Break) stmt()       {}
func (*Continue) stmt()    {}
