package vm

import "github.com/skilleffect/skilleffect/internal/syntax"

// A row loop makes one object for each row, and drops it at the next. So a variable may hold a value
// on loan: one that nothing else refers to, and that is filled again when the variable is next assigned.
// Reading a field leaves it so. Any other use of the variable ends the loan first, and gets the true value.

// Use is what a program does with a variable, besides what ends a loan.
type Use uint8

// The uses.
const (
	// Whole variables take nothing on loan.
	Whole Use = iota
	// Parsed variables go to a parser, and may hold a *Line.
	Parsed
	// Subscripted variables may hold *TextRow, or a dict on loan.
	Subscripted
	// Examined variables may hold a Str on loan.
	Examined
)

// Loan asks for a value that goes straight into a variable.
type Loan struct {
	Use Use
	// variable is nil for the use Whole. What it holds may be changed only to be returned.
	variable *Value
}

// Lending is an iterator that can give its next element on loan.
type Lending interface {
	Lend(t *Thread, loan Loan) Value
}

// PairLending is a PairIterator that can give the second part on loan.
type PairLending interface {
	LendPair(t *Thread, loan Loan) (first, second Value)
}

// Lend is it.Next, on loan if it can be.
func Lend(t *Thread, it Iterator, loan Loan) Value {
	if lending, ok := it.(Lending); ok && loan.Use != Whole {
		return lending.Lend(t, loan)
	}
	return it.Next(t)
}

// Spare returns the record that may be filled again, or nil.
func (l Loan) Spare() Record {
	if l.Use == Subscripted {
		if d, ok := (*l.variable).(*Dict); ok && d.lent {
			return d.record
		}
	}
	return nil
}

// Give returns a dict that is deferred to a record, and that nothing refers to, as the loan's value.
func (l Loan) Give(d *Dict) Value {
	d.lent = l.Use == Subscripted
	return d
}

// keep ends the loan of what a variable holds.
func (t *Thread) keep(slot *Value) Value {
	switch v := (*slot).(type) {
	case *Dict:
		v.lent = false
	case Str:
		if i := t.lentIn(*slot); i >= 0 {
			t.lent[i] = nil
		}
	case *Line:
		*slot, t.spareLine = t.Word(v.Text()), v
	case *TextRow:
		*slot, t.spareRow = v.list(t), v
	}
	return *slot
}

// uses is what the source says of its variables.
type uses struct {
	of map[variableKey]Use
	// glancing holds the expressions of which only a part, the length, the truth or the class is taken.
	glancing map[syntax.Expr]bool
	examined map[syntax.Expr]bool
}

func (u uses) at(variable *syntax.Symbol) Use {
	if variable == nil || !isPlainVariable(variable) {
		return Whole
	}
	return u.of[keyOf(variable)]
}

func (c *compiler) useOf(node syntax.Expr) Use { return c.t.uses.at(symbolOf(node)) }

// isPlainVariable reports whether only names that share its key can reach a variable.
func isPlainVariable(s *syntax.Symbol) bool {
	return s.Storage == syntax.InGlobal || s.Storage == syntax.InLocal && s.Scope.Kind != syntax.ClassScope
}

// endsLoan reports whether loading a name may have to end a loan.
func (c *compiler) endsLoan(node syntax.Expr) bool {
	use := c.useOf(node)
	return use == Parsed || use == Subscripted && !c.t.uses.glancing[node]
}

// keeping is load for a name that endsLoan.
func (c *compiler) keeping(n *syntax.Name, load expression) expression {
	t := c.t
	return func(f *frame) Value {
		if v := t.keep(t.slot(f, n.Sym)); v != nil {
			return v
		}
		return load(f)
	}
}

