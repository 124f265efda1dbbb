package replay

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/skilleffect/skilleffect/internal/syntax"
)

// summary is what the text of one top-level statement shows.
type summary struct {
	// reads are the globals whose earlier value it may use, and latent those that its code may use at any later time.
	reads, latent names
	// binds are the globals that it may assign or delete, and definite those that it does if it completes.
	binds, definite names
	// filled are the globals whose own object it changes, as by append, and rebound those that it assigns other than by an operator.
	filled, rebound names
	// shared are the globals that its code may assign later.
	shared names
	// called are called directly. Unlisted are used other than to take a listed attribute.
	called, unlisted names
	// impure says that it may change any other object, and carries that it may hand on code which does.
	impure, carries bool
	// ambient says that it changes or reads more than its names show.
	ambient bool
}

type summariser struct {
	summary
	globals *syntax.Scope
	// assigned are certain to have been assigned by this statement, at the node being visited.
	assigned names
	deferred bool
	// managed is the expression of the innermost with item.
	managed syntax.Expr
}

func summarise(node syntax.Stmt, globals *syntax.Scope) summary {
	s := &summariser{globals: globals, assigned: names{}, summary: summary{
		reads: names{}, latent: names{}, binds: names{}, filled: names{}, rebound: names{},
		shared: names{}, called: names{}, unlisted: names{},
	}}
	s.visit(node)
	s.definite = s.assigned
	return s.summary
}

// maybe visits what may not run, or not to its end.
func (s *summariser) maybe(visit func()) {
	outer := s.assigned
	s.assigned = names{}
	if len(outer) < 64 { // forgetting only makes more run, and keeps the cost linear
		maps.Copy(s.assigned, outer)
	}
	visit()
	s.assigned = outer
}

func (s *summariser) block(first syntax.Expr, body []syntax.Stmt) {
	s.maybe(func() {
		s.exprs(first)
		for _, stmt := range body {
			s.visit(stmt)
		}
	})
}

func (s *summariser) exprs(exprs ...syntax.Expr) {
	for _, e := range exprs {
		if e != nil {
			s.visit(e)
		}
	}
}

// later visits code that may run after the statement has ended.
func (s *summariser) later(node syntax.Node, name *syntax.Name) {
	deferred, impure := s.deferred, s.impure
	s.deferred, s.impure = true, false
	syntax.Children(node, func(child syntax.Node) {
		if child != syntax.Node(name) {
			s.visit(child)
		}
	})
	s.carries = s.carries || s.impure
	s.deferred, s.impure = deferred, impure || s.impure
	if name != nil {
		s.visit(name)
	}
}

func (s *summariser) visit(node syntax.Node) {
	switch n := node.(type) {
	case *syntax.Name:
		s.name(n, true)
	case *syntax.Attribute:
		s.attribute(n, false)
	case *syntax.Call:
		s.call(n)
	case *syntax.Subscript:
		if n.Ctx != syntax.Load {
			s.fill(n.Value)
		}
		s.exprs(n.Value, n.Slice)
	case *syntax.NamedExpr:
		s.maybe(func() { s.exprs(n.Value, n.Target) })
	case *syntax.Lambda, *syntax.GeneratorExp:
		s.later(n, nil)
	case syntax.Stmt:
		s.statement(n)
	case syntax.Expr:
		syntax.Children(n, s.visit)
	default:
		s.maybe(func() { syntax.Children(n, s.visit) })
	}
}

