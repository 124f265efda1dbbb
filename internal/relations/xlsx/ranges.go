package xlsx

import (
	"cmp"
	"slices"
	"strings"

	"github.com/skilleffect/skilleffect/internal/formats/xlsx"
	"github.com/skilleffect/skilleffect/internal/vm"
)

var (
	mergedRangesType = &vm.Type{Module: "openpyxl.worksheet.cell_range", Name: "MultiCellRange"}
	mergedRangeType  = &vm.Type{Module: "openpyxl.worksheet.merge", Name: "MergedCellRange"}
)

// mergedRange is one of a sheet's.
type mergedRange struct {
	sheet *worksheet
	xlsx.Range
}

func (mergedRange) Type() *vm.Type             { return mergedRangeType }
func (r mergedRange) Repr(t *vm.Thread) string { return "<MergedCellRange " + r.Str(t) + ">" }
func (r mergedRange) Hash(t *vm.Thread) uint64 { return vm.Hash(t, boundaries(r.Range)) }

func (r mergedRange) Str(*vm.Thread) string {
	if r.Top == r.Bottom && r.Left == r.Right {
		return xlsx.Name(int(r.Top), int(r.Left))
	}
	return r.String()
}

func (r mergedRange) Compare(t *vm.Thread, op vm.Op, other vm.Value) vm.Value {
	o, ok := other.(mergedRange)
	if !ok || op != vm.Eq && op != vm.Ne {
		t.Abstain("%s is not supported on a merged range and a %s", op, other.Type().Name)
	}
	return vm.Bool((r.Range == o.Range) == (op == vm.Eq))
}

func (r mergedRange) Contains(t *vm.Thread, item vm.Value) bool {
	return r.Union(closedRange(t, item)) == r.Range
}

func closedRange(t *vm.Thread, v vm.Value) xlsx.Range {
	text, _ := vm.AsStr(v)
	r, ok := xlsx.ParseRange(text)
	if !ok || !r.Closed() {
		t.Abstain("%s is not supported as a range of cells", vm.Repr(t, v))
	}
	return r
}

// mergedRanges is a sheet's merged_cells, which holds a set.
type mergedRanges struct{ sheet *worksheet }

func (mergedRanges) Type() *vm.Type             { return mergedRangesType }
func (m mergedRanges) Truth(*vm.Thread) bool    { return len(m.sheet.sheet.Merged.All) > 0 }
func (m mergedRanges) Repr(t *vm.Thread) string { return "<MultiCellRange [" + m.Str(t) + "]>" }

func (m mergedRanges) Iter(t *vm.Thread) vm.Iterator { return vm.Iter(t, m.set(t)) }

func (m mergedRanges) IterUnordered(t *vm.Thread) vm.Iterator { return vm.IterUnordered(t, m.set(t)) }

func (m mergedRanges) set(t *vm.Thread) *vm.Set {
	set := new(vm.Set)
	for _, r := range m.sheet.sheet.Merged.All {
		set.Add(t, mergedRange{m.sheet, r})
		t.Tick()
	}
	return set
}

func (m mergedRanges) Str(t *vm.Thread) string {
	var names []string
	for _, r := range slices.SortedFunc(slices.Values(m.sheet.sheet.Merged.All), func(a, b xlsx.Range) int {
		return cmp.Or(cmp.Compare(a.Left, b.Left), cmp.Compare(a.Top, b.Top), cmp.Compare(a.Right, b.Right), cmp.Compare(a.Bottom, b.Bottom))
	}) {
		names = append(names, mergedRange{Range: r}.Str(t))
	}
	return strings.Join(names, " ")
}

func (m mergedRanges) Contains(t *vm.Thread, item vm.Value) bool {
	inner := closedRange(t, item)
	m.sheet.cross(int(inner.Top))
	return slices.ContainsFunc(m.sheet.merged, func(r xlsx.Range) bool { return r.Union(inner) == r })
}