func findUses(module *syntax.Module) uses {
	found := uses{of: map[variableKey]Use{}, glancing: map[syntax.Expr]bool{}}
	borrows, wanted := map[variableKey]bool{}, map[variableKey]Use{}
	borrow := func(target syntax.Expr) {
		if pair, ok := target.(*syntax.Tuple); ok && len(pair.Elts) == 2 {
			target = pair.Elts[1]
		}
		if symbol := symbolOf(target); symbol != nil {
			borrows[keyOf(symbol)] = true
		}
	}
	want := func(node syntax.Expr, use Use) {
		if symbol := symbolOf(node); symbol != nil && wanted[keyOf(symbol)] != Parsed {
			wanted[keyOf(symbol)] = use
		}
	}
	visit := func(node syntax.Node) bool {
		for _, clause := range clausesOf(node) {
			borrow(clause.Target)
		}
		found.noteTests(node)
		switch n := node.(type) {
		case *syntax.For:
			borrow(n.Target)
		case *syntax.Assign:
			if parsedLine(n.Value) != nil || strOf(module, n.Value) != nil {
				borrow(n.Targets[0])
			}
		case *syntax.Compare:
			if len(n.Ops) == 1 && n.Ops[0] >= syntax.In && runsNoCode(n.Left) {
				found.glancing[n.Comparators[0]] = true
			}
		case *syntax.Subscript:
			if n.Ctx == syntax.Load && runsNoCode(n.Slice) {
				found.glancing[n.Value] = true
				want(n.Value, Subscripted)
			}
		case *syntax.Call:
			if line := parsedLine(n); line != nil {
				want(line, Parsed)
			} else if receiver, args := methodCall(n, "get"); receiver != nil && runsNoCode(args...) {
				found.glancing[receiver] = true
				want(receiver, Subscripted)
			} else if len(n.Args) > 0 && runsNoCode(n.Args[1:]...) && (callsBuiltin(module, n, "len") || callsBuiltin(module, n, "isinstance")) {
				found.glancing[n.Args[0]] = len(n.Keywords) == 0
			}
		}
		return true
	}
	for _, statement := range module.Body {
		syntax.Walk(statement, visit)
	}
	var others map[variableKey]bool
	found.examined, others = findExamined(module)
	for key := range borrows {
		found.of[key] = choose(others[key], wanted[key], Examined)
	}
	return found
}

// noteTests notes the conditions of an if statement or a comprehension.
func (u uses) noteTests(node syntax.Node) {
	for _, clause := range clausesOf(node) {
		for _, test := range clause.Ifs {
			u.tested(test)
		}
	}
	if n, ok := node.(*syntax.If); ok {
		u.tested(n.Test)
	}
}

// tested notes an expression of which only the truth is taken.
func (u uses) tested(node syntax.Expr) {
	switch n := node.(type) {
	case *syntax.Name:
		u.glancing[n] = true
	case *syntax.Call:
		if receiver, _ := methodCall(n, "strip lstrip rstrip"); receiver != nil {
			u.glancing[n] = true
		}
	case *syntax.UnaryOp:
		if n.Op == syntax.Not {
			u.tested(n.Operand)
		}
	case *syntax.BoolOp:
		for _, part := range n.Values {
			u.tested(part)
		}
	}
}

func clausesOf(node syntax.Node) []*syntax.Comprehension {
	switch n := node.(type) {
	case *syntax.ListComp:
		return n.Generators
	case *syntax.SetComp:
		return n.Generators
	case *syntax.DictComp:
		return n.Generators
	case *syntax.GeneratorExp:
		return n.Generators
	}
	return nil
}

// callsBuiltin reports whether a call is of a builtin that the program never rebinds.
func callsBuiltin(module *syntax.Module, n *syntax.Call, builtin string) bool {
	name, ok := n.Func.(*syntax.Name)
	return ok && name.ID == builtin && name.Sym.Storage == syntax.InGlobal && !module.Scope.Locals[name.Sym.Index].Bound
}

// runsNoCode reports whether expressions are short, and neither call nor assign, so that a loan outlasts them.
func runsNoCode(nodes ...syntax.Expr) bool {
	budget := 16
	for _, node := range nodes {
		syntax.Walk(node, func(node syntax.Node) bool {
			switch node.(type) {
			case *syntax.Name, *syntax.Constant, *syntax.Subscript, *syntax.Slice, *syntax.BinOp, *syntax.UnaryOp, *syntax.Dict, *syntax.List, *syntax.Tuple:
				budget--
			default:
				budget = -1
			}
			return budget >= 0
		})
	}
	return budget >= 0
}
