// Package sparse is the audited part of scipy.sparse: compressed matrices that
// are lazy views over stored arrays. Sums follow scipy's order, which is not numpy's.
package sparse

import (
	"fmt"
	"sort"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/formats/chunked"
	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// Matrix is a csr_matrix or a csc_matrix. Its entries are rows of the engine,
// grouped by line. A line is a row of a csr_matrix, and a column of a csc_matrix.
type Matrix struct {
	byColumn bool
	// view marks an instance of a library's subclass.
	view bool
	// lines and places are the lengths of the compressed axis and of the other.
	lines, places int64
	values        numpy.Operand
	line, place   *engine.Expr
	// starts is indptr, while the entries are still all the stored ones.
	starts *numpy.Array
	// canonical says that the places of each line are known to ascend.
	canonical bool
}

// Stored returns the matrix of a shape whose parts are three stored vectors.
// It reads only the last, and abstains unless that fits the others.
func Stored(t *vm.Thread, byColumn bool, rows, columns int64, data, indices, indptr *chunked.View) *Matrix {
	m := &Matrix{byColumn: byColumn, lines: rows, places: columns}
	if byColumn {
		m.lines, m.places = columns, rows
	}
	name, item := data.Array.Name, data.Array.Item
	isIndex := func(v *chunked.View) bool { return len(v.Picks) == 1 && v.Array.Item.Kind == chunked.Int }
	if !item.IsNumber() || item.BigEndian || len(data.Picks) != 1 || !isIndex(indices) || !isIndex(indptr) ||
		min(rows, columns) < 0 || max(rows, columns) > maxLength || indices.Size() != data.Size() || indptr.Size() != m.lines+1 {
		t.Abstain("%s and its indices do not make a sparse matrix of %d by %d", name, rows, columns)
	}
	m.starts = numpy.Stored(t, indptr, numpy.Int64, nil)
	if starts := m.starts.Flat(t); !ascendsTo(t, starts, data.Size()) {
		t.Abstain("the indptr of %s does not ascend from 0 to %d", name, data.Size())
	}
	entries, places := t.Engine().Range(data.Size()), m.places
	m.values = numpy.Column(entries, numpy.StoredDtype(item), numpy.StoredColumn(entries, data))
	m.line = entries.Stored(column.Int64, linesOf(indptr))
	m.place = engine.Apply(fmt.Sprint("sparse places ", places), column.Int64, func(_ *arena.Region, args []column.Vector) column.Vector {
		for _, place := range args[0].Ints {
			if uint64(place) >= uint64(places) {
				arena.Must(vm.Abstainf("%s has the index %d on an axis of length %d", name, place, places))
			}
		}
		return args[0]
	}, numpy.StoredColumn(entries, indices))
	return m
}

// maxLength keeps a place within the int32 of scipy's usual indices.
const maxLength = 1<<31 - 1

func ascendsTo(t *vm.Thread, starts numpy.Operand, end int64) bool {
	ascends, first, last := true, true, int64(0)
	scan(t, starts.Rows, func(v []column.Vector) {
		for _, start := range v[0].Ints {
			ascends, first, last = ascends && start >= last && (!first || start == 0), false, start
		}
	}, starts.Expr)
	return ascends && last == end
}

// linesOf gives each entry the number of its line, from an indptr that ascends.
func linesOf(indptr *chunked.View) engine.Read {
	const run = 512
	return func(r *arena.Region, start int64, n int) column.Vector {
		ends := func(line, count int64) []int64 {
			v, err := indptr.Read(r, line+1, int(min(count, indptr.Size()-line-1)))
			arena.Must(numpy.StoreError(err))
			return v.Ints
		}
		out := column.Make(r, column.Int64, n)
		for done := 0; done < n; {
			// Searching again after each run passes quickly over any number of empty lines.
			line := int64(sort.Search(int(indptr.Size()-1), func(i int) bool { return ends(int64(i), 1)[0] > start+int64(done) }))
			for i, end := range ends(line, run) {
				for stop := int(min(end-start, int64(n))); done < stop; done++ {
					out.Ints[done] = line + int64(i)
				}
			}
		}
		return out
	}
}

// scan visits batches of columns. Visit must not raise or use the engine.
func scan(t *vm.Thread, rows *engine.Rows, visit func([]column.Vector), exprs ...*engine.Expr) {
	t.Check(rows.Scan(exprs, func(batch *column.Batch) error {
		visit(batch.Columns)
		return nil
	}))
}

// Shape returns the numbers of rows and of columns.
func (m *Matrix) Shape() (rows, columns int64) {
	if m.byColumn {
		return m.places, m.lines
	}
	return m.lines, m.places
}

// Dtype is the dtype of the values.
func (m *Matrix) Dtype() numpy.Dtype { return m.values.Dtype }

// Copy returns an equal matrix, which is an instance of a subclass if view is set.
func (m *Matrix) Copy(view bool) *Matrix {
	c := *m
	c.view = view
	return &c
}

// with returns a matrix of other values, on rows that may be fewer.
func (m *Matrix) with(values numpy.Operand) *Matrix {
	c := *m
	if c.values = values; values.Rows != m.values.Rows {
		c.starts = nil
	}
	return &c
}

func (m *Matrix) entries(t *vm.Thread) int64 {
	n, err := m.values.Rows.Count()
	t.Check(err)
	return n
}

// sortPlaces is sum_duplicates, which scipy does in place before many operations. It abstains on any duplicate.
func (m *Matrix) sortPlaces(t *vm.Thread) {
	if m.canonical || m.ascends(t) {
		m.canonical = true
		return
	}
	m.values.Rows = m.values.Rows.Sort(engine.SortKey{Expr: m.line}, engine.SortKey{Expr: m.place})
	if m.canonical = m.ascends(t); !m.canonical {
		t.Abstain("a sparse matrix with several entries for one element is not supported")
	}
}

func (m *Matrix) ascends(t *vm.Thread) bool {
	ascends, line, place := true, int64(-1), int64(0)
	scan(t, m.values.Rows, func(v []column.Vector) {
		ok, l, p := ascends, line, place
		for i, next := range v[1].Ints {
			if next <= p && v[0].Ints[i] == l {
				ok = false
			}
			l, p = v[0].Ints[i], next
		}
		ascends, line, place = ok, l, p
	}, m.line, m.place)
	return ascends
}

// distinct reports, without sorting, whether no line has a place twice. It may say no if there are many places.
func (m *Matrix) distinct(t *vm.Thread) bool {
	if m.places > maxMarked {
		return false
	}
	distinct, after := true, make([]int32, m.places) // the line after the last that had each place
	scan(t, m.values.Rows, func(v []column.Vector) {
		for i, place := range v[1].Ints {
			next := int32(v[0].Ints[i] + 1)
			if after[place] == next {
				distinct = false
			}
			after[place] = next
		}
	}, m.line, m.place)
	return distinct
}

const maxMarked = 1 << 17

// sorted is sortPlaces on a copy.
func (m *Matrix) sorted(t *vm.Thread) *Matrix {
	c := m.Copy(m.view)
	if c.sortPlaces(t); c.values.Rows == m.values.Rows {
		m.canonical = true
	}
	return c
}

func (m *Matrix) astype(t *vm.Thread, d numpy.Dtype) *Matrix {
	if d == m.Dtype() {
		return m
	}
	c := m.sorted(t)
	return c.with(numpy.Cast(t, c.values, d))
}

// Dense is toarray.
func (m *Matrix) Dense(t *vm.Thread) *numpy.Array {
	if float64(m.lines)*float64(m.places) > 1<<40 {
		t.Abstain("a dense matrix of %d by %d is not supported", m.lines, m.places)
	}
	c, d := m.sorted(t), m.Dtype()
	values := c.values.Expr
	rows := t.Engine().Range(m.lines * m.places)
	all := numpy.Column(rows, d, rows.Deferred("sparse to dense", d.Physical(), func(b *engine.Builder) error {
		zeros := zeroRun(d)
		err := c.values.Rows.Scan([]*engine.Expr{c.line, c.place, values}, func(batch *column.Batch) error {
			for i, line := range batch.Columns[0].Ints {
				padTo(b, line*c.places+batch.Columns[1].Ints[i], &zeros)
				if value := batch.Columns[2].At(i); d.IsFloat() {
					b.Append(column.OfFloat(0 + value.Float)) // scipy adds to zero, which loses the sign of one
				} else {
					b.Append(value)
				}
			}
			return nil
		})
		padTo(b, c.lines*c.places, &zeros)
		return err
	}, values))
	dense := numpy.NewWritable(all, m.lines, m.places)
	if m.byColumn {
		return dense.T(t)
	}
	return dense
}

func zeroRun(d numpy.Dtype) column.Vector {
	return column.FromFixed(d.Physical(), arena.Raw(make([]int64, 512)))
}

func padTo(b *engine.Builder, length int64, zeros *column.Vector) {
	for b.Len() < length {
		run := zeros.Slice(0, int(min(length-b.Len(), int64(zeros.Len()))))
		b.AppendVector(&run)
	}
}
