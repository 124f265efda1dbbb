package pandas

import (
	"fmt"
	"slices"

	"github.com/skilleffect/skilleffect/internal/advice"
	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// Labels is the immutable labels of a frame's columns. They stay on the heap,
// like the columns' recipes, and become an Index when a program asks for them.
type Labels struct {
	// Values are tuples if there are several levels.
	Values []vm.Value
	// Names has one entry for each level, which may be None.
	Names []vm.Value

	// dtype is nil where it is inferred from the values.
	dtype Dtype
	// levelDtypes, if set, has the dtype of each of several levels, or nil to infer it.
	levelDtypes []Dtype
	// ranged is set where evenly spaced labels make a RangeIndex.
	ranged bool
	index  *Index
}

func newLabels(values ...vm.Value) *Labels {
	return &Labels{Values: values, Names: []vm.Value{vm.None}}
}

func strs(texts ...string) []vm.Value {
	return mapped(texts, func(s string) vm.Value { return vm.Str(s) })
}

// numberedLabels is the labels of columns that were given none.
func numberedLabels(n int) *Labels {
	l := newLabels(make([]vm.Value, n)...)
	for i := range n {
		l.Values[i] = vm.Int(i)
	}
	l.dtype, l.ranged = numpy.Int64, true
	return l
}

// labelsOf brings an index to the heap, to label columns.
func labelsOf(t *vm.Thread, ix *Index) *Labels {
	if ix.labels != nil {
		return ix.labels
	}
	t.Reserve(mem.Bytes(count(t, ix.Rows)) * 4 * vm.ValueSize)
	l := &Labels{Values: vm.Collect(t, ix), Names: ix.Names}
	if !ix.multi() {
		_, l.ranged = ix.Range(t)
		l.dtype = ix.Levels[0].Dtype()
	} else {
		l.levelDtypes = mapped(ix.Levels, (*Column).Dtype)
	}
	return l
}

func (l *Labels) multi() bool { return len(l.Names) > 1 }

func (l *Labels) requireFlat(t *vm.Thread) {
	if l.multi() {
		t.AbstainHint("assign flat names to .columns first", "this is not supported on columns of several levels")
	}
}

// Index returns the labels as an index.
func (l *Labels) Index(t *vm.Thread) *Index {
	if l.index != nil {
		return l.index
	}
	ix := &Index{Rows: t.Engine().Range(int64(len(l.Values))), Names: l.Names, labels: l}
	for i := range l.Names {
		values := l.Values
		if l.multi() {
			values = mapped(values, func(v vm.Value) vm.Value { return v.(vm.Tuple)[i] })
		}
		ix.Levels = append(ix.Levels, columnOf(t, ix.Rows, l.dtypes()[i], values))
	}
	if l.ranged {
		ix.span = func(t *vm.Thread) (vm.Range, bool) { return progression(t, ix.Rows, ix.Levels[0], 1) }
	}
	l.index = ix
	return ix
}

// pick is the labels at some positions, which keep the dtype of the whole.
func (l *Labels) pick(t *vm.Thread, positions []int) *Labels {
	d := l.dtype
	if d == nil && !l.multi() {
		var k kinds
		for _, v := range l.Values {
			k |= kindOf([]byte(encodeObject(t, v).Text))
		}
		d = inferredDtype(t, k)
	}
	return &Labels{Values: picked(l.Values, positions), Names: l.Names, dtype: d, levelDtypes: l.levelDtypes, ranged: l.ranged}
}

// replaced is other labels with the same names.
func (l *Labels) replaced(values []vm.Value) *Labels { return &Labels{Values: values, Names: l.Names} }

// inserted has one more label.
func (l *Labels) inserted(t *vm.Thread, position int, label vm.Value) *Labels {
	if _, isStr := label.(vm.Str); l.multi() && isStr {
		label = vm.Tuple(append([]vm.Value{label}, slices.Repeat(strs(""), len(l.Names)-1)...))
	} else if l.requireFlat(t); !isScalar(label) || isMissing(label) {
		t.Abstain("a column labelled %s is not supported", vm.Repr(t, label))
	}
	out := l.replaced(slices.Insert(slices.Clone(l.Values), position, numpy.Item(label)))
	if l.dtype == numpy.Object && len(l.Values) > 0 {
		out.dtype = numpy.Object
	}
	out.ranged = l.ranged && dtypeOf(label) == numpy.Int64
	return out
}

func sameLabel(t *vm.Thread, a, b vm.Value) bool {
	if x, ok := a.(vm.Str); ok {
		y, ok := vm.AsStr(b)
		return ok && string(x) == y
	}
	if (dtypeOf(a) == numpy.Bool) != (dtypeOf(b) == numpy.Bool) {
		return false
	}
	return isMissing(a) && isMissing(b) || vm.Equal(t, a, b)
}

func findLabel(t *vm.Thread, labels []vm.Value, label vm.Value) int {
	return slices.IndexFunc(labels, func(v vm.Value) bool { return sameLabel(t, v, label) })
}

// find returns the position of a label, or -1. It abstains where the label names several columns.
func (l *Labels) find(t *vm.Thread, label vm.Value) int {
	parts, isTuple := label.(vm.Tuple)
	if !isTuple && !isScalar(label) {
		t.Abstain("a %s as the label of a column is not supported", label.Type())
	}
	if l.multi() && len(parts) != len(l.Names) {
		// Only a label that was padded to the levels stands for one column.
		i := findLabel(t, l.Values, vm.Tuple{label, vm.Str("")})
		if i < 0 && (isTuple || slices.ContainsFunc(l.Values, func(v vm.Value) bool { return sameLabel(t, v.(vm.Tuple)[0], label) })) {
			l.requireFlat(t)
		}
		return i
	}
	i := findLabel(t, l.Values, label)
	if i < 0 && len(l.Values) > 0 {
		requireExactLabel(t, l.Values[0], label)
	}
	if i >= 0 && findLabel(t, l.Values[i+1:], label) >= 0 {
		t.Abstain("several columns are labelled %s, which is not supported", vm.Repr(t, label))
	}
	return i
}

// position is find, raising KeyError(label).
func (l *Labels) position(t *vm.Thread, label vm.Value) int {
	i := l.find(t, label)
	if i < 0 {
		l.raise(t, label, label)
	}
	return i
}

// positions finds every label. If some are absent, it raises KeyError of what describe makes of them.
func (l *Labels) positions(t *vm.Thread, labels []vm.Value, describe func(absent *vm.List) vm.Value) []int {
	absent := vm.NewList()
	found := mapped(labels, func(label vm.Value) int {
		i := l.find(t, label)
		if i < 0 && findLabel(t, absent.Items(t), label) < 0 {
			absent.Append(t, label)
		}
		return i
	})
	if absent.Len() > 0 {
		l.raise(t, absent.Items(t)[0], describe(absent))
	}
	return found
}

// saying describes absent labels by a message with one %s for their list.
func saying(t *vm.Thread, format string) func(*vm.List) vm.Value {
	return func(absent *vm.List) vm.Value { return vm.Str(fmt.Sprintf(format, vm.Repr(t, absent))) }
}

func (l *Labels) raise(t *vm.Thread, absent, argument vm.Value) {
	t.Throw(&vm.Exception{Class: vm.KeyError, Args: vm.Tuple{argument}, Hint: l.hint(t, absent)})
}

// hint says why a label may be absent: the file was misread, or the label misspelt. Otherwise it lists some.
func (l *Labels) hint(t *vm.Thread, absent vm.Value) string {
	wanted := vm.ToStr(t, absent)
	names := mapped(l.Values, func(label vm.Value) string { return vm.ToStr(t, label) })
	if hint := advice.Misread(wanted, names, "sep"); hint != "" {
		return hint
	}
	if i := advice.Meant(wanted, names); i >= 0 {
		return "did you mean the column " + vm.Repr(t, l.Values[i]) + "?"
	}
	const most = 20
	listed := vm.Repr(t, vm.NewList(l.Values[:min(most, len(l.Values))]...))
	if len(l.Values) > most {
		return fmt.Sprintf("the first of the %d columns are %s", len(l.Values), listed)
	}
	if advice.Untitled(names) {
		listed += "; if that is a title above the header, skip it with skiprows="
	}
	return "the columns are " + listed
}
