package pandas

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/syntax"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// The names that stand for `quoted labels` and @variables, once an expression is made Python.
const (
	quotedPrefix   = "__quoted_"
	variablePrefix = "__variable_"
)

// evaluator computes the expression of a query or an eval over a frame.
type evaluator struct {
	t      *vm.Thread
	frame  *DataFrame
	source string
	quoted []string
}

func (e *evaluator) unsupported() vm.Value {
	return e.t.AbstainHint("write it with df[...] and operators", "the expression %q is not supported", e.source)
}

// asPython rewrites what pandas adds to the syntax, and gives & and | the precedence of and and or.
func (e *evaluator) asPython() string {
	var out strings.Builder
	for rest := strings.TrimSpace(e.source); rest != ""; {
		switch first := rest[0]; first {
		case '\'', '"', '`':
			inside, after, closed := strings.Cut(rest[1:], rest[:1])
			if !closed || strings.HasSuffix(inside, `\`) || strings.Contains(inside, "\n") {
				e.unsupported()
			}
			if first == '`' {
				fmt.Fprintf(&out, " %s%d ", quotedPrefix, len(e.quoted))
				e.quoted = append(e.quoted, inside)
			} else {
				out.WriteString(rest[:len(inside)+2])
			}
			rest = after
			continue
		case '#', '\n', '\r', '\\', ';':
			e.unsupported()
		case '@':
			out.WriteString(" " + variablePrefix)
		case '&':
			out.WriteString(" and ")
		case '|':
			out.WriteString(" or ")
		default:
			out.WriteByte(first)
		}
		rest = rest[1:]
	}
	return strings.TrimSpace(out.String())
}

func (c call) parseExpression(f *DataFrame) (*evaluator, syntax.Stmt) {
	e := &evaluator{t: c.t, frame: f, source: c.text("expr", "")}
	if c.arg("engine") != nil {
		c.choice("engine", "python")
	}
	f.Labels.requireFlat(c.t)
	module, err := syntax.Parse(e.asPython(), syntax.DefaultLimits())
	if err != nil || len(module.Body) != 1 || strings.Contains(e.source, quotedPrefix) || strings.Contains(e.source, variablePrefix) {
		e.unsupported()
	}
	return e, module.Body[0]
}

func (e *evaluator) name(id string) vm.Value {
	t, f := e.t, e.frame
	if variable, ok := strings.CutPrefix(id, variablePrefix); ok {
		if v := t.Variable(variable); v != nil {
			return loaded(t, v)
		}
		t.Abstain("the variable @%s is not known where the expression is evaluated", variable)
	}
	if number, ok := strings.CutPrefix(id, quotedPrefix); ok {
		i, _ := strconv.Atoi(number)
		id = e.quoted[i]
	}
	label := vm.Str(id)
	level := findLabel(t, f.Index.Names, label)
	switch {
	case f.Contains(t, label) && (level >= 0 || id == "columns"):
		e.unsupported()
	case f.Contains(t, label):
		return f.GetItem(t, label)
	case level >= 0:
		return newSeries(f.Index, f.Index.Levels[level], label)
	case id == "index":
		return newSeries(f.Index, f.Index.level(t), f.Index.Names[0])
	}
	return t.AbstainHint(f.Labels.hint(t, label), "the name %s in the expression is not a column", id)
}

func (e *evaluator) series(v vm.Value) *Series {
	s, ok := v.(*Series)
	if !ok {
		e.unsupported()
	}
	return s
}

func (e *evaluator) value(node syntax.Expr) vm.Value {
	t := e.t
	switch n := node.(type) {
	case *syntax.Name:
		return e.name(n.ID)
	case *syntax.Constant:
		if v := vm.Literal(n); v != nil && isScalar(v) {
			return v
		}
	case *syntax.List:
		return e.list(n.Elts)
	case *syntax.Tuple:
		return e.list(n.Elts)
	case *syntax.UnaryOp:
		if n.Op == syntax.Not || n.Op == syntax.Invert {
			return vm.Unary(t, vm.Invert, e.series(e.value(n.Operand)))
		}
		return vm.Unary(t, vm.OpOf(n.Op), e.value(n.Operand))
	case *syntax.BinOp:
		a, b := e.value(n.Left), e.value(n.Right)
		if op := vm.OpOf(n.Op); op <= vm.Pow && all([]vm.Value{a, b}, isArithmetic) {
			return vm.Binary(t, op, a, b)
		}
	case *syntax.BoolOp:
		op := vm.And
		if n.Op == syntax.Or {
			op = vm.Or
		}
		return e.chain(op, mapped(n.Values, e.value))
	case *syntax.Compare:
		operands, results := mapped(append([]syntax.Expr{n.Left}, n.Comparators...), e.value), []vm.Value{}
		for i, op := range n.Ops {
			results = append(results, e.compare(op, operands[i], operands[i+1]))
		}
		return e.chain(vm.And, results)
	case *syntax.Attribute:
		if _, plain := n.Value.(*syntax.Name); plain || isChain(n.Value) {
			return vm.Attr(t, e.value(n.Value), n.Attr)
		}
	case *syntax.Call:
		return e.call(n)
	}
	return e.unsupported()
}

