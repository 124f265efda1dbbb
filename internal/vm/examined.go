package vm

import (
	"slices"
	"unsafe"

	"github.com/skilleffect/skilleffect/internal/syntax"
)

// A variable is Examined if each use of it ends in a number or a truth before any Python
// runs. Nothing else can then refer to its str, so the next str may take the same memory.
// The same goes for the result of line.lower() in "error" in line.lower().

// maxSpare is the most that one call in the source keeps between its results.
const maxSpare = 4 << 10

// lentText is a str or a bytes that is filled again.
type lentText struct {
	text   string
	buffer []byte
}

// Fill is Thread.Fill for a str that is the loan's value.
func (l Loan) Fill(t *Thread, size int, fill func(room []byte) []byte) Value {
	if l.Use != Examined || size > maxLent {
		return t.Fill(StrType, size, fill)
	}
	i := t.lentIn(*l.variable)
	if i < 0 {
		t.nextLent = (t.nextLent + 1) % len(t.lent)
		i, t.lent[t.nextLent] = t.nextLent, new(lentText)
	}
	return t.lent[i].fill(t, strModel, size, fill)
}

// Fill is Thread.Fill for the result of a method of str or bytes.
func (a Args) Fill(t *Thread, class *Type, size int, fill func(room []byte) []byte) Value {
	if a.spare == nil || size > maxSpare {
		return t.Fill(class, size, fill)
	}
	return a.spare.fill(t, choose(class == StrType, strModel, bytesModel), size, fill)
}

func (lent *lentText) fill(t *Thread, model Value, size int, fill func(room []byte) []byte) Value {
	if size > cap(lent.buffer) {
		t.Reserve(sizeOf(size))
		lent.buffer = slices.Grow(lent.buffer, size)
	}
	for i := range t.texts { // these know a text by its address
		t.texts[i].text = t.texts[i].text[:0]
	}
	text := fill(lent.buffer)
	lent.text = unsafe.String(unsafe.SliceData(text), len(text))
	return boxed(model, unsafe.Pointer(lent))
}

// lentIn returns which of the thread's lent texts v is, or -1.
func (t *Thread) lentIn(v Value) int {
	if _, ok := v.(Str); !ok {
		return -1
	}
	box := (*[2]unsafe.Pointer)(unsafe.Pointer(&v))[1]
	return slices.IndexFunc(t.lent[:], func(lent *lentText) bool { return unsafe.Pointer(lent) == box })
}

// strOf returns v in str(v), or nil.
func strOf(module *syntax.Module, node syntax.Expr) syntax.Expr {
	if n, ok := node.(*syntax.Call); ok && callsBuiltin(module, n, "str") && len(n.Args) == 1 && len(n.Keywords) == 0 && !isStarred(n.Args[0]) {
		return n.Args[0]
	}
	return nil
}

// assignStr compiles "text = str(v)" for a variable that is Examined.
func (c *compiler) assignStr(target *syntax.Name, source syntax.Expr) statement {
	t, object := c.t, c.expr(strOf(c.module, source))
	c.store(target) // notes that a global is changed
	return func(f *frame) flow {
		v := object(f)
		slot := t.slot(f, target.Sym)
		t.pos = source.Position()
		if textual, ok := v.(Textual); ok {
			*slot = textual.BoxedStr(t, Loan{Examined, slot})
		} else {
			*slot = t.str(v)
		}
		return flowNext
	}
}

// str is str(v).
func (t *Thread) str(v Value) Value {
	if _, ok := v.(Str); ok {
		return v
	}
	return Call(t, StrType, v)
}

// findExamined returns the expressions that are only examined, and the variables that have any other use.
func findExamined(module *syntax.Module) (examined map[syntax.Expr]bool, other map[variableKey]bool) {
	other, examined = map[variableKey]bool{}, map[syntax.Expr]bool{}
	isConstant := func(e syntax.Expr) bool { _, ok := e.(*syntax.Constant); return ok }
	examine := func(e syntax.Expr) {
		for e != nil {
			examined[e] = true
			receiver, args := methodCall(e, "strip lstrip rstrip upper lower casefold replace translate")
			if encoded, options := methodCall(e, "encode"); encoded != nil && len(options) == 0 {
				receiver = encoded
			}
			e = choose(slices.ContainsFunc(args, func(arg syntax.Expr) bool { return !isConstant(arg) }), nil, receiver)
		}
	}
	tests := uses{glancing: map[syntax.Expr]bool{}}
	visit := func(node syntax.Node) bool {
		if e, ok := node.(syntax.Expr); ok && tests.glancing[e] {
			examine(e)
		}
		tests.noteTests(node)
		switch n := node.(type) {
		case *syntax.Compare:
			if len(n.Ops) == 1 && n.Ops[0] >= syntax.In {
				examine(n.Comparators[0])
			} else if len(n.Ops) == 1 && n.Ops[0] < syntax.Is && isConstant(n.Comparators[0]) {
				examine(n.Left)
			}
		case *syntax.Call:
			if receiver, args := methodCall(n, "count find rfind startswith endswith"); len(args) == 1 && !mayRunCode(args[0]) {
				examine(receiver)
			} else if callsBuiltin(module, n, "len") && len(n.Args) == 1 && len(n.Keywords) == 0 {
				examine(n.Args[0])
			}
		case *syntax.AugAssign:
			if symbol := symbolOf(n.Target); symbol != nil {
				other[keyOf(symbol)] = true
			}
		case *syntax.Name:
			other[keyOf(n.Sym)] = other[keyOf(n.Sym)] || n.Ctx == syntax.Load && !examined[n]
		}
		return true
	}
	for _, statement := range module.Body {
		syntax.Walk(statement, visit)
	}
	return examined, other
}
