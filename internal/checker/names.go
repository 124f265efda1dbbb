package checker

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/skilleffect/skilleffect/internal/advice"
	"github.com/skilleffect/skilleffect/internal/ir"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/syntax"
	"github.com/skilleffect/skilleffect/internal/vm"
)

func (a *analysis) load(n *syntax.Name) value {
	symbol := n.Sym.Owner()
	v := a.variables[symbol]
	switch {
	case !v.isNothing():
		v.loose = v.loose || a.shared[n.ID]
		return v
	case symbol.Storage != syntax.InGlobal:
		return anything
	case n.ID == "__name__":
		return constant(vm.Str("__main__"))
	}
	builtins := a.library.Module("builtins")
	if member := builtins.Member(n.ID); member != nil {
		v = a.member(member, nil)
		v.loose = v.loose || symbol.Bound
		return v
	}
	// Any other name raises NameError when it is reached, as it does in CPython.
	if !symbol.Bound && n.ID != "super" && vm.IsCPythonBuiltin(n.ID) {
		a.abstain(n.Pos, job.CodeUnsupported, nearest(n.ID, memberNames(builtins)), "%s is not supported", n.ID)
		return constant(refused{})
	}
	if !symbol.Bound && !vm.IsCPythonBuiltin(n.ID) && !strings.HasPrefix(n.ID, "__") && a.undefined[n.Line] == nil {
		a.undefined[n.Line] = n
	}
	return anything
}

// refused stands for what has been reported, so that its uses are not reported too.
type refused struct{ symbolic }

func (a *analysis) importModule(pos syntax.Pos, name string) value {
	if module := a.library.Module(name); module != nil {
		return constant(module)
	}
	var names []string
	for namespace := range a.library.All() {
		if namespace.Class == nil && namespace.Name != "builtins" && namespace.Name[0] != '_' && !strings.Contains(namespace.Name, ".") {
			names = append(names, namespace.Name)
		}
	}
	slices.Sort(names)
	hint := cmp.Or(advice.ForModule(name), "the supported modules are "+strings.Join(names, ", "))
	a.abstain(pos, job.CodeUnsupported, hint, "the module %s is not supported", name)
	return constant(refused{})
}

func (a *analysis) imports(n *syntax.Import) {
	for _, alias := range n.Names {
		module := a.importModule(alias.Pos, alias.Name)
		if _, found := module.constants[0].(*vm.Namespace); found && alias.Asname == "" {
			module = a.importModule(alias.Pos, alias.Target.ID)
		}
		a.assign(alias.Target, module)
	}
}

func (a *analysis) importFrom(n *syntax.ImportFrom) {
	module := constant(refused{})
	if n.Level == 0 && n.Module != "__future__" {
		module = a.importModule(n.Pos, n.Module)
	}
	for _, alias := range n.Names {
		if alias.Target != nil {
			a.assign(alias.Target, a.attribute(module, alias.Name, alias.Pos))
		}
	}
}

// member is the value of an audited name. Self is nil for a module's.
func (a *analysis) member(m *vm.Builtin, self *value) value {
	switch {
	case m.Value != nil:
		switch m.Value.(type) {
		case *vm.Type, *vm.Builtin, vm.Str, vm.Int, vm.Float:
			return constant(m.Value)
		}
		return ofKind(m.Value.Type()).loosened()
	case m.Get == nil && self == nil:
		return constant(m)
	case m.Get == nil:
		return constant(&method{member: m, self: *self})
	case m.Effect != vm.Pure && m.Effect != vm.Inspects && m.Qualified() != "sys.argv":
		return ofKind(m.Returns)
	case self == nil:
		return a.compute(ofKind(m.Returns), nil, func(t *vm.Thread, _ []vm.Value) vm.Value { return m.Get(t, nil) })
	}
	return a.compute(ofKind(m.Returns), []value{*self}, func(t *vm.Thread, args []vm.Value) vm.Value { return vm.Attr(t, args[0], m.Name) })
}

