package replay

import (
	"maps"
	"slices"

	"github.com/skilleffect/skilleffect/internal/syntax"
)

// kind says what is known of a global at one point of the session.
type kind uint8

const (
	unbound  kind = iota
	constant      // immutable, or an imported name that changes nothing
	module        // a module with state, of which only listed members are harmless
	function      // a function that holds no state
	live          // made by a statement that runs
	view          // made by a skipped statement, and may share with live data
	closed        // made by skipped statements, and shares nothing with live data
	unknown
)

type variable struct {
	kind kind
	// code is what calling a function does.
	code *summary
	// owned says that a view's own object was made by skipped statements, whatever it holds.
	owned bool
	// era is the world's when it was made.
	era int
}

// world follows the globals through the statements, in the order that they run.
type world struct {
	variables map[*syntax.Symbol]variable
	volatile  names
	// held stands for all the code that skipped values may hold.
	held summary
	// era counts the skipped statements that may have put live data into a closed value, and so into any.
	era int
}

func (w *world) at(name *syntax.Symbol) variable {
	if w.volatile[name] {
		return variable{kind: unknown}
	}
	if v := w.variables[name]; v.kind == closed && v.era < w.era {
		return variable{kind: view, owned: true}
	}
	return w.variables[name]
}

func (w *world) run(s *statement) {
	if w.bindStateless(s) {
		return
	}
	for name := range s.binds {
		before := w.at(name).kind
		if s.definite[name] || before == unbound || before == live {
			w.variables[name] = variable{kind: live}
		} else {
			w.variables[name] = variable{kind: unknown}
		}
	}
}

// bindStateless follows a statement whose result is the same to its readers whether or not it runs.
func (w *world) bindStateless(s *statement) bool {
	if len(s.definite) == 0 {
		return false
	}
	switch n := s.node.(type) {
	case *syntax.Import:
		for _, alias := range n.Names {
			w.variables[alias.Target.Sym] = importedModule(alias)
		}
	case *syntax.ImportFrom:
		for _, alias := range n.Names {
			w.variables[alias.Target.Sym] = importedMember(n.Module, alias.Name)
		}
	case *syntax.FunctionDef:
		if s.ambient || len(n.DecoratorList) > 0 || !w.constants(n.Args.Defaults...) || !w.constants(n.Args.KwDefaults...) {
			return false
		}
		w.variables[n.Name.Sym] = variable{kind: function, code: &s.summary}
	case *syntax.Assign:
		if !w.constants(n.Value) || len(n.Targets) > 1 || !isName(n.Targets[0]) {
			return false
		}
		w.variables[n.Targets[0].(*syntax.Name).Sym] = variable{kind: constant}
	default:
		return false
	}
	return true
}

// constants reports whether the expressions give immutable values that hold no code of the program.
func (w *world) constants(exprs ...syntax.Expr) bool {
	all := true
	for _, e := range exprs {
		if e == nil {
			continue
		}
		syntax.Walk(e, func(node syntax.Node) bool {
			switch n := node.(type) {
			case *syntax.Constant, *syntax.Tuple, *syntax.BinOp, *syntax.UnaryOp, *syntax.JoinedStr, *syntax.FormattedValue:
			case *syntax.Name:
				all = all && w.at(n.Sym).kind == constant
			default:
				all = false
			}
			return all
		})
	}
	return all
}

// reach is what a statement touches, through the functions that it names too.
type reach struct {
	impure, unsafe bool
	// skipped says that it reads a value that was never made, and shares that it may reach live data.
	skipped, shares bool
	// carries says that it handles code that is not pure.
	carries bool
	guards  names
	// latent and unlisted are as in summary, for the code that it handles.
	latent, unlisted names
}

// skip follows a statement that does not run. It reports false, and changes nothing, if it has to.
func (w *world) skip(s *statement) bool {
	if s.guards = nil; w.bindStateless(s) {
		return true
	}
	r := w.reach(s)
	for name := range s.filled {
		v := w.at(name)
		r.impure = r.impure || s.rebound[name] || !v.owned && v.kind != closed && (v.kind != constant || !s.binds[name])
	}
	if r.unsafe || r.impure && r.shares {
		return false
	}
	s.guards = r.guards
	if r.shares && (len(s.filled) > 0 || r.skipped && len(w.held.latent) > 0) { // held code can fill too, as a defaultdict's factory does
		w.era++
	}
	if len(s.binds) > 0 || r.skipped && (r.impure || len(s.filled) > 0) {
		maps.Copy(w.held.latent, r.latent)
		maps.Copy(w.held.unlisted, r.unlisted)
		w.held.impure = w.held.impure || r.carries
	}
	for name := range s.binds {
		made := closed
		if r.shares {
			made = view
		}
		switch before := w.at(name).kind; {
		case s.definite[name] || before == unbound || before == closed || before == constant:
		case before == view:
			made = view
		default:
			made = unknown
		}
		w.variables[name] = variable{kind: made, owned: made == view && s.filled[name] && !s.rebound[name], era: w.era}
	}
	return true
}

func (w *world) reach(s *statement) reach {
	r, seen := reach{guards: names{}, latent: names{}, unlisted: names{}}, names{}
	var visit func(code *summary)
	visit = func(code *summary) {
		r.impure, r.carries = r.impure || code.impure, r.carries || code.carries || code.impure && code != &s.summary
		for _, name := range slices.Concat(slices.Collect(maps.Keys(code.reads)), slices.Collect(maps.Keys(code.latent))) {
			v := w.at(name)
			if code != &s.summary || s.latent[name] {
				if r.latent[name] = true; code.unlisted[name] {
					r.unlisted[name] = true
				}
			}
			switch v.kind {
			case unbound:
				r.impure = r.impure || code.called[name] && !listed(builtins, name.Name)
			case module:
				r.unsafe = r.unsafe || code.unlisted[name]
			case function:
				if !seen[name] {
					seen[name] = true
					visit(v.code)
				}
			case live:
				r.shares, r.guards[name], r.unsafe = true, true, r.unsafe || code.called[name]
			case view, closed:
				if r.shares = r.shares || v.kind == view; !r.skipped {
					r.skipped = true
					visit(&w.held)
				}
			case unknown:
				r.unsafe = true
			}
		}
	}
	visit(&s.summary)
	return r
}
