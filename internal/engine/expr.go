package engine

import (
	"math"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/column"
)

// Expr is a lazy column.
type Expr struct {
	session *Session
	id      uint64
	// home is the most derived rows that the values depend on; nil for a constant.
	home *Rows
	kind exprKind
	typ  column.Type
	// alias marks a kernel that returns its one argument.
	alias bool

	literal   column.Scalar
	eval      Eval
	args      []*Expr
	index     int                   // of a source's column, a grouping's key or a concatenation's column
	aggregate *Aggregate            // of a grouping
	fill      func(*Builder) error  // of a deferred column
	resolve   func() (*Expr, error) // of a late column
	read      Read                  // of a stored column
	choose    func() *Expr          // of a postponed column
	strided   ReadStrided           // of a stored column that can skip values
	spacing   int                   // of a strided column: how many bytes apart its values lie in the input, up to MaxSpacing
	// prepare, if set, makes the kernel's eval anew for each pass, in memory that lasts that long.
	prepare func(p *pipeline) Eval
}

type exprKind uint8

const (
	literalExpr  exprKind = iota
	kernelExpr            // computed from args, row by row
	positionExpr          // numbers the rows of home
	producedExpr          // read or computed by home's operator
	storedExpr            // read from an input at the positions of home
	deferredExpr          // kept in home, once fill has run
	lateExpr              // stands for the column that resolve chooses after looking at data
)

// Type is the physical type. For a source's column it may be a guess, and asking
// obliges Session.Prove to check it.
func (e *Expr) Type() column.Type {
	if e.choose != nil {
		chosen := e.choose()
		e.home.mustHave(chosen)
		e.typ, e.choose = chosen.typ, nil
		e.become(chosen)
	} else if e.typ == 0 {
		e.typ = e.home.source.rely(e.index)
	}
	return e.typ
}

// Session is the session that e belongs to.
func (e *Expr) Session() *Session { return e.session }

// Literal returns e's value if it is a literal.
func (e *Expr) Literal() (value column.Scalar, ok bool) { return e.literal, e.kind == literalExpr }

func (s *Session) intern(key identity, e Expr) *Expr {
	return s.exprs.get(key, func() *Expr {
		node := e
		node.session, node.id = s, s.nextID()
		return &node
	})
}

// Literal is the same value in every row, of any rows.
func (s *Session) Literal(value column.Scalar) *Expr {
	key := identify("literal").number(uint64(value.Type)).flag(value.Null).flag(value.Bool).
		number(uint64(value.Int)).number(math.Float64bits(value.Float)).text(value.Text)
	return s.intern(key, Expr{kind: literalExpr, typ: value.Type, literal: value})
}

// Eval computes a vector from vectors of the same length, allocating in r. It
// may return or point into its arguments, but not change them. It runs on
// several goroutines at once, on any subset of the rows and any number of times,
// so each value must depend on its own row alone. It can end the scan with an
// error by arena.Must.
type Eval func(r *arena.Region, args []column.Vector) column.Vector

// Apply computes a column row by row from one or more others, which must all be
// valid on some rows. The name stands for eval: it must differ whenever the
// function does, so it includes any parameter that eval captures.
func Apply(name string, result column.Type, eval Eval, args ...*Expr) *Expr {
	var home *Rows
	for _, arg := range args {
		arg.Type()
		if home == nil || (arg.home != nil && arg.home.DerivesFrom(home)) {
			home = arg.home
		} else if !home.Has(arg) {
			panic("engine: " + name + " of columns from unrelated rows")
		}
	}
	key := identify("apply").text(name).number(uint64(result)).exprs(args)
	return args[0].session.intern(key, Expr{kind: kernelExpr, home: home, typ: result, eval: eval, args: append([]*Expr(nil), args...)})
}

// late is a column of r whose plan is chosen when it is first needed.
func (r *Rows) late(key identity, typ column.Type, resolve func() (*Expr, error)) *Expr {
	return r.session.intern(key.number(r.id), Expr{kind: lateExpr, home: r, typ: typ, resolve: resolve})
}

// Postponed is the column of r that choose returns. Choose is called when the
// type is first asked for, so a column that is never used relies on nothing.
func (r *Rows) Postponed(choose func() *Expr) *Expr {
	return &Expr{session: r.session, id: r.session.nextID(), kind: kernelExpr, home: r, choose: choose}
}

func (e *Expr) become(chosen *Expr) {
	e.kind, e.args, e.alias = kernelExpr, []*Expr{chosen}, true
	e.eval = func(_ *arena.Region, args []column.Vector) column.Vector { return args[0] }
}

// resolveLate replaces the late columns that exprs are computed from.
func resolveLate(exprs []*Expr) error {
	for _, e := range leaves(exprs, func(*Expr) bool { return false }) {
		if e.kind != lateExpr {
			continue
		}
		chosen, err := e.resolve()
		if err != nil {
			return err
		}
		e.become(chosen)
		if err := resolveLate(e.args); err != nil {
			return err
		}
	}
	return nil
}

// exprSet is a set that remembers the order of insertion, so that plans are reproducible.
type exprSet struct {
	list []*Expr
	seen map[*Expr]bool
}

func (set *exprSet) add(e *Expr) (added bool) {
	if set.seen[e] {
		return false
	}
	if set.seen == nil {
		set.seen = map[*Expr]bool{}
	}
	set.seen[e] = true
	set.list = append(set.list, e)
	return true
}

// leaves returns the distinct columns that exprs are computed from, without
// looking inside those for which stop is true.
func leaves(exprs []*Expr, stop func(*Expr) bool) []*Expr {
	var visited exprSet
	var found []*Expr
	var visit func(e *Expr)
	visit = func(e *Expr) {
		switch {
		case e.kind == literalExpr || !visited.add(e):
		case e.kind != kernelExpr || stop(e):
			found = append(found, e)
		default:
			for _, arg := range e.args {
				visit(arg)
			}
		}
	}
	for _, e := range exprs {
		visit(e)
	}
	return found
}
