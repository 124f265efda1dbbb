package pandas

import (
	"slices"
	"strings"

	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/vm"
)

var mergeError = &vm.Type{Module: "pandas.errors", Name: "MergeError", Base: vm.ValueError}

// party is a frame in a merge, with the keys that the program named.
type party struct {
	side
	frame *DataFrame
	// on is nil if the keys are the index.
	on     []vm.Value
	by     []*Column
	suffix vm.Value
}

// merger is one call of merge or join.
type merger struct {
	call
	left, right *party
	how         string
	rows        *engine.Rows
}

func (c call) party(name string) *party {
	x, ok := c.arg(name).(table)
	if s, isSeries := x.(*Series); !ok || isSeries && s.Name == vm.None {
		c.unsupported(name)
	}
	return newParty(c.t, toFrame(x))
}

func newParty(t *vm.Thread, f *DataFrame) *party {
	f.Labels.requireFlat(t)
	snapshot := *f
	return &party{side: side{rows: f.Index.Rows}, frame: &snapshot}
}

// keyLabels reads a label or a list of them, and is nil if there is none.
func (c call) keyLabels(name string) []vm.Value {
	v := c.arg(name)
	if v == nil {
		return nil
	}
	labels := []vm.Value{v}
	if isListOrTuple(v) {
		labels = vm.Collect(c.t, v)
	}
	if len(labels) == 0 || !all(labels, isScalar) || vm.NewSet(c.t, vm.Tuple(labels)).Len() < len(labels) {
		c.unsupported(name)
	}
	return labels
}

func merge(c call, left *party) vm.Value {
	t, right := c.t, c.party("right")
	m := &merger{call: c, left: left, right: right, how: c.choice("how", "inner", "left", "right", "outer", "cross")}
	suffixes := c.or("suffixes", vm.Tuple(strs("_x", "_y")))
	if !isListOrTuple(suffixes) || vm.Len(t, suffixes) != 2 {
		c.unsupported("suffixes")
	}
	left.suffix, right.suffix = vm.Items(t, suffixes)[0], vm.Items(t, suffixes)[1]
	left.on, right.on = c.keyLabels("left_on"), c.keyLabels("right_on")
	on, leftIndex, rightIndex := c.keyLabels("on"), c.flag("left_index", false), c.flag("right_index", false)
	switch unnamed := left.on == nil && right.on == nil && !leftIndex && !rightIndex; {
	case m.how == "cross":
		if !unnamed || on != nil {
			c.unsupported("how")
		}
		left.on, right.on = []vm.Value{}, []vm.Value{}
	case unnamed:
		if on == nil {
			on = slices.DeleteFunc(slices.Clone(left.frame.Labels.Values), func(label vm.Value) bool { return !right.frame.Contains(t, label) })
		}
		if left.on, right.on = on, on; len(on) == 0 {
			t.Raise(mergeError, "No common columns to perform merge on. Merge options: left_on=None, right_on=None, left_index=False, right_index=False")
		}
	case on != nil || (left.on == nil) != leftIndex || (right.on == nil) != rightIndex:
		t.Abstain("merge needs either on, or the keys of each side")
	}
	return m.run()
}

func joinFrames(c call, f *DataFrame) vm.Value {
	m := &merger{call: c, left: newParty(c.t, f), right: c.party("other"), how: c.choice("how", "left", "inner", "right", "outer")}
	m.left.on, m.left.suffix, m.right.suffix = c.keyLabels("on"), c.or("lsuffix", vm.Str("")), c.or("rsuffix", vm.Str(""))
	return m.run()
}

func (m *merger) run() vm.Value {
	t, left, right := m.t, m.left, m.right
	for _, p := range []*party{right, left} {
		if p.by = p.frame.Index.Levels; p.on != nil {
			p.by = mapped(p.on, func(label vm.Value) *Column { return p.frame.columnOrLevel(t, label) })
		}
	}
	m.matchKeys()
	m.validate()
	left.kept, right.kept = m.how == "left" || m.how == "outer", m.how == "right" || m.how == "outer"
	if first, second := &left.side, &right.side; m.how == "right" {
		m.rows = joinedRows(t, second, first, m.sorts())
	} else {
		m.rows = joinedRows(t, first, second, m.sorts())
	}
	f := m.columns()
	m.label(f)
	m.indicate(f)
	return f
}

func (m *merger) sorts() bool { return m.how == "outer" || m.flag("sort", false) }