func (s *summariser) statement(stmt syntax.Stmt) {
	switch n := stmt.(type) {
	case *syntax.Assign:
		s.exprs(n.Value)
		s.exprs(n.Targets...)
	case *syntax.AnnAssign:
		if s.exprs(n.Value, n.Annotation); n.Value != nil || !isName(n.Target) {
			s.exprs(n.Target)
		}
	case *syntax.AugAssign:
		s.augmented(n)
	case *syntax.If:
		s.exprs(n.Test)
		s.block(nil, n.Body)
		s.block(nil, n.Orelse)
	case *syntax.For:
		s.exprs(n.Iter)
		s.block(n.Target, n.Body)
		s.block(nil, n.Orelse)
	case *syntax.While:
		s.block(n.Test, n.Body)
		s.block(nil, n.Orelse)
	case *syntax.With:
		s.with(n.Items, n.Body)
	case *syntax.Try:
		for _, handler := range n.Handlers {
			s.visit(handler)
		}
		for _, body := range [][]syntax.Stmt{n.Body, n.Orelse, n.Finalbody} {
			s.block(nil, body)
		}
	case *syntax.FunctionDef:
		s.impure = s.impure || len(n.DecoratorList) > 0
		s.later(n, n.Name)
	case *syntax.ClassDef:
		s.impure, s.carries = true, true
		s.later(n, n.Name)
	case *syntax.Import:
		for _, alias := range n.Names {
			s.imported(alias, importedModule(alias))
		}
	case *syntax.ImportFrom:
		for _, alias := range n.Names {
			s.imported(alias, importedMember(n.Module, alias.Name))
		}
	case *syntax.ExprStmt, *syntax.Return, *syntax.Assert, *syntax.Raise, *syntax.Delete, *syntax.Pass, *syntax.Break, *syntax.Continue:
		syntax.Children(n, s.visit)
	default: // match, global and nonlocal
		s.ambient = true
		syntax.Children(n, func(child syntax.Node) { s.maybe(func() { s.visit(child) }) })
	}
}

// fill notes a change to the object that an expression gives.
func (s *summariser) fill(e syntax.Expr) {
	if name, ok := e.(*syntax.Name); ok && name.Sym.Storage == syntax.InGlobal && !s.deferred {
		s.filled[name.Sym] = true
	} else {
		s.impure = true
	}
}

func (s *summariser) augmented(n *syntax.AugAssign) {
	s.fill(n.Target)
	name, ok := n.Target.(*syntax.Name)
	if !ok {
		s.exprs(n.Value, n.Target)
		return
	}
	s.read(name.Sym, true)
	s.visit(n.Value)
	rebound := s.rebound[name.Sym]
	s.visit(name)
	s.rebound[name.Sym] = rebound
}

// isOpen is true of the builtin, and of a function or a method of that name.
func isOpen(callee syntax.Expr) bool {
	if name, ok := callee.(*syntax.Name); ok {
		return name.ID == "open" && !name.Sym.Bound
	}
	method, ok := callee.(*syntax.Attribute)
	return ok && method.Attr == "open"
}

// with is sure to assign only its first name, since that manager may swallow an exception.
func (s *summariser) with(items []*syntax.WithItem, body []syntax.Stmt) {
	if len(items) == 0 {
		s.block(nil, body)
		return
	}
	s.managed = items[0].ContextExpr
	call, _ := s.managed.(*syntax.Call)
	s.impure = s.impure || call == nil || !isOpen(call.Func)
	s.exprs(items[0].ContextExpr, items[0].OptionalVars)
	s.maybe(func() { s.with(items[1:], body) })
}

// imported makes an import run, unless a function imports a name that is harmless.
func (s *summariser) imported(alias *syntax.Alias, v variable) {
	s.ambient = s.ambient || !s.deferred || v.kind != constant
	s.visit(alias.Target)
}

func (s *summariser) name(n *syntax.Name, unlisted bool) {
	switch {
	case n.Sym.Storage != syntax.InGlobal:
	case n.Ctx != syntax.Store && listed(reflective, n.ID):
		s.readNamed(nil)
	case n.Ctx == syntax.Load:
		s.read(n.Sym, unlisted)
	case s.deferred:
		s.ambient, s.shared[n.Sym], s.latent[n.Sym] = true, true, true
	case n.Ctx == syntax.Del:
		s.reads[n.Sym], s.binds[n.Sym], s.rebound[n.Sym] = true, true, true
	default:
		s.binds[n.Sym], s.assigned[n.Sym], s.rebound[n.Sym] = true, true, true
	}
}

