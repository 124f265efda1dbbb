package vm

import (
	"math"
	"slices"

	"github.com/skilleffect/skilleffect/internal/syntax"
)

// tallying is a way to take contributions whose order leaves no trace, or one that can be hidden.
type tallying uint8

const (
	summing   tallying = iota // x += n
	maximum                   // x = max(x, v)
	minimum                   // x = min(x, v)
	joining                   // s.add(v). From here on the tally is a container.
	appending                 // l.append(v)
	storing                   // d[k] = v
	counting                  // d[k] += n
)

// contribution is a statement of one of those forms.
type contribution struct {
	stmt       syntax.Stmt
	variable   *syntax.Name
	how        tallying
	op         Op
	key, value syntax.Expr
}

// fromZero is the op of d[k] = d.get(k, 0) + n.
const fromZero = Pos

func contributionOf(stmt syntax.Stmt) (contribution, bool) {
	c := contribution{stmt: stmt}
	var target syntax.Expr
	switch n := stmt.(type) {
	case *syntax.AugAssign:
		if c.op, c.value, target = OpOf(n.Op), n.Value, n.Target; c.op != Add && c.op != Sub {
			return c, false
		}
		if item, ok := target.(*syntax.Subscript); ok {
			c.how, target, c.key = counting, item.Value, item.Slice
		}
	case *syntax.ExprStmt:
		if receiver, args := methodCall(n.Value, "add"); len(args) == 1 {
			c.how, target, c.value = joining, receiver, args[0]
		} else if receiver, args := methodCall(n.Value, "append"); len(args) == 1 {
			c.how, target, c.value = appending, receiver, args[0]
		}
	case *syntax.Assign:
		if len(n.Targets) == 1 {
			target = c.assignment(n.Targets[0], n.Value)
		}
	}
	c.variable, _ = target.(*syntax.Name)
	return c, c.variable != nil && !isStarred(c.value)
}

// assignment fills in c, and returns the variable or nil.
func (c *contribution) assignment(target, value syntax.Expr) syntax.Expr {
	same := func(a, b syntax.Expr) bool { return symbolOf(a) != nil && symbolOf(a) == symbolOf(b) }
	if item, ok := target.(*syntax.Subscript); ok {
		c.how, c.key, c.value = storing, item.Slice, value
		if sum, ok := value.(*syntax.BinOp); ok && OpOf(sum.Op) == Add {
			if receiver, args := methodCall(sum.Left, "get"); len(args) == 2 && same(receiver, item.Value) && same(args[0], c.key) {
				if start, ok := args[1].(*syntax.Constant); ok && Literal(start) == Int(0) {
					c.how, c.op, c.value = counting, fromZero, sum.Right
				}
			}
		}
		return item.Value
	}
	call, ok := value.(*syntax.Call)
	if !ok || len(call.Args) != 2 || len(call.Keywords) > 0 || !isBuiltin(call.Func, "max min") || !same(call.Args[0], target) {
		return nil
	}
	c.how, c.value = choose(isBuiltin(call.Func, "max"), maximum, minimum), call.Args[1]
	return target
}

// tally is the value of a variable while a loop contributes to it.
type tally struct {
	how   tallying
	value Value
	// stored holds the keys that the loop has assigned.
	stored Set
}

// take abstains unless the values are such that contributions commute.
func (s *tally) take(t *Thread, op Op, key, v Value) {
	isInt := func(v Value) bool { return IsCore(v) && v.Type().Is(IntType) }
	dict, isDict := Plain(s.value).(*Dict)
	// Of equal keys of two types, a dict keeps the first.
	keyed := isDict && key.Type() != BoolType && !key.Type().Is(FloatType)
	switch list, _ := s.value.(*List); {
	case s.how == summing && isInt(s.value) && isInt(v):
		s.value = Binary(t, op, s.value, v)
	case (s.how == maximum || s.how == minimum) && isDistinct(t, s.value, v):
		if Holds(t, choose(s.how == maximum, Gt, Lt), v, s.value) {
			s.value = v
		}
	case s.how == joining && s.value.Type() == SetType:
		set := s.value.(*Set)
		set.expectInAnyOrder(t, v)
		set.Add(t, v)
	case s.how == appending && list != nil:
		list.Append(t, v)
	case s.how == storing && keyed && !s.stored.Has(t, key):
		s.stored.Add(t, key)
		SetItem(t, s.value, key, v)
	case s.how == counting && keyed && isInt(v):
		// Whether a plain += raises depends on which statement meets the key first.
		if _, plain := s.value.(*Dict); plain && op != fromZero && !Contains(t, s.value, key) || s.stored.Len() > 0 && op != fromZero {
			t.AbstainOrder()
		}
		dict.mustHoldAlike(t, key)
		var old Value = Int(0)
		if op != fromZero || Contains(t, s.value, key) {
			old = GetItem(t, s.value, key)
		} else {
			s.stored.Add(t, key)
		}
		if !isInt(old) {
			t.AbstainOrder()
		}
		SetItem(t, s.value, key, Binary(t, choose(op == fromZero, Add, op), old, v))
	default:
		t.AbstainOrder()
	}
}

// isDistinct reports whether two values are in a total order, in which equal ones look alike.
func isDistinct(t *Thread, a, b Value) bool {
	plain := func(v Value) bool {
		return v.Type() == IntType || v.Type() == StrType || v.Type() == FloatType && !isNaN(v)
	}
	return plain(a) && plain(b) && (!Equal(t, a, b) || Repr(t, a) == Repr(t, b))
}

// mustHoldAlike abstains if d has an equal key that looks different, as 1 and 1.0 do, since the first to come stays.
func (d *Dict) mustHoldAlike(t *Thread, key Value) {
	if _, isText := key.(Str); isText {
		return
	}
	if e := d.find(t, Hash(t, key), key); e != nil && !looksAlike(e.key, key) {
		t.AbstainOrder()
	}
}

// looksAlike compares two values that are equal.
func looksAlike(a, b Value) bool {
	switch a := a.(type) {
	case Tuple:
		other, ok := b.(Tuple)
		return ok && slices.EqualFunc(a, other, looksAlike)
	case Float:
		other, ok := b.(Float)
		return ok && math.Signbit(float64(a)) == math.Signbit(float64(other))
	}
	return a.Type() == b.Type()
}

// begin takes the value out of its variable.
func (s *tally) begin(t *Thread, variable *Value) {
	switch v := t.keep(variable).(type) {
	case nil:
		t.AbstainOrder()
	case *UnorderedList:
		s.value = v.List
	case *UnorderedDict:
		s.value = v.Dict
	default:
		s.value = v
	}
	*variable, s.stored = nil, Set{}
}

// end returns what the variable holds after the loop.
func (s *tally) end(t *Thread) Value {
	v := s.value
	s.value = nil
	if list, ok := v.(*List); ok && s.how == appending {
		return Shuffle(list)
	} else if _, ok := Plain(v).(*Dict); ok && s.how >= storing {
		return shuffleDict(t, v)
	}
	return v
}