// matchKeys gives both sides keys of the same types.
func (m *merger) matchKeys() {
	t, left, right := m.t, m.left, m.right
	if len(left.by) != len(right.by) {
		t.Abstain("merging needs as many keys on the left as on the right")
	}
	for i, a := range left.by {
		x, y := a.Dtype(), right.by[i].Dtype()
		switch byColumns := left.on != nil && right.on != nil; {
		case x == y && x != numpy.Object, left.on != nil && isPlainNumber(x) && isPlainNumber(y):
		case byColumns && (x == Str && isNumber(y) || isNumber(x) && y == Str) && !isEmpty(t, left.frame) && !isEmpty(t, right.frame):
			e := vm.NewException(vm.ValueError, "You are trying to merge on %s and %s columns for key '%s'. If you wish to proceed you should use pd.concat", x, y, vm.ToStr(t, left.on[i]))
			e.Hint = "give both keys one dtype with .astype"
			t.Throw(e)
		default:
			t.AbstainHint("give both keys one dtype with .astype", "merging on keys of dtypes %s and %s is not supported", x, y)
		}
		// Where missing keys sort, and whether they match in an index, depends on pandas' route.
		if odd := left.on == nil || right.on == nil || m.sorts() && x != Str && !isNumeric(x); odd && withMissing(x) == x && withMissing(y) == y {
			if inRight := anyTrue(t, right.rows, right.by[i].missing()); (inRight || m.sorts()) && anyTrue(t, left.rows, a.missing()) || inRight && m.sorts() {
				t.AbstainHint("call dropna first", "this merge is not supported with missing keys")
			}
		}
	}
	a, b := widenedPairs(t, left.by, right.by)
	left.keys, right.keys = keysOf(t, left.rows, a), keysOf(t, right.rows, b)
	if m.how == "cross" {
		left.keys = []*engine.Expr{intLiteral(t, 0)}
		right.keys = left.keys
	}
}

func isPlainNumber(d Dtype) bool { return d == numpy.Int64 || d == numpy.Float64 }

func (m *merger) validate() {
	if m.arg("validate") == nil {
		return
	}
	rule := m.choice("validate", "one_to_one", "1:1", "one_to_many", "1:m", "many_to_one", "m:1", "many_to_many", "m:m")
	one := func(has func(string, string) bool) bool { return has(rule, "one") || has(rule, "1") }
	if one(strings.HasPrefix) && !m.left.unique(m.t) || one(strings.HasSuffix) && !m.right.unique(m.t) {
		m.t.RaiseInexact(mergeError, "Merge keys are not unique; not a %s merge", rule)
	}
}

// taken is a column of p on the joined rows.
func (m *merger) taken(p, other *party, c *Column) *Column {
	if !other.kept && m.rows.DerivesFrom(p.rows) && p.position() == p.rows.Position() {
		return c
	}
	return lazily(m.rows, func() *Column {
		if !other.kept {
			return NewColumn(c.Dtype(), p.take(c.Expr))
		}
		return withGaps(m.t, m.rows, c.Dtype(), p.take(c.Expr), p.absent(m.t))
	})
}

// key is the i-th key of the left side, or of the right in rows that only that has.
func (m *merger) key(i int) *Column {
	t, left, right := m.t, m.left, m.right
	a, b := left.by[i], right.by[i]
	if !right.kept {
		return m.taken(left, right, a)
	}
	return lazily(m.rows, func() *Column {
		switch d := commonDtype(a.Dtype(), b.Dtype()); {
		case a.Dtype() != b.Dtype() && !anyTrue(t, m.rows, left.absent(t)):
			return NewColumn(a.Dtype(), left.take(a.Expr))
		case a.Dtype() != b.Dtype() && !anyTrue(t, m.rows, engine.Not(left.absent(t))):
			return NewColumn(b.Dtype(), right.take(b.Expr))
		default:
			return NewColumn(d, engine.Coalesce(left.take(a.widened(t, d).Expr), right.take(b.widened(t, d).Expr)))
		}
	})
}

// shares reports whether the i-th keys of both sides become one column.
func (m *merger) shares(i int) bool {
	if m.left.on == nil || m.right.on == nil {
		return false
	}
	a, b := m.left.on[i], m.right.on[i]
	if !sameLabel(m.t, a, b) && (dtypeOf(a) != Str || dtypeOf(b) != Str) {
		m.t.Abstain("merging on keys with different labels is supported only if both are text")
	}
	return sameLabel(m.t, a, b)
}

func (m *merger) columns() *DataFrame {
	t, left, right := m.t, m.left.frame, m.right.frame
	f := &DataFrame{Index: defaultIndex(m.rows), Columns: mapped(left.Columns, func(c *Column) *Column { return m.taken(m.left, m.right, c) })}
	for i, label := range m.left.on {
		if m.shares(i) && right.Contains(t, label) {
			right = right.without(t, []int{right.Labels.find(t, label)})
		}
		if at := left.Labels.find(t, label); at >= 0 && (m.shares(i) || m.right.on == nil) {
			f.Columns[at] = m.key(i)
		}
	}
	f.Columns = append(f.Columns, mapped(right.Columns, func(c *Column) *Column { return m.taken(m.right, m.left, c) })...)
	f.Labels = m.suffixed(left, right)
	return f
}

