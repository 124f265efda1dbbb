package vm

import (
	"errors"
	"fmt"

	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/syntax"
)

// A program is compiled to closures, once for each thread, so they hold their
// thread, their globals and their caches directly. Each sets the thread's
// position just before it does something that may raise.
type (
	expression func(f *frame) Value
	condition  func(f *frame) bool
	statement  func(f *frame) flow
	assignment func(f *frame, v Value)
)

// flow says how a statement ended.
type flow uint8

const (
	flowNext flow = iota
	flowBreak
	flowContinue
	flowReturn
)

// frame holds the variables of one call.
type frame struct {
	// vars has nil for an unbound variable, and a *cell for a captured one.
	vars      []Value
	frees     []*cell
	result    Value
	coroutine *coroutine
}

type cell struct{ value Value }

func (*cell) Type() *Type { return ObjectType }

type compiler struct {
	t      *Thread
	module *syntax.Module
	// code is the scope being compiled, and depth the current node's depth in it.
	code  *code
	depth int
	// definition is the innermost class statement.
	definition *definition
	// instead holds the statements that a loop over a set runs in its own way.
	instead map[syntax.Stmt]statement
}

func (t *Thread) runProgram() {
	module, err := syntax.ParseCells(t.env.Program.Sources(), syntax.DefaultLimits())
	if bad, ok := errors.AsType[*syntax.Error](err); ok {
		t.pos = bad.Pos
		code := job.CodeSyntax
		if bad.Limit {
			code = job.CodeLimit
		}
		t.stop(job.Rejected, job.Diagnostic{Code: code, Cause: bad.Msg})
	}
	t.Check(err)
	t.module, t.uses = module, findUses(module)
	t.globals = make([]Value, len(module.Scope.Locals))
	for _, symbol := range module.Scope.Locals {
		if symbol.Name == "__name__" {
			t.globals[symbol.Index] = Str(mainModule)
		}
	}
	c := &compiler{t: t, module: module, code: &code{name: "<module>", scope: module.Scope}}
	if t.env.Program.Notebook != nil {
		t.code = c.code
		t.poll(0)
		t.runCells(c)
		return
	}
	body := c.block(module.Body)
	t.code = c.code
	t.poll(0)
	body(new(frame))
}

// Unsupported says why the interpreter abstains on a node, whatever its children
// are, or returns "" if it runs it. The checker asks it of every node.
func Unsupported(node syntax.Node) string {
	what := ""
	switch n := node.(type) {
	case *syntax.FunctionDef:
		what = choose(n.Async, "async", choose(len(n.TypeParams) > 0, "a type parameter", ""))
	case *syntax.ClassDef:
		what = unsupportedClass(n)
	case *syntax.For:
		what = choose(n.Async, "async", "")
	case *syntax.With:
		what = choose(n.Async, "async", "")
	case *syntax.Await:
		what = "async"
	case *syntax.TypeAlias:
		what = "a type statement"
	case *syntax.Try:
		what = choose(n.Star, "except*", "")
	case *syntax.ImportFrom:
		what = choose(n.Level > 0, "a relative import", choose(n.Names[0].Name == "*", "import *", ""))
	case *syntax.GeneratorExp:
		what = choose(n.Scope.Coroutine, "async", "")
	case *syntax.Constant:
		switch v := n.Value.(type) {
		case syntax.Imaginary:
			what = "a complex number"
		case syntax.Surrogates:
			what = "a string with a lone surrogate"
		case syntax.NamedEscapes:
			what = fmt.Sprintf(`the escape \N{%s}`, string(v))
		}
	}
	if what == "" {
		return ""
	}
	return what + " is not supported"
}

func choose[T any](first bool, a, b T) T {
	if first {
		return a
	}
	return b
}

// enter starts a node, and abstains if it is not supported.
func (c *compiler) enter(node syntax.Node) {
	if cause := Unsupported(node); cause != "" {
		c.t.pos = node.Position()
		c.t.Abstain("%s", cause)
	}
	c.depth++
	c.code.height = max(c.code.height, c.depth)
}

func (c *compiler) leave() { c.depth-- }

