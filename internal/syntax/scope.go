package syntax

// ScopeKind says what opened a scope.
type ScopeKind uint8

// The kinds of scope.
const (
	ModuleScope        ScopeKind = iota
	FunctionScope                // def or lambda
	ComprehensionScope           // a comprehension or generator expression
	ClassScope
	TypeScope // type parameters, or the value of a type alias
)

// Scope is a block of names. Defaults, decorators, annotations and the first
// iterable of a comprehension belong to the scope around it.
type Scope struct {
	Kind   ScopeKind
	Name   string
	Parent *Scope
	// Locals are the scope's own variables by Index, InLocal and InCell alike, with
	// the parameters first in the order of Arguments.All. The module's are InGlobal.
	Locals []*Symbol
	// Frees are the variables that the scope captures, by Index.
	Frees []*Symbol
	// Generator is set by a yield and for a generator expression.
	Generator bool
	// Coroutine is set for "async def" and for a comprehension that awaits.
	Coroutine bool
}

// Storage says where a variable lives.
type Storage uint8

// The kinds of storage.
const (
	InGlobal Storage = iota // Index is into the module's Locals; if unset there, the builtin applies
	InLocal                 // Index is into Scope.Locals
	InCell                  // the same, but an inner scope captures it
	InFree                  // Index is into Scope.Frees
)

// Symbol is a variable as one scope sees it. All uses of a global share one Symbol.
type Symbol struct {
	Name    string
	Storage Storage
	Index   int
	Scope   *Scope
	// Outer is, for InFree, the InCell or InFree symbol of Scope.Parent to capture.
	Outer *Symbol
	// Bound says that some statement assigns, imports or deletes it. A global that
	// is not bound is a builtin or a NameError.
	Bound bool
}

// Owner follows a captured variable to the scope that holds it.
func (s *Symbol) Owner() *Symbol {
	for s.Outer != nil {
		s = s.Outer
	}
	return s
}
