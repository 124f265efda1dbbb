package vm

import (
	"slices"
	"strings"

	"github.com/skilleffect/skilleffect/internal/syntax"
)

// cpythonBuiltins tells a builtin that is not audited from a NameError.
const cpythonBuiltins = "ArithmeticError AssertionError AttributeError BaseException BaseExceptionGroup BlockingIOError " +
	"BrokenPipeError BufferError BytesWarning ChildProcessError ConnectionAbortedError ConnectionError " +
	"ConnectionRefusedError ConnectionResetError DeprecationWarning EOFError Ellipsis EncodingWarning EnvironmentError " +
	"Exception ExceptionGroup FileExistsError FileNotFoundError FloatingPointError FutureWarning GeneratorExit IOError " +
	"ImportError ImportWarning IndentationError IndexError InterruptedError IsADirectoryError KeyError KeyboardInterrupt " +
	"LookupError MemoryError ModuleNotFoundError NameError NotADirectoryError NotImplemented NotImplementedError OSError " +
	"OverflowError PendingDeprecationWarning PermissionError ProcessLookupError RecursionError ReferenceError " +
	"ResourceWarning RuntimeError RuntimeWarning StopAsyncIteration StopIteration SyntaxError SyntaxWarning SystemError " +
	"SystemExit TabError TimeoutError TypeError UnboundLocalError UnicodeDecodeError UnicodeEncodeError UnicodeError " +
	"UnicodeTranslateError UnicodeWarning UserWarning ValueError Warning ZeroDivisionError abs aiter all anext any ascii " +
	"bin bool breakpoint bytearray bytes callable chr classmethod compile complex copyright credits delattr dict dir " +
	"divmod enumerate eval exec exit filter float format frozenset getattr globals hasattr hash help hex id input int " +
	"isinstance issubclass iter len license list locals map max memoryview min next object oct open ord pow print " +
	"property quit range repr reversed round set setattr slice sorted staticmethod str sum super tuple type vars zip " +
	"__annotations__ __build_class__ __builtins__ __cached__ __debug__ __doc__ __file__ __import__ __loader__ __name__ " +
	"__package__ __spec__"

// IsCPythonBuiltin reports whether CPython defines a name in every program.
func IsCPythonBuiltin(name string) bool { return hasWord(cpythonBuiltins, name) }

func hasWord(words, word string) bool { return slices.Contains(strings.Fields(words), word) }

// builtin returns the audited builtin of that name, or raises or abstains.
func (t *Thread) builtin(name string) Value {
	if member := t.Library().Module("builtins").Member(name); member != nil {
		return member.load(t, nil)
	}
	if t.mustNotBeWithheld(name); name == "super" {
		t.Abstain("super() is supported only as super().name, directly in a method")
	} else if IsCPythonBuiltin(name) {
		t.Abstain("%s is not supported", name)
	}
	return t.Raise(NameError, "name '%s' is not defined", name)
}

// unbound raises for a variable that has no value.
func (t *Thread) unbound(n *syntax.Name) Value {
	t.pos = n.Pos
	t.mustNotBeWithheld(n.ID)
	switch scope := n.Sym.Scope; {
	case n.Sym.Storage == syntax.InGlobal:
		t.Raise(NameError, "name '%s' is not defined", n.ID)
	case scope.Kind != syntax.FunctionScope:
		t.Abstain("using %s here before it is assigned is not supported", n.ID)
	case n.Sym.Storage == syntax.InFree:
		t.Raise(NameError, "cannot access free variable '%s' where it is not associated with a value in enclosing scope", n.ID)
	}
	return t.Raise(UnboundLocalError, "cannot access local variable '%s' where it is not associated with a value", n.ID)
}

func (c *compiler) load(n *syntax.Name) expression {
	if c.endsLoan(n) {
		return c.keeping(n, c.loadAsIs(n))
	}
	return c.loadAsIs(n)
}

