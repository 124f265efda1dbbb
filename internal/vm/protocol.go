package vm

// Op is an operator.
type Op uint8

// The binary, unary and comparison operators.
const (
	Add Op = iota
	Sub
	Mul
	TrueDiv
	FloorDiv
	Mod
	Pow
	MatMul
	And
	Or
	Xor
	LShift
	RShift

	Neg
	Pos
	Invert
	Abs

	Eq
	Ne
	Lt
	Le
	Gt
	Ge
)

var opSymbols = [...]string{"+", "-", "*", "/", "//", "%", "**", "@", "&", "|", "^", "<<", ">>", "-", "+", "~", "abs()", "==", "!=", "<", "<=", ">", ">="}

func (op Op) String() string { return opSymbols[op] }

// Swapped is the comparison that gives the same answer with its operands exchanged.
func (op Op) Swapped() Op {
	switch op {
	case Lt, Le:
		return op + 2
	case Gt, Ge:
		return op - 2
	}
	return op
}

// Holds reports whether the comparison is true of operands whose order is given as by cmp.Compare.
func (op Op) Holds(order int) bool {
	switch op {
	case Eq:
		return order == 0
	case Ne:
		return order != 0
	case Lt:
		return order < 0
	case Le:
		return order <= 0
	case Gt:
		return order > 0
	}
	return order >= 0
}

// The protocols. The core values implement none of them: call the function of
// the same name, such as Len or GetItem, which works on every value.
type (
	// Subclass is an instance of a class derived from a builtin, as numpy.float64
	// is from float or Counter from dict. What it does not implement itself, its
	// text aside, is done on the plain value, which the builtin's methods get as self.
	Subclass interface{ Plain() Value }

	// Truther is __bool__. Without it, a Sized is true unless empty, and any other value is true.
	Truther interface{ Truth(t *Thread) bool }
	// Sized is __len__.
	Sized interface{ Len(t *Thread) int }
	// Iterable is __iter__. An Iterator need not implement it.
	Iterable interface{ Iter(t *Thread) Iterator }
	// Iterator is __next__. Next returns nil at the end.
	Iterator interface {
		Value
		Next(t *Thread) Value
	}
	// Unordered is an iterable whose order CPython does not fix. Its Iter
	// abstains, and IterUnordered serves consumers on which order has no effect.
	Unordered interface{ IterUnordered(t *Thread) Iterator }
	// Container is __contains__. Without it, "in" iterates.
	Container interface {
		Contains(t *Thread, item Value) bool
	}
	// ItemGetter is __getitem__.
	ItemGetter interface {
		GetItem(t *Thread, key Value) Value
	}
	// ItemSetter is __setitem__.
	ItemSetter interface {
		SetItem(t *Thread, key, value Value)
	}
	// ItemDeleter is __delitem__.
	ItemDeleter interface{ DelItem(t *Thread, key Value) }
	// Callable is __call__. It may keep args and keywords, and must not change them.
	Callable interface {
		Call(t *Thread, args []Value, keywords []Keyword) Value
	}
	// AttrGetter is __getattr__: it is asked for names that no table lists, and
	// returns nil to abstain.
	AttrGetter interface {
		GetAttr(t *Thread, name string) Value
	}
	// AttrSetter is __setattr__. It returns false to abstain.
	AttrSetter interface {
		SetAttr(t *Thread, name string, value Value) bool
	}

	// UnaryOperand is __neg__, __pos__, __invert__ and __abs__. It returns nil to abstain.
	UnaryOperand interface{ Unary(t *Thread, op Op) Value }
	// BinaryOperand computes "self op other", or "other op self" if reflected. It
	// returns nil to give the other operand its turn; if neither answers, the VM abstains.
	BinaryOperand interface {
		Binary(t *Thread, op Op, other Value, reflected bool) Value
	}
	// InPlaceOperand is "self op= other". It returns nil to fall back on Binary.
	InPlaceOperand interface {
		InPlace(t *Thread, op Op, other Value) Value
	}
	// Comparer is rich comparison. Nil means that CPython returns NotImplemented: the
	// other operand is asked, and then == is identity. If unsure, abstain instead.
	Comparer interface {
		Compare(t *Thread, op Op, other Value) Value
	}
	// Hasher is __hash__. A value that equals a core value, as numpy.int64(1) does,
	// returns Hash of that value. Keys with one hash are told apart by Equal.
	Hasher interface{ Hash(t *Thread) uint64 }

	// Indexer is __index__. It returns an Int or a *BigInt, and serves for int() and float() too.
	Indexer interface{ Index(t *Thread) Value }
	// Inter is __int__. It returns an Int or a *BigInt.
	Inter interface{ Int(t *Thread) Value }
	// Floater is __float__.
	Floater interface{ Float(t *Thread) float64 }
	// Rounder is __round__. Digits is None if it was not given.
	Rounder interface {
		Round(t *Thread, digits Value) Value
	}

	// Reprer is __repr__.
	Reprer interface{ Repr(t *Thread) string }
	// Strer is __str__. Without it, str() is repr().
	Strer interface{ Str(t *Thread) string }
	// Formatter is __format__. Without it, an empty spec gives str().
	Formatter interface {
		Format(t *Thread, spec string) string
	}

	// ContextManager is __enter__ and __exit__. Raised is nil after a normal
	// exit, and Exit returns true to swallow it. A stop does not call Exit.
	ContextManager interface {
		Enter(t *Thread) Value
		Exit(t *Thread, raised *Exception) bool
	}
)

// Textual is a Strer whose text is long enough for a copy to matter.
type Textual interface {
	// BoxedStr is str(v), as the loan's value.
	BoxedStr(t *Thread, loan Loan) Value
	// Searched stands for str(v) on the right of "in", and is used at once.
	Searched() Value
}
