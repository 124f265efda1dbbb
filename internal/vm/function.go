package vm

import (
	"fmt"
	"slices"
	"strings"

	"github.com/skilleffect/skilleffect/internal/syntax"
)

// Function is a def or a lambda.
type Function struct {
	code  *code
	frees []*cell
	// defaults has one entry for each named parameter, nil if it is required.
	defaults []Value
}

// parameters describes the first variables of a function: the named ones, then *args, then **kwargs.
type parameters struct {
	names                      []string
	positionalOnly, positional int
	rest, keywords             bool
}

func (p *parameters) takesExactly(n int) bool {
	return n == p.positional && n == len(p.names) && !p.rest && !p.keywords
}

// Type implements Value.
func (*Function) Type() *Type { return FunctionType }

// Name is __name__.
func (fn *Function) Name() string { return fn.code.name }

// GetAttr implements AttrGetter.
func (fn *Function) GetAttr(_ *Thread, name string) Value {
	if name == "__name__" {
		return Str(fn.code.name)
	}
	return nil
}

// Call implements Callable.
func (fn *Function) Call(t *Thread, args []Value, keywords []Keyword) Value {
	f := t.newFrame(fn.code, fn.frees)
	if len(keywords) == 0 && fn.code.params.takesExactly(len(args)) {
		copy(f.vars, args)
	} else {
		fn.bind(t, f.vars, args, keywords)
	}
	t.stack += libraryNodes
	result := fn.run(t, f)
	t.stack -= libraryNodes
	return result
}

func (fn *Function) run(t *Thread, f *frame) Value {
	c := fn.code
	if c.mutates {
		t.Effect()
	}
	c.makeCells(f)
	if c.scope.Generator {
		return t.newGenerator(c, f)
	}
	t.push(c)
	result := None
	if c.body(f) == flowReturn {
		result = f.result
	}
	t.pop()
	t.recycle(f)
	return result
}

// bind fills in the parameters, and raises as CPython does, in its order.
func (fn *Function) bind(t *Thread, vars, args []Value, keywords []Keyword) {
	p := fn.code.params
	given, next := copy(vars[:p.positional], args), len(p.names)
	if p.rest {
		vars[next] = Tuple(slices.Clone(args[given:]))
		next++
	}
	var extra *Dict
	if p.keywords {
		extra = new(Dict)
		vars[next] = extra
	}
	for _, keyword := range keywords {
		switch i := slices.Index(p.names, keyword.Name); {
		case i >= p.positionalOnly && vars[i] != nil:
			fn.misuse(t, true, "got multiple values for argument '%s'", keyword.Name)
		case i >= p.positionalOnly:
			vars[i] = keyword.Value
		case extra != nil:
			extra.Set(t, Str(keyword.Name), keyword.Value)
		default:
			fn.misuse(t, p.positionalOnly == 0, "got an unexpected keyword argument '%s'", keyword.Name)
		}
	}
	if len(args) > given && !p.rest {
		fn.tooMany(t, len(args))
	}
	fn.fillDefaults(t, vars, given, p.positional, "positional")
	fn.fillDefaults(t, vars, p.positional, len(p.names), "keyword-only")
}

func (fn *Function) fillDefaults(t *Thread, vars []Value, from, to int, kind string) {
	var missing []string
	for i := from; i < to; i++ {
		if vars[i] == nil {
			if vars[i] = fn.defaults[i]; vars[i] == nil {
				missing = append(missing, "'"+fn.code.params.names[i]+"'")
			}
		}
	}
	n := len(missing)
	if n == 0 {
		return
	}
	if n > 1 {
		missing[n-1] = "and " + missing[n-1]
	}
	fn.misuse(t, true, "missing %d required %s %s: %s", n, kind, plural(n, "argument"), strings.Join(missing, choose(n > 2, ", ", " ")))
}