func (c *compiler) loadAsIs(n *syntax.Name) expression {
	t, symbol, i := c.t, n.Sym, n.Sym.Index
	switch symbol.Storage {
	case syntax.InGlobal:
		slot := &t.globals[i]
		var builtin Value
		return func(*frame) Value {
			if v := *slot; v != nil {
				return v
			}
			if builtin == nil {
				t.pos = n.Pos
				builtin = t.builtin(n.ID)
			}
			return builtin
		}
	case syntax.InLocal:
		return func(f *frame) Value {
			if v := f.vars[i]; v != nil {
				return v
			}
			return t.unbound(n)
		}
	}
	return func(f *frame) Value {
		if v := f.cell(symbol).value; v != nil {
			return v
		}
		return t.unbound(n)
	}
}

// slot returns where a variable's value is kept.
func (t *Thread) slot(f *frame, symbol *syntax.Symbol) *Value {
	switch symbol.Storage {
	case syntax.InGlobal:
		return &t.globals[symbol.Index]
	case syntax.InLocal:
		return &f.vars[symbol.Index]
	}
	return &f.cell(symbol).value
}

func (c *compiler) store(n *syntax.Name) assignment {
	symbol, i := n.Sym, n.Sym.Index
	switch symbol.Storage {
	case syntax.InGlobal:
		c.code.mutates = true
		slot := &c.t.globals[i]
		return func(_ *frame, v Value) { *slot = v }
	case syntax.InLocal:
		return func(f *frame, v Value) { f.vars[i] = v }
	case syntax.InFree:
		c.code.mutates = true
	}
	return func(f *frame, v Value) { f.cell(symbol).value = v }
}

// annotation evaluates only the parts that can fail: names, brackets and calls.
func (c *compiler) annotation(node syntax.Expr) statement {
	if node == nil || c.module.FutureAnnotations {
		return pass
	}
	var names []expression
	syntax.Walk(node, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.Name:
			if n.Sym.Storage != syntax.InGlobal || !IsCPythonBuiltin(n.ID) {
				names = append(names, c.load(n))
			}
		case *syntax.BinOp:
			if n.Op != syntax.BitOr || isText(n.Left) || isText(n.Right) {
				names = append(names, c.expr(n))
				return false
			}
		case *syntax.Subscript:
			names = append(names, c.generic(n))
		case *syntax.Attribute, *syntax.Tuple, *syntax.List, *syntax.Constant:
		default:
			names = append(names, c.expr(node.(syntax.Expr)))
			return false
		}
		return true
	})
	return func(f *frame) flow {
		for _, name := range names {
			name(f)
		}
		return flowNext
	}
}

// generic checks that a class or function in an annotation takes brackets, as list does and callable does not.
func (c *compiler) generic(n *syntax.Subscript) expression {
	t, base := c.t, c.expr(n.Value)
	return func(f *frame) Value {
		v := base(f)
		t.pos = n.Pos
		return GetItem(t, v, TypeHint)
	}
}

func isText(node syntax.Expr) bool {
	constant, ok := node.(*syntax.Constant)
	return ok && constant.Value != nil
}

func (t *Thread) importModule(name string) *Namespace {
	module := t.Library().Module(name)
	if module == nil {
		t.Abstain("the module %s is not supported", name)
	}
	return module
}

func (c *compiler) imports(n *syntax.Import) statement {
	t := c.t
	return each(n.Names, func(alias *syntax.Alias) statement {
		store, bound := c.store(alias.Target), alias.Name
		if alias.Asname == "" {
			bound, _, _ = strings.Cut(bound, ".")
		}
		return func(f *frame) flow {
			t.pos = alias.Pos
			t.importModule(alias.Name)
			store(f, t.importModule(bound))
			return flowNext
		}
	})
}

func (c *compiler) importFrom(n *syntax.ImportFrom) statement {
	t := c.t
	return each(n.Names, func(alias *syntax.Alias) statement {
		store := c.store(alias.Target)
		return func(f *frame) flow {
			t.pos = alias.Pos
			if n.Module == "__future__" {
				store(f, TypeHint)
			} else {
				store(f, Attr(t, t.importModule(n.Module), alias.Name))
			}
			return flowNext
		}
	})
}
