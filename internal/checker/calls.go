package checker

import (
	"slices"

	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/syntax"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// arguments are those of one call.
type arguments struct {
	pos                  syntax.Pos
	positional, keywords []value
	names                []string
	// spread says that a * or ** adds arguments that are not known.
	spread bool
}

func (a *analysis) arguments(n *syntax.Call) *arguments {
	args := &arguments{pos: n.Pos}
	if attribute, ok := n.Func.(*syntax.Attribute); ok && attribute.AttrPos.Line != n.Line {
		args.pos = attribute.AttrPos
	}
	for _, arg := range n.Args {
		starred, ok := arg.(*syntax.Starred)
		if !ok {
			args.positional = append(args.positional, a.eval(arg))
			continue
		}
		a.eval(starred.Value)
		args.spread = true
	}
	for _, keyword := range n.Keywords {
		v := a.eval(keyword.Value)
		if keyword.Arg != "" {
			args.names, args.keywords = append(args.names, keyword.Arg), append(args.keywords, v)
			continue
		}
		var dict *vm.Dict
		if v.isData() && len(v.constants) == 1 {
			dict, _ = v.constants[0].(*vm.Dict)
		}
		if args.spread = args.spread || dict == nil; dict != nil {
			for key, item := range dict.All() {
				name, _ := vm.AsStr(key)
				args.names, args.keywords = append(args.names, name), append(args.keywords, constant(item).loosened())
			}
		}
	}
	return args
}

func (args *arguments) all() []value { return slices.Concat(args.positional, args.keywords) }

// bind gives the value of each named parameter that was passed.
func (args *arguments) bind(m *vm.Builtin) (map[string]value, error) {
	all := args.all()
	indices := make([]vm.Value, len(all))
	for i := range all {
		indices[i] = vm.Int(i)
	}
	bound, err := m.Signature().Bind(args.split(indices))
	named := map[string]value{}
	for i, index := range bound.At {
		if index != nil {
			named[m.Signature().Params[i].Name] = all[index.(vm.Int)]
		}
	}
	for _, keyword := range bound.Keywords {
		named[keyword.Name] = all[keyword.Value.(vm.Int)]
	}
	return named, err
}

// split shapes one value for each argument as the VM passes them.
func (args *arguments) split(all []vm.Value) (positional []vm.Value, keywords []vm.Keyword) {
	for i, name := range args.names {
		keywords = append(keywords, vm.Keyword{Name: name, Value: all[len(args.positional)+i]})
	}
	return slices.Clip(all[:len(args.positional)]), keywords
}

func (args *arguments) withSelf() *arguments {
	extended := *args
	extended.positional = append([]value{anything}, args.positional...)
	return &extended
}

func (a *analysis) call(n *syntax.Call) value {
	callee, args := a.eval(n.Func), a.arguments(n)
	var results []value
	if callee.varies() || callee.isNothing() {
		results = append(results, anything)
	}
	for _, c := range callee.constants {
		results = append(results, a.callConstant(c, args, len(callee.constants) == 1 && !callee.unknown))
	}
	a.noteSideEffects(n, args)
	result := join(results...)
	result.loose = result.loose || callee.loose
	return result
}

// noteSideEffects follows what a call does to, or tells of, a variable.
func (a *analysis) noteSideEffects(n *syntax.Call, args *arguments) {
	switch f := n.Func.(type) {
	case *syntax.Attribute:
		switch f.Attr {
		case "append", "add":
			a.mutate(f.Value, join(args.positional...))
		case "extend":
			a.mutate(f.Value, a.elements(join(args.positional...)))
		case "insert", "update", "setdefault":
			a.mutate(f.Value, anything)
		case "sort", "reverse", "pop", "remove", "clear", "popitem":
			a.mutate(f.Value, a.elements(a.variableOf(f.Value)))
		}
	case *syntax.Name:
		if len(n.Args) > 0 && (f.ID == "isinstance" || f.ID == "hasattr" || f.ID == "type") {
			a.loosen(n.Args[0])
		}
	}
}

// callConstant calls one thing that the callee may be. Sure says that it is the only one.
func (a *analysis) callConstant(c vm.Value, args *arguments, sure bool) value {
	switch c := c.(type) {
	case refused:
		return constant(c)
	case *function:
		return a.walk(c, args)
	case bound:
		if params := c.params.All(); len(params) > 0 && (params[0].Arg == "self" || params[0].Arg == "cls") {
			args = args.withSelf()
		}
		return a.walk(c.function, args)
	case *class:
		for _, init := range c.init.constants {
			a.callConstant(init, args.withSelf(), false)
		}
	case *vm.Builtin:
		return a.invoke(c, nil, args, sure)
	case *method:
		return a.invoke(c.member, &c.self, args, sure && !c.self.loose && !c.self.unknown)
	case *guess:
		return a.callGuess(c, args)
	case *vm.Type:
		if constructor := a.library.Class(c).New; constructor != nil {
			return a.invoke(constructor, &value{constants: []vm.Value{c}}, args, sure)
		}
		if sure && !c.Is(vm.BaseException) {
			a.abstain(args.pos, job.CodeUnsupported, seeReference, "calling %s() is not supported", c)
			return constant(refused{})
		}
	}
	return anything
}

// callGuess needs some method of that name to take the arguments.
func (a *analysis) callGuess(g *guess, args *arguments) value {
	for _, c := range a.bindAll(a.fields[g.name]).constants {
		if _, again := c.(*guess); !again {
			a.callConstant(c, args, false)
		}
	}
	_, own := a.fields[g.name]
	result := anything.readFrom(g.self.from)
	fitting := slices.DeleteFunc(slices.Clone(g.candidates), func(m *vm.Builtin) bool {
		_, err := args.bind(m)
		return m.Call != nil && err != nil && !args.spread
	})
	switch {
	case len(fitting) == 0 && !own:
		a.invoke(g.candidates[0], &g.self, args, true)
	case len(fitting) > 0 && !own && !slices.ContainsFunc(fitting, func(m *vm.Builtin) bool { return m.Effect != fitting[0].Effect }):
		touched, _ := a.touch(fitting[0], &g.self, args)
		result = result.readFrom(touched.from)
	}
	a.callBack(args)
	return result
}

// callBack walks the functions that are handed to a library.
func (a *analysis) callBack(args *arguments) {
	for _, arg := range args.all() {
		for _, c := range arg.constants {
			if f, ok := c.(*function); ok {
				a.maybe(func() { a.walk(f, nil) })
			}
		}
	}
}

// invoke checks a call of an audited member, and says what it gives.
func (a *analysis) invoke(m *vm.Builtin, self *value, args *arguments, sure bool) value {
	if self == nil && m.Class != nil {
		return anything // a method taken from its class; the VM checks its receiver
	}
	if _, err := args.bind(m); err != nil && !args.spread {
		if sure || a.noneTakes(m, args) {
			a.refuseCall(m, args, err)
		}
		return ofKind(m.Returns)
	}
	a.makesDirectories = a.makesDirectories || m.Name == "makedirs" || m.Name == "mkdir"
	if result, touched := a.touch(m, self, args); touched {
		return result
	}
	if result, ok := a.parseCommandLine(m, args); ok {
		return result
	}
	if result, ok := a.evaluate(m, self, args); ok {
		return result
	}
	from := a.hand(m, self, args)
	if result, ok := a.passThrough(m, self, args); ok {
		return result
	}
	a.callBack(args)
	return ofKind(m.Returns).readFrom(from)
}

func (a *analysis) noneTakes(m *vm.Builtin, args *arguments) bool {
	return m.Class != nil && !slices.ContainsFunc(a.library.Named(m.Name), func(other *vm.Builtin) bool {
		_, err := args.bind(other)
		return err == nil
	})
}

// evaluate calls a member that changes nothing, if its arguments are constants.
func (a *analysis) evaluate(m *vm.Builtin, self *value, args *arguments) (value, bool) {
	if m.Effect != vm.Pure && (m.Effect != vm.Inspects || a.dead) || args.spread {
		return anything, false
	}
	operands := args.all()
	for _, operand := range operands {
		if slices.ContainsFunc(operand.constants, hasEffects) {
			return anything, false
		}
	}
	if self != nil {
		operands = append(operands, *self)
	}
	result, ok := a.fold(operands, func(t *vm.Thread, all []vm.Value) value {
		var receiver vm.Value
		if self != nil {
			receiver = all[len(all)-1]
		}
		positional, keywords := args.split(all)
		return keep(t, m.Invoke(t, receiver, positional, keywords))
	})
	// A listing that found nothing stays empty. What list() makes is there to be filled.
	if slices.ContainsFunc(result.allKinds(), isMutable) && (len(args.positional) == 0 || !a.contents(result).isNothing()) {
		result.loose = true
	}
	if m.Effect == vm.Inspects {
		if a.failed(args.pos, a.files.refused) {
			result, ok = constant(refused{}), true
		} else if slices.ContainsFunc(operands, func(v value) bool { return !v.isData() }) {
			a.unbounded(m, args.pos, operands...)
		}
		a.files.refused = nil
	}
	return result, ok
}

// hasEffects finds a function that a pure member must not be given to call.
func hasEffects(c vm.Value) bool {
	m, ok := c.(*vm.Builtin)
	return ok && m.Effect != vm.Pure
}

// passThrough follows elements through the builtins that only rearrange them.
func (a *analysis) passThrough(m *vm.Builtin, self *value, args *arguments) (value, bool) {
	element := func(i int) value { return a.elements(args.positional[i]) }
	tuples := func(items ...value) value { return holding(nil, value{kinds: []*vm.Type{vm.TupleType}, items: items}) }
	name, count := m.Qualified(), len(args.positional)
	switch {
	case args.spread:
	case count == 0 && (name == "builtins.dict.items" || name == "builtins.dict.keys" || name == "builtins.dict.values"):
		return a.fold([]value{*self}, func(t *vm.Thread, all []vm.Value) value { return keep(t, m.Invoke(t, all[0], nil, nil)) })
	case count == 0:
	case name == "builtins.sorted" || name == "builtins.list" || name == "builtins.tuple" || name == "builtins.set" ||
		name == "builtins.reversed" || name == "builtins.iter":
		a.callBack(args)
		return holding(m.Returns, element(0)).loosened(), true
	case count == 1 && (name == "builtins.next" || name == "builtins.min" || name == "builtins.max") && !slices.Contains(args.names, "default"):
		a.callBack(args)
		return element(0).loosened(), true
	case name == "builtins.map" && count == 2:
		var results []value
		for _, f := range args.positional[0].constants {
			a.maybe(func() {
				results = append(results, a.callConstant(f, &arguments{pos: args.pos, positional: []value{element(1)}}, false))
			})
		}
		if !args.positional[0].varies() {
			return holding(nil, join(results...)), true
		}
	case name == "builtins.enumerate":
		return tuples(ofKind(vm.IntType), element(0).loosened()), true
	case name == "builtins.zip":
		items := make([]value, count)
		for i := range items {
			items[i] = element(i).loosened()
		}
		return tuples(items...), true
	}
	return anything, false
}