// attribute resolves v.name. It must exist on one of v's kinds if they are
// known, and otherwise in some table, an input's header or the program.
func (a *analysis) attribute(v value, name string, pos syntax.Pos) value {
	var results []value
	var missing *vm.Namespace
	kinds, sure := slices.Clip(v.kinds), !v.unknown && !v.loose && !v.isNothing()
	for _, c := range v.constants {
		switch c := c.(type) {
		case refused:
			return constant(c)
		case *commandLine:
			results = append(results, a.option(c, name))
		case *vm.Namespace:
			results = append(results, a.moduleAttribute(c, name, pos))
		case *vm.Type:
			if m := a.library.Class(c).Member(name); m != nil && m.Static {
				results = append(results, a.member(m, &value{constants: []vm.Value{c}}))
			} else if m != nil || isIntrinsic(name) {
				results = append(results, anything)
			} else {
				missing = a.library.Class(c)
			}
		default:
			if isSymbolic(c) {
				sure, v.unknown = false, true
			} else if c != vm.None {
				kinds = addKind(kinds, c.Type())
			}
		}
	}
	for _, kind := range kinds {
		if m := a.library.Class(kind).Member(name); m != nil {
			results = append(results, a.member(m, v.only(kind)))
		} else {
			missing = a.library.Class(kind)
		}
	}
	if len(results) > 0 && !v.unknown {
		result := join(results...)
		result.loose = result.loose || v.loose
		return result
	}
	// A kind also stands for its subclasses.
	candidates := slices.DeleteFunc(a.library.Named(name), func(m *vm.Builtin) bool {
		return sure && missing != nil && !m.Class.Is(missing.Class)
	})
	switch {
	case len(results) > 0 || len(candidates) > 0 || isIntrinsic(name):
	case sure && missing != nil && !missing.Dynamic:
		a.refuseAttribute(doubt{pos, name, missing})
		return constant(refused{})
	default:
		a.doubts = append(a.doubts, doubt{pos, name, missing})
	}
	if len(candidates) == 0 || candidates[0].Call == nil {
		// Some library has a property of most common names, so the program's own field comes first.
		if field, stored := a.fields[name]; stored {
			return a.bindAll(field)
		}
		return anything
	}
	return constant(&guess{name: name, candidates: candidates, self: v})
}

// only is the part of v that has one kind.
func (v value) only(kind *vm.Type) *value {
	part := value{loose: v.loose, unknown: v.unknown, element: v.element, from: v.from}
	if slices.Contains(v.kinds, kind) {
		part.kinds = []*vm.Type{kind}
	}
	for _, c := range v.constants {
		if c.Type() == kind {
			part.constants = append(part.constants, c)
		}
	}
	return &part
}

func (a *analysis) moduleAttribute(module *vm.Namespace, name string, pos syntax.Pos) value {
	if m := module.Member(name); m != nil {
		return a.member(m, nil)
	}
	if below := a.library.Module(module.Name + "." + name); below != nil {
		return constant(below)
	}
	a.abstain(pos, job.CodeUnsupported, nearest(name, memberNames(module)), "%s.%s is not supported", module.Name, name)
	return constant(refused{})
}

// isIntrinsic names the attributes that the interpreter's own objects have without a table.
func isIntrinsic(name string) bool {
	switch name {
	case "__name__", "__class__", "__init__", "__doc__", "__dict__", "__cause__", "args", "errno", "strerror", "filename",
		"_asdict", "_replace", "_fields", "_make", "Index":
		return true
	}
	return false
}

type doubt struct {
	pos  syntax.Pos
	name string
	// on is the receiver's class, if known.
	on *vm.Namespace
}

// define notes text that could become an attribute: as it is, as a list of
// fields, or tidied in the usual way for a column's name.
func (a *analysis) define(text string) {
	words := strings.FieldsFunc(text, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	joined := strings.Join(words, "_")
	for _, word := range append(words, joined, strings.ToLower(joined)) {
		a.defined[word] = true
	}
}

func (a *analysis) settleDoubts() {
	// After another refusal, headers may be unread and values may come from what was refused.
	excused := len(a.diagnostics) > 0
	// A missing file has no header, and reading it will raise before its columns are used.
	if !excused && slices.ContainsFunc(a.reads, func(r *read) bool { return a.files.seen[r.call.Path].Kind == ir.Absent }) {
		return
	}
	for _, d := range a.doubts {
		positional := strings.Trim(d.name, "_0123456789") == "" // as itertuples names a column
		// merge, melt and value_counts make up these labels.
		derived := a.defined[strings.TrimSuffix(d.name, "_x")] || a.defined[strings.TrimSuffix(d.name, "_y")] ||
			d.name == "variable" || d.name == "value" || d.name == "proportion"
		if !a.defined[d.name] && !derived && !positional && (!excused || d.on != nil || advice.ForName(d.name) != "") {
			a.refuseAttribute(d)
		}
	}
}

func (a *analysis) refuseAttribute(d doubt) {
	if len(a.diagnostics) >= maxDiagnostics {
		return
	}
	if d.on != nil {
		a.abstain(d.pos, job.CodeUnsupported, nearest(d.name, memberNames(d.on)), "%s.%s is not supported", d.on.Class.Name, d.name)
		return
	}
	var names []string
	for namespace := range a.library.All() {
		if namespace.Class != nil {
			names = append(names, memberNames(namespace)...)
		}
	}
	a.abstain(d.pos, job.CodeUnsupported, nearest(d.name, names), "the attribute %s is not supported on any object", d.name)
}

func describe(c vm.Value) string {
	switch c := c.(type) {
	case *vm.Namespace:
		return c.Name
	case *vm.Type:
		return c.Name
	case *vm.Builtin:
		return c.String()
	}
	return c.Type().Name
}