func (fn *Function) tooMany(t *Thread, given int) {
	p := fn.code.params
	takes := fmt.Sprintf("%d positional %s", p.positional, plural(p.positional, "argument"))
	if least := slices.IndexFunc(fn.defaults[:p.positional], func(v Value) bool { return v != nil }); least >= 0 {
		takes = fmt.Sprintf("from %d to %d positional arguments", least, p.positional)
	}
	fn.misuse(t, len(p.names) == p.positional, "takes %s but %d %s given", takes, given, choose(given == 1, "was", "were"))
}

func (fn *Function) misuse(t *Thread, exact bool, format string, args ...any) {
	name := fn.code.qualified
	if name == "" {
		name, exact = fn.code.name, false
	}
	e := NewException(TypeError, "%s() %s", name, fmt.Sprintf(format, args...))
	e.Inexact = !exact
	t.Throw(e)
}

// function compiles the making of a function, whose body the callback compiles.
func (c *compiler) function(scope *syntax.Scope, name string, args *syntax.Arguments, body func() statement) expression {
	p := &parameters{
		positionalOnly: len(args.PosOnlyArgs), positional: len(args.PosOnlyArgs) + len(args.Args),
		rest: args.Vararg != nil, keywords: args.Kwarg != nil,
	}
	for _, arg := range args.All()[:p.positional+len(args.KwOnlyArgs)] {
		p.names = append(p.names, arg.Arg)
	}
	defaults := make([]expression, len(p.names))
	for i, node := range slices.Concat(args.Defaults, args.KwDefaults) {
		if node != nil {
			defaults[p.positional-len(args.Defaults)+i] = c.expr(node)
		}
	}
	compiled := c.inside(scope, name, func() {
		c.code.params = p
		c.code.body = body()
	})
	return func(f *frame) Value {
		fn := &Function{code: compiled, frees: compiled.capture(f), defaults: make([]Value, len(defaults))}
		for i, value := range defaults {
			if value != nil {
				fn.defaults[i] = value(f)
			}
		}
		return fn
	}
}

func (c *compiler) lambda(n *syntax.Lambda) expression {
	return c.function(n.Scope, "<lambda>", n.Args, func() statement {
		if len(n.Scope.Locals) == 1 && c.code.cells == nil && !n.Scope.Generator {
			c.code.key, c.code.measures = c.glimpsers(n.Body), onlyMeasures(c.module, n.Body, n.Scope.Locals[0])
		}
		tuple, ok := n.Body.(*syntax.Tuple)
		if !ok || slices.ContainsFunc(tuple.Elts, isStarred) {
			return c.returning(n.Body)
		}
		parts := c.exprs(tuple.Elts)
		c.code.parts = parts
		return func(f *frame) flow {
			f.result = Tuple(evaluate(f, parts))
			return flowReturn
		}
	})
}

func (c *compiler) def(n *syntax.FunctionDef) statement {
	create := c.function(n.Scope, n.Name.ID, n.Args, func() statement { return c.block(n.Body) })
	annotations := each(n.Args.All(), func(arg *syntax.Arg) statement { return c.annotation(arg.Annotation) })
	returns := c.annotation(n.Returns)
	return c.decorated(n.DecoratorList, n.Name, func(f *frame) Value {
		fn := create(f)
		annotations(f)
		returns(f)
		return fn
	})
}

// decorated binds name to what create returns, after the decorators have wrapped it.
func (c *compiler) decorated(nodes []syntax.Expr, name *syntax.Name, create expression) statement {
	t, decorators, store := c.t, c.exprs(nodes), c.store(name)
	return func(f *frame) flow {
		wrappers := evaluate(f, decorators)
		v := create(f)
		for i, wrapper := range slices.Backward(wrappers) {
			t.pos = nodes[i].Position()
			v = Call(t, wrapper, v)
		}
		store(f, v)
		return flowNext
	}
}

// Call1 is Call with one argument, which a function of the program takes without an allocation.
func Call1(t *Thread, callee, v Value) Value {
	fn, ok := callee.(*Function)
	if !ok || !fn.code.params.takesExactly(1) {
		return Call(t, callee, v)
	}
	f := t.newFrame(fn.code, fn.frees)
	f.vars[0] = v
	t.stack += libraryNodes
	result := fn.run(t, f)
	t.stack -= libraryNodes
	return result
}