// boundaries is the tuple of min_col, min_row, max_col and max_row.
func boundaries(r xlsx.Range) vm.Tuple {
	sides := vm.Tuple{vm.None, vm.None, vm.None, vm.None}
	for i, n := range [...]int32{r.Left, r.Top, r.Right, r.Bottom} {
		if n > 0 {
			sides[i] = vm.Int(n)
		}
	}
	return sides
}

func rangeClasses() []vm.Class {
	members := []vm.Member{
		property("coord", vm.StrType, func(t *vm.Thread, r mergedRange) vm.Value { return vm.Str(r.Str(t)) }),
		property("bounds", vm.TupleType, func(_ *vm.Thread, r mergedRange) vm.Value { return boundaries(r.Range) }),
		property("start_cell", nil, func(t *vm.Thread, r mergedRange) vm.Value { return r.sheet.cell(t, int(r.Top), int(r.Left)) }),
	}
	for i, name := range []string{"min_col", "min_row", "max_col", "max_row"} {
		members = append(members, property(name, vm.IntType, func(_ *vm.Thread, r mergedRange) vm.Value { return boundaries(r.Range)[i] }))
	}
	return []vm.Class{
		{Type: mergedRangeType, Members: members},
		{Type: mergedRangesType, Members: []vm.Member{
			property("ranges", vm.SetType, func(t *vm.Thread, m mergedRanges) vm.Value { return m.set(t) }),
		}},
	}
}

func utilityModules() []vm.Module {
	function := func(name, params string, returns *vm.Type, call func(t *vm.Thread, a vm.Args) vm.Value) vm.Member {
		return vm.Member{Name: name, Params: params, Returns: returns, Effect: vm.Pure, Call: call}
	}
	single := func(t *vm.Thread, a vm.Args) (xlsx.Range, string) {
		text := a.Str(t, 0, "")
		if strings.Contains(text, ":") {
			a.Unsupported(t, 0)
		}
		return closedRange(t, a.At[0]), text
	}
	members := []vm.Member{
		function("get_column_letter", "col_idx", vm.StrType, func(t *vm.Thread, a vm.Args) vm.Value {
			n := a.Int(t, 0, 0)
			if n < 1 || n > xlsx.MaxColumn {
				t.Raise(vm.ValueError, "Invalid column index %s", vm.ToStr(t, a.At[0]))
			}
			return vm.Str(xlsx.Letters(n))
		}),
		function("column_index_from_string", "col", vm.IntType, func(t *vm.Thread, a vm.Args) vm.Value {
			name := a.Str(t, 0, "")
			n := xlsx.ParseColumn(name)
			if strings.ContainsFunc(name, func(r rune) bool { return r > '~' }) {
				a.Unsupported(t, 0)
			} else if n == 0 {
				t.Raise(vm.ValueError, "'%s' is not a valid column name. Column names are from A to ZZZ", name)
			}
			return vm.Int(n)
		}),
		function("range_boundaries", "range_string", vm.TupleType, func(t *vm.Thread, a vm.Args) vm.Value {
			r, ok := xlsx.ParseRange(a.Str(t, 0, ""))
			if !ok {
				a.Unsupported(t, 0)
			}
			return boundaries(r)
		}),
		function("coordinate_to_tuple", "coordinate", vm.TupleType, func(t *vm.Thread, a vm.Args) vm.Value {
			r, text := single(t, a)
			if strings.Contains(text, "$") {
				a.Unsupported(t, 0)
			}
			return vm.Tuple{vm.Int(r.Top), vm.Int(r.Left)}
		}),
	}
	split := function("coordinate_from_string", "coord_string", vm.TupleType, func(t *vm.Thread, a vm.Args) vm.Value {
		r, text := single(t, a)
		return vm.Tuple{vm.Str(strings.Trim(text, "$0123456789")), vm.Int(r.Top)}
	})
	return []vm.Module{{Name: "openpyxl.utils", Members: members}, {Name: "openpyxl.utils.cell", Members: append([]vm.Member{split}, members...)}}
}
