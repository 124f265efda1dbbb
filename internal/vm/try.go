package vm

import (
	"slices"

	"github.com/skilleffect/skilleffect/internal/syntax"
)

func (c *compiler) raise(n *syntax.Raise) statement {
	t, raised, cause := c.t, c.expr(n.Exc), c.expr(n.Cause)
	if n.Exc == nil {
		return func(*frame) flow {
			if t.pos = n.Pos; t.handling == nil {
				t.Raise(RuntimeError, "No active exception to reraise")
			}
			panic(t.handling)
		}
	}
	return func(f *frame) flow {
		v, from := raised(f), cause(f)
		t.pos = n.Pos
		e := t.instantiate(v, "exceptions must derive from BaseException")
		if n.Cause != nil {
			if e.cause, e.hideContext = nil, true; from != None {
				e.cause = t.instantiate(from, "exception causes must derive from BaseException")
			}
		}
		panic(t.Throw(e))
	}
}

func (t *Thread) instantiate(v Value, complaint string) *Exception {
	if class, ok := v.(*Type); ok && class.Is(BaseException) {
		v = Call(t, class)
	}
	e, ok := v.(*Exception)
	if !ok {
		if IsInstance(v, BaseException) {
			t.Abstain("raising this %s is not supported", v.Type().Name)
		}
		t.Raise(TypeError, "%s", complaint)
	}
	return e
}

func (c *compiler) assert(n *syntax.Assert) statement {
	t, test, message := c.t, c.cond(n.Test), c.expr(n.Msg)
	return func(f *frame) flow {
		if test(f) {
			return flowNext
		}
		e := &Exception{Class: AssertionError}
		if n.Msg != nil {
			e.Args = Tuple{message(f)}
		}
		t.pos = n.Pos
		panic(t.Throw(e))
	}
}

// guarded runs body, and returns how it ended or what it raised.
func (t *Thread) guarded(f *frame, body statement) (ended flow, raised *Exception) {
	raised = t.Try(func() { ended = body(f) })
	return ended, raised
}

// handle runs body while e is the exception being handled.
func (t *Thread) handle(f *frame, e *Exception, body statement) flow {
	outer := t.handling
	t.handling = e
	ended := body(f)
	t.handling = outer
	return ended
}

func (c *compiler) try(n *syntax.Try) statement {
	// Catching takes several frames of the Go stack.
	c.depth += 3
	defer func() { c.depth -= 3 }()
	body := c.block(n.Body)
	if len(n.Handlers) > 0 {
		body = c.except(body, n)
	}
	if len(n.Finalbody) == 0 {
		return body
	}
	t, final := c.t, c.block(n.Finalbody)
	body = c.cleanup(body)
	return func(f *frame) flow {
		ended, raised := t.guarded(f, body)
		result := f.result
		if last := t.handle(f, choose(raised != nil, raised, t.handling), final); last != flowNext {
			return last
		}
		if raised != nil {
			panic(raised)
		}
		f.result = result
		return ended
	}
}

func (c *compiler) except(body statement, n *syntax.Try) statement {
	t, orelse := c.t, c.block(n.Orelse)
	classes, handlers := make([]expression, len(n.Handlers)), make([]statement, len(n.Handlers))
	for i, handler := range n.Handlers {
		classes[i], handlers[i] = c.expr(handler.Type), c.handler(handler)
	}
	if slices.ContainsFunc(n.Handlers, mayCatchClose) {
		body = c.cleanup(body)
	}
	dispatch := func(f *frame) flow {
		raised := t.handling
		for i, handler := range n.Handlers {
			class := classes[i](f)
			if t.pos = handler.Pos; handler.Type == nil || t.matches(raised, class) {
				return handlers[i](f)
			}
		}
		panic(raised)
	}
	return func(f *frame) flow {
		ended, raised := t.guarded(f, body)
		if raised != nil {
			return t.handle(f, raised, dispatch)
		}
		if ended != flowNext {
			return ended
		}
		return orelse(f)
	}
}

// mayCatchClose reports whether a handler may see the GeneratorExit of an abandoned generator.
func mayCatchClose(handler *syntax.ExceptHandler) bool {
	found := handler.Type == nil
	if !found {
		syntax.Walk(handler.Type, func(node syntax.Node) bool {
			name, ok := node.(*syntax.Name)
			found = found || ok && (name.ID == "BaseException" || name.ID == "GeneratorExit")
			return true
		})
	}
	return found
}

func (t *Thread) matches(e *Exception, classes Value) bool {
	options, ok := classes.(Tuple)
	if !ok {
		options = Tuple{classes}
	}
	matched := false
	for _, option := range options {
		class, ok := option.(*Type)
		if !ok && IsCore(option) {
			t.Raise(TypeError, "catching classes that do not inherit from BaseException is not allowed")
		}
		if !ok || !class.Is(BaseException) {
			t.Abstain("catching something that is not an exception class is not supported")
		}
		matched = matched || e.Class.Is(class)
	}
	return matched
}

func (c *compiler) handler(n *syntax.ExceptHandler) statement {
	t, body := c.t, c.block(n.Body)
	if n.Name == nil {
		return body
	}
	store := c.store(n.Name)
	return func(f *frame) flow {
		store(f, t.handling)
		defer store(f, nil)
		return body(f)
	}
}

func (c *compiler) with(items []*syntax.WithItem, nodes []syntax.Stmt) statement {
	if len(items) == 0 {
		return c.block(nodes)
	}
	c.depth += 4
	defer func() { c.depth -= 4 }()
	t, item := c.t, items[0]
	pos, value, body := item.ContextExpr.Position(), c.expr(item.ContextExpr), c.with(items[1:], nodes)
	target := func(*frame, Value) {}
	if item.OptionalVars != nil {
		target = c.target(item.OptionalVars)
	}
	return func(f *frame) (ended flow) {
		v := value(f)
		t.pos = pos
		manager, ok := v.(ContextManager)
		if !ok {
			t.lacks(v, "a with statement on", "'%s' object does not support the context manager protocol")
		}
		entered := manager.Enter(t)
		raised := t.uncaught(func() {
			target(f, entered)
			ended = body(f)
		})
		t.pos = pos
		t.handle(f, choose(raised != nil, raised, t.handling), func(*frame) flow {
			if swallowed := manager.Exit(t, raised); raised != nil && !swallowed {
				panic(raised)
			}
			return flowNext
		})
		return ended
	}
}