func isArithmetic(v vm.Value) bool {
	if s, ok := v.(*Series); ok {
		return isNumber(s.Values.Dtype())
	}
	return isNumber(dtypeOf(v))
}

func isChain(node syntax.Expr) bool {
	switch node.(type) {
	case *syntax.Attribute, *syntax.Call:
		return true
	}
	return false
}

func (e *evaluator) list(nodes []syntax.Expr) vm.Value {
	items := mapped(nodes, e.value)
	if !all(items, isScalar) {
		e.unsupported()
	}
	return vm.NewList(items...)
}

func (e *evaluator) chain(op vm.Op, values []vm.Value) vm.Value {
	result := vm.Value(e.series(values[0]))
	for _, v := range values[1:] {
		result = vm.Binary(e.t, op, result, e.series(v))
	}
	return result
}

// compare takes == with a list or a str for membership, as pandas does.
func (e *evaluator) compare(op syntax.Operator, a, b vm.Value) vm.Value {
	t, equality := e.t, op == syntax.Eq || op == syntax.NotEq
	if equality && a.Type() != SeriesType {
		a, b = b, a
	}
	switch _, isText := vm.AsStr(b); {
	case op == syntax.Is || op == syntax.IsNot:
		e.unsupported()
	case isText && (equality || op == syntax.In || op == syntax.NotIn):
		if isTemporal(e.series(a).Values.Dtype()) {
			e.unsupported()
		}
		b = vm.NewList(b)
	case op != syntax.In && op != syntax.NotIn && (!equality || b.Type() != vm.ListType):
		return vm.Compare(t, vm.OpOf(op), a, b)
	}
	found := vm.CallMethod(t, e.series(a), "isin", b)
	if op == syntax.NotEq || op == syntax.NotIn {
		return vm.Unary(t, vm.Invert, found)
	}
	return found
}

func (e *evaluator) call(n *syntax.Call) vm.Value {
	args := mapped(n.Args, e.value)
	if name, ok := n.Func.(*syntax.Name); ok && reserved(name.ID, " abs sqrt log exp log10 log1p ") && name.ID[0] != '_' && len(args) == 1 && len(n.Keywords) == 0 {
		return callNumpy(e.t, name.ID, args[0])
	}
	keywords := mapped(n.Keywords, func(k *syntax.Keyword) vm.Keyword { return vm.Keyword{Name: k.Arg, Value: e.value(k.Value)} })
	method, ok := n.Func.(*syntax.Attribute)
	if !ok || !all(keywords, func(k vm.Keyword) bool { return k.Name != "" && isScalar(k.Value) }) || strings.HasPrefix(method.Attr, "to_") {
		e.unsupported()
	}
	return vm.CallKeywords(e.t, e.value(method), args, keywords)
}

func query(c call, f *DataFrame) vm.Value {
	e, statement := c.parseExpression(f)
	expression, ok := statement.(*syntax.ExprStmt)
	if !ok {
		e.unsupported()
	}
	mask := e.series(e.value(expression.Value))
	if mask.Values.Dtype() != numpy.Bool {
		e.unsupported()
	}
	return c.finish(f, f.GetItem(c.t, mask).(table))
}

func eval(c call, f *DataFrame) vm.Value {
	e, statement := c.parseExpression(f)
	switch n := statement.(type) {
	case *syntax.ExprStmt:
		if v := e.value(n.Value); !c.flag("inplace", false) {
			return e.series(v).withValues(e.series(v).Values)
		}
	case *syntax.Assign:
		if name, ok := n.Targets[0].(*syntax.Name); ok && len(n.Targets) == 1 && !strings.HasPrefix(name.ID, "__") {
			result := *f
			result.SetItem(c.t, vm.Str(name.ID), e.series(e.value(n.Value)))
			return c.finish(f, &result)
		}
	}
	return e.unsupported()
}

func (m *members) queries() {
	m.onFrame("query", "expr, *, engine=, inplace=", DataFrameType, query)
	m.onFrame("eval", "expr, *, engine=, inplace=", nil, eval)
}
