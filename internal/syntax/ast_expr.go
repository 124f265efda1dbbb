package syntax

// Expr is an expression.
type Expr interface {
	Node
	expr()
}

// Context says whether a name is read, assigned or deleted.
type Context uint8

// The contexts.
const (
	Load Context = iota
	Store
	Del
)

// Operator is a boolean, binary, unary or comparison operator.
type Operator uint8

// The operators.
const (
	Add Operator = iota
	Sub
	Mult
	MatMult
	Div
	Mod
	Pow
	LShift
	RShift
	BitOr
	BitXor
	BitAnd
	FloorDiv
	And
	Or
	Invert
	Not
	UAdd
	USub
	Eq
	NotEq
	Lt
	LtE
	Gt
	GtE
	Is
	IsNot
	In
	NotIn
)

var operatorText = [...]string{
	"+", "-", "*", "@", "/", "%", "**", "<<", ">>", "|", "^", "&", "//", "and", "or", "~", "not", "+", "-",
	"==", "!=", "<", "<=", ">", ">=", "is", "is not", "in", "not in",
}

// String is the operator as a program spells it.
func (op Operator) String() string { return operatorText[op] }

type (
	// Bytes is the value of a bytes literal.
	Bytes string
	// Imaginary is the value of a literal such as 2j.
	Imaginary float64
	// Ellipsis is the value of "...".
	Ellipsis struct{}
	// Surrogates is the value of a str literal that UTF-8 cannot hold, such as "\ud800".
	Surrogates []rune
	// NamedEscapes stands for a str literal with a \N{name}, which is not looked up.
	// It holds that name.
	NamedEscapes string
)

type (
	// BoolOp is "a and b and c", or the same with "or".
	BoolOp struct {
		Pos
		Op     Operator
		Values []Expr
	}
	// NamedExpr is "target := value".
	NamedExpr struct {
		Pos
		Target *Name
		Value  Expr
	}
	// BinOp is "left op right".
	BinOp struct {
		Pos
		Left  Expr
		Op    Operator
		Right Expr
	}
	// UnaryOp is "op operand".
	UnaryOp struct {
		Pos
		Op      Operator
		Operand Expr
	}
	// Lambda is "lambda args: body".
	Lambda struct {
		Pos
		Args  *Arguments
		Body  Expr
		Scope *Scope
	}
	// IfExp is "body if test else orelse".
	IfExp struct {
		Pos
		Test, Body, Orelse Expr
	}
	// Dict has a nil key for each "**value".
	Dict struct {
		Pos
		Keys, Values []Expr
	}
	// Set is "{a, b}".
	Set struct {
		Pos
		Elts []Expr
	}
	// ListComp is "[elt for ...]". As in every comprehension, the first Iter
	// belongs to the enclosing scope and the rest to Scope.
	ListComp struct {
		Pos
		Elt        Expr
		Generators []*Comprehension
		Scope      *Scope
	}
	// SetComp is "{elt for ...}".
	SetComp struct {
		Pos
		Elt        Expr
		Generators []*Comprehension
		Scope      *Scope
	}
	// DictComp is "{key: value for ...}".
	DictComp struct {
		Pos
		Key, Value Expr
		Generators []*Comprehension
		Scope      *Scope
	}
	// GeneratorExp is "(elt for ...)".
	GeneratorExp struct {
		Pos
		Elt        Expr
		Generators []*Comprehension
		Scope      *Scope
	}
	// Await is "await value".
	Await struct {
		Pos
		Value Expr
	}
	// Yield has a nil Value when it is bare.
	Yield struct {
		Pos
		Value Expr
	}
	// YieldFrom is "yield from value".
	YieldFrom struct {
		Pos
		Value Expr
	}
	// Compare is "left < a <= b".
	Compare struct {
		Pos
		Left        Expr
		Ops         []Operator
		Comparators []Expr
	}
	// Call is "f(args, keywords)". Args may hold a *Starred.
	Call struct {
		Pos
		Func     Expr
		Args     []Expr
		Keywords []*Keyword
	}
	// FormattedValue is a replacement field of an f-string.
	FormattedValue struct {
		Pos
		Value Expr
		// Conversion is 's', 'r', 'a', or 0 for none.
		Conversion rune
		FormatSpec *JoinedStr
	}
	// JoinedStr is an f-string: str *Constant and *FormattedValue parts. The text
	// of "{x=}" is already among the constants.
	JoinedStr struct {
		Pos
		Values []Expr
	}
	// Constant is a literal. Value is nil (None), bool, int64, *big.Int (only past
	// int64), float64, string, Bytes, Imaginary, Ellipsis, Surrogates or NamedEscapes.
	Constant struct {
		Pos
		Value any
	}
	// Attribute is "value.attr". AttrPos is where attr starts.
	Attribute struct {
		Pos
		Value   Expr
		Attr    string
		AttrPos Pos
		Ctx     Context
	}
	// Subscript is "value[slice]".
	Subscript struct {
		Pos
		Value, Slice Expr
		Ctx          Context
	}
	// Starred is "*value".
	Starred struct {
		Pos
		Value Expr
		Ctx   Context
	}
	// Name is an identifier. Sym says where the scope that holds this node keeps it.
	Name struct {
		Pos
		ID  string
		Ctx Context
		Sym *Symbol
	}
	// List is "[a, b]".
	List struct {
		Pos
		Elts []Expr
		Ctx  Context
	}
	// Tuple is "a, b".
	Tuple struct {
		Pos
		Elts []Expr
		Ctx  Context
	}
	// Slice is "lower:upper:step". Each may be nil.
	Slice struct {
		Pos
		Lower, Upper, Step Expr
	}
)

// Comprehension is one "for target in iter if ..." clause.
type Comprehension struct {
	Target, Iter Expr
	Ifs          []Expr
	IsAsync      bool
}

func (*BoolOp) expr()         {}
func (*NamedExpr) expr()      {}
func (*BinOp) expr()          {}
func (*UnaryOp) expr()        {}
func (*Lambda) expr()         {}
func (*IfExp) expr()          {}
func (*Dict) expr()           {}
func (*Set) expr()            {}
func (*ListComp) expr()       {}
func (*SetComp) expr()        {}
func (*DictComp) expr()       {}
func (*GeneratorExp) expr()   {}
func (*Await) expr()          {}
func (*Yield) expr()          {}
func (*YieldFrom) expr()      {}
func (*Compare) expr()        {}
func (*Call) expr()           {}
func (*FormattedValue) expr() {}
func (*JoinedStr) expr()      {}
func (*Constant) expr()       {}
func (*Attribute) expr()      {}
func (*Subscript) expr()      {}
func (*Starred) expr()        {}
func (*Name) expr()           {}
func (*List) expr()           {}
func (*Tuple) expr()          {}
func (*Slice) expr()          {}