// inside compiles the body of a nested scope.
func (c *compiler) inside(scope *syntax.Scope, name string, compile func()) *code {
	outer, depth := c.code, c.depth
	inner := &code{name: name, qualified: name, scope: scope}
	switch kind := outer.scope.Kind; {
	case kind == syntax.ModuleScope:
	case kind == syntax.ComprehensionScope || outer.qualified == "":
		inner.qualified = ""
	case kind == syntax.ClassScope:
		inner.qualified = outer.qualified + "." + name
	default:
		inner.qualified = outer.qualified + ".<locals>." + name
	}
	for _, symbol := range scope.Locals {
		if symbol.Storage == syntax.InCell {
			inner.cells = append(inner.cells, symbol.Index)
		}
	}
	c.code, c.depth = inner, 2
	compile()
	c.code, c.depth = outer, depth
	return inner
}

// code is what the compiler knows of a scope.
type code struct {
	// qualified is "" where CPython's __qualname__ is not reproduced.
	name, qualified string
	scope           *syntax.Scope
	cells           []int
	// height is the depth of its deepest node.
	height int
	// mutates says that it may change something other than its own variables, calls aside.
	mutates bool
	// lazy marks a generator expression.
	lazy bool

	body statement
	// parts are the elements of the tuple that a lambda returns.
	parts  []expression
	params *parameters
	// key is what a lambda returns or a generator expression yields, if that can be glimpsed.
	key glimpsedKey
	// measures marks a lambda that onlyMeasures its argument, so that calling it twice changes nothing.
	measures bool
}

// capture collects the cells that a nested scope takes from the frame around it.
func (c *code) capture(f *frame) []*cell {
	if len(c.scope.Frees) == 0 {
		return nil
	}
	frees := make([]*cell, len(c.scope.Frees))
	for i, symbol := range c.scope.Frees {
		frees[i] = f.cell(symbol.Outer)
	}
	return frees
}

func (f *frame) cell(symbol *syntax.Symbol) *cell {
	if symbol.Storage == syntax.InFree {
		return f.frees[symbol.Index]
	}
	return f.vars[symbol.Index].(*cell)
}

// makeCells comes after the arguments are in place.
func (c *code) makeCells(f *frame) {
	for _, i := range c.cells {
		f.vars[i] = &cell{f.vars[i]}
	}
}

func (t *Thread) newFrame(c *code, frees []*cell) *frame {
	var f *frame
	if n := len(t.frames); n > 0 {
		f, t.frames = t.frames[n-1], t.frames[:n-1]
	} else {
		f = new(frame)
	}
	if size := len(c.scope.Locals); size <= cap(f.vars) {
		f.vars = f.vars[:size]
	} else {
		f.vars = make([]Value, size)
	}
	f.frees = frees
	return f
}

// recycle takes back a frame. One that an exception cut short is left to the collector.
func (t *Thread) recycle(f *frame) {
	for i := len(f.vars) - 1; i >= 0; i-- { // a few stores cost less than clear's call
		f.vars[i] = nil
	}
	f.result, f.frees = nil, nil
	t.frames = append(t.frames, f)
}

// push starts a call, and pop ends it.
func (t *Thread) push(c *code) {
	t.callers = append(t.callers, t.place)
	t.code = c
	t.stack += c.height
	if t.ticks--; t.ticks < 0 || t.stack > t.stackChecked || len(t.callers) >= t.recursionLimit {
		t.checkDepth()
	}
}

func (t *Thread) pop() {
	last := len(t.callers) - 1
	t.place, t.callers = t.callers[last], t.callers[:last]
}

func (t *Thread) checkDepth() {
	if len(t.callers) >= t.recursionLimit {
		t.pop()
		// CPython counts its libraries' frames too, so the depth must not be seen.
		if t.InTry() || t.wroteDeep {
			t.AbstainHint("use a loop in place of the recursion", "what happens at the recursion limit is not reproduced")
		}
		t.RaiseInexact(RecursionError, "maximum recursion depth exceeded")
	}
	t.stackChecked = max(t.stackChecked, t.stack+256)
	t.poll(0)
}