// suffixed is the labels of both frames, with suffixes on those that they share.
func (m *merger) suffixed(left, right *DataFrame) *Labels {
	t, labels := m.t, newLabels()
	for i, f := range []*DataFrame{left, right} {
		other, suffix := []*DataFrame{right, left}[i], []*party{m.left, m.right}[i].suffix
		for _, label := range f.Labels.Values {
			if other.Contains(t, label) {
				if !vm.Truth(t, m.left.suffix) && !vm.Truth(t, m.right.suffix) {
					t.RaiseInexact(vm.ValueError, "columns overlap but no suffix specified: %s", vm.Repr(t, label))
				}
				if (m.left.on == nil) != (m.right.on == nil) && findLabel(t, slices.Concat(m.left.on, m.right.on), label) >= 0 {
					t.Abstain("merging with an index is not supported when both sides have the column %s", vm.Repr(t, label))
				}
				if suffix != vm.None {
					label = vm.Str(vm.ToStr(t, label) + vm.ToStr(t, suffix))
				}
			}
			if findLabel(t, labels.Values, label) >= 0 {
				t.AbstainHint("pass other suffixes", "a merge that repeats the label %s is not supported", vm.Repr(t, label))
			}
			labels.Values = append(labels.Values, label)
		}
	}
	labels.Names[0] = commonName(t, left.Labels.Names[0], right.Labels.Names[0])
	return labels
}

// indicate adds the column that tells which sides each row came from, if it was asked for.
func (m *merger) indicate(f *DataFrame) {
	t, name := m.t, m.or("indicator", vm.False)
	switch name {
	case vm.False:
		return
	case vm.True:
		name = vm.Str("_merge")
	}
	if name.Type() != vm.StrType || m.left.frame.Contains(t, name) || m.right.frame.Contains(t, name) || f.Contains(t, name) {
		m.unsupported("indicator")
	}
	code := engine.IfElse(m.right.absent(t), intLiteral(t, 0), engine.IfElse(m.left.absent(t), intLiteral(t, 1), intLiteral(t, 2)))
	f.insert(t, len(f.Columns), name, NewColumn(newCategory(t, Str, mapped([]string{"left_only", "right_only", "both"}, column.OfText), false), code))
}

// label gives the result its index, and the keys that came from the left index.
func (m *merger) label(f *DataFrame) {
	t, left, right := m.t, m.left, m.right
	if left.on == nil || right.on == nil {
		f.Index = m.index()
		return
	}
	var restored []vm.Value
	for i, label := range left.on {
		if m.shares(i) && !left.frame.Contains(t, label) {
			if f.insert(t, min(i, len(f.Columns)), label, m.key(i)); !right.frame.Contains(t, label) {
				restored = append(restored, label)
			}
		}
	}
	if restored != nil {
		f.become(vm.CallMethod(t, f, "set_index", vm.NewList(restored...)).(table))
	}
}

// index labels a join with one or both indexes.
func (m *merger) index() *Index {
	t, from, other := m.t, m.left, m.right
	both := from.on == nil && other.on == nil
	if both && m.how == "right" || other.on != nil {
		from, other = other, from
	}
	ix := from.frame.Index
	switch {
	case isEmpty(t, from.frame) || isEmpty(t, other.frame):
		t.Abstain("merging with an index is not supported on an empty frame")
	case both && ix.multi() && !vm.Equal(t, vm.Tuple(ix.Names), vm.Tuple(other.frame.Index.Names)):
		t.AbstainHint("call reset_index() first", "joining indexes whose levels have different names is not supported")
	case !both && (other.kept || !all(from.on, func(label vm.Value) bool { return from.frame.Contains(t, label) })):
		t.AbstainHint("call reset_index() first", "this merge of columns with an index is not supported")
	case m.rows == ix.Rows:
		return ix
	}
	result := &Index{Rows: m.rows, Names: ix.Names}
	for i, level := range ix.Levels {
		if level = m.taken(from, other, level); both {
			level = m.key(i)
		}
		result.Levels = append(result.Levels, NewColumn(level.Dtype(), level.Expr))
	}
	if ix.freq != nil || both && other.frame.Index.freq != nil {
		result.freq = unknownFrequency
	}
	if ix.span != nil || both && other.frame.Index.span != nil {
		result.perhapsRange()
	}
	return result
}

// perhapsRange marks an index that pandas may or may not make a RangeIndex if its labels are evenly spaced.
func (ix *Index) perhapsRange() *Index {
	if !ix.multi() && isInteger(ix.Levels[0].Dtype()) {
		ix.span = func(t *vm.Thread) (vm.Range, bool) {
			if _, spaced := progression(t, ix.Rows, ix.Levels[0], 1); spaced {
				t.AbstainHint("call reset_index(drop=True) first", "the type of these evenly spaced labels is not known")
			}
			return vm.Range{}, false
		}
	}
	return ix
}

func (m *members) merging() {
	const params = "right, how=, on=, left_on=, right_on=, left_index=, right_index=, sort=, suffixes=, *, indicator=, validate="
	m.function("merge", "left, "+params, DataFrameType, func(c call) vm.Value { return merge(c, c.party("left")) })
	m.onFrame("merge", params, DataFrameType, func(c call, f *DataFrame) vm.Value { return merge(c, newParty(c.t, f)) })
	m.onFrame("join", "other, on=, how=, lsuffix=, rsuffix=, sort=, validate=", DataFrameType, joinFrames)
	m.function("concat", "objs, *, axis=, join=, ignore_index=, keys=, names=, sort=", nil, concat)
}