func (s *summariser) read(name *syntax.Symbol, unlisted bool) {
	switch {
	case name.Storage != syntax.InGlobal:
		return
	case s.deferred:
		s.latent[name], s.reads[name] = true, true
	case !s.assigned[name]:
		s.reads[name] = true
	}
	s.unlisted[name] = s.unlisted[name] || unlisted
}

// readNamed notes code that finds variables by name: any of them, unless it is given a constant text.
func (s *summariser) readNamed(args []syntax.Expr) {
	text, known := "", false
	if len(args) > 0 {
		text, known = textOf(args[0])
	}
	s.ambient = s.ambient || !known
	s.impure = s.impure || strings.Contains(text, "@") && strings.Contains(text, "(")
	words := strings.FieldsFunc(text, func(r rune) bool {
		return r != '_' && r <= unicode.MaxASCII && !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
	for _, name := range s.globals.Locals {
		if !known || slices.Contains(words, name.Name) {
			s.read(name, true)
		}
	}
}

func (s *summariser) attribute(n *syntax.Attribute, called bool) {
	harmless := n.Ctx == syntax.Load && listed(observers, n.Attr)
	if n.Ctx != syntax.Load {
		s.impure = true
	} else if !harmless && !called && isMutator(n.Attr) { // any other is taken for data, such as a column
		s.impure, s.carries = true, true
	}
	if name, ok := n.Value.(*syntax.Name); ok {
		s.name(name, !harmless)
	} else {
		s.visit(n.Value)
	}
}

func (s *summariser) call(n *syntax.Call) {
	var callee string
	switch f := n.Func.(type) {
	case *syntax.Name:
		callee, s.called[f.Sym] = f.ID, true
		s.impure = s.impure || f.Sym.Storage != syntax.InGlobal || s.binds[f.Sym]
		s.visit(f)
	case *syntax.Attribute:
		if callee = f.Attr; callee == "query" || callee == "eval" {
			s.readNamed(n.Args)
		}
		if listed(fillers, callee) && !sortsTable(callee, n) {
			s.fill(f.Value)
		} else {
			s.impure = s.impure || !listed(observers, callee) && callee != "sort"
		}
		s.attribute(f, true)
	default:
		s.impure = true
		s.visit(f)
	}
	// What is written to a file that is left open may be written in a later cell.
	s.ambient = s.ambient || callee == "open" && s.managed != syntax.Expr(n) && mayWrite(n)
	s.exprs(n.Args...)
	for _, keyword := range n.Keywords {
		s.impure = s.impure || keyword.Arg == "" || listed(mutatingKeywords, keyword.Arg)
		s.visit(keyword.Value)
	}
}

// sortsTable tells polars' sort, which makes a new table, from that of a list or an array.
func sortsTable(callee string, n *syntax.Call) bool {
	if callee != "sort" {
		return false
	}
	if len(n.Args) > 0 {
		if _, named := textOf(n.Args[0]); named {
			return true
		}
	}
	return slices.ContainsFunc(n.Keywords, func(k *syntax.Keyword) bool { return k.Arg == "by" || k.Arg == "descending" })
}

// mayWrite reports whether a call of open may have a mode for writing: as its second argument, or the first of a method.
func mayWrite(n *syntax.Call) bool {
	modes := slices.Clone(n.Args)
	if isName(n.Func) && len(modes) > 0 {
		if _, spread := modes[0].(*syntax.Starred); !spread {
			modes = modes[1:]
		}
	}
	for _, keyword := range n.Keywords {
		if keyword.Arg == "mode" || keyword.Arg == "" {
			modes = append(modes, keyword.Value)
		}
	}
	return slices.ContainsFunc(modes, func(e syntax.Expr) bool {
		text, known := textOf(e)
		return !known || strings.Trim(text, "rwxabt+") == "" && strings.ContainsAny(text, "wxa+")
	})
}

func textOf(e syntax.Expr) (string, bool) {
	if constant, ok := e.(*syntax.Constant); ok {
		text, ok := constant.Value.(string)
		return text, ok
	}
	return "", false
}

func isName(e syntax.Expr) bool {
	_, ok := e.(*syntax.Name)
	return ok
}
