package engine

import (
	"unsafe"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/column"
)

// Aggregate folds the rows of a group, in input order, into one value.
type Aggregate struct {
	key    identity
	typ    column.Type
	args   []*Expr
	size   int // of one group's state, a multiple of 8
	update func(at placement, args []column.Vector)
	result func(state unsafe.Pointer, w *column.Writer)
	// known, if set, may tell the result over all of some rows without a pass.
	known func(r *Rows) (column.Scalar, bool)
}

// placement says where the state of each row of a batch lies.
type placement struct {
	base    unsafe.Pointer
	offsets []uint32
	text    *arena.Region
	// single says that all rows are of one group, whose state is at base.
	single bool
}

// States gives the state of the group of each row in a batch.
type States[S any] struct{ at placement }

// Len is the number of rows.
func (s States[S]) Len() int { return len(s.at.offsets) }

// At is the state of the group of a row.
func (s States[S]) At(row int) *S { return (*S)(unsafe.Add(s.at.base, s.at.offsets[row])) }

// Hold copies text to memory that lasts as long as the states, reusing old if it is large enough.
func (s States[S]) Hold(old, text []byte) []byte {
	if len(text) > cap(old) {
		old = s.at.text.Bytes(max(len(text), 2*cap(old)))
	}
	return append(old[:0], text...)
}

// NewAggregate defines an aggregate with state S, which starts as zero and holds
// no pointers except slices from States.Hold. Update folds in a batch, and
// result appends one value. Both may run on several goroutines at once, for different
// groups. The name stands for the functions, as in Apply.
func NewAggregate[S any](name string, typ column.Type, update func(states States[S], args []column.Vector), result func(state *S, w *column.Writer), args ...*Expr) *Aggregate {
	return &Aggregate{
		key:    identify(name).number(uint64(typ)).exprs(args),
		typ:    typ,
		args:   args,
		size:   (int(unsafe.Sizeof(*new(S))) + 7) &^ 7,
		update: func(at placement, args []column.Vector) { update(States[S]{at}, args) },
		result: func(state unsafe.Pointer, w *column.Writer) { result((*S)(state), w) },
	}
}

// folder updates several aggregates whose states lie side by side.
type folder struct {
	aggregates []*Aggregate
	// inputs are the distinct arguments, and argsOf the place of each aggregate's among them.
	inputs []*Expr
	argsOf [][]int
	// starts has the offset of each aggregate's state, and size their total.
	starts []int
	size   int
	args   []column.Vector
}

func newFolder(aggregates []*Aggregate) *folder {
	f := &folder{aggregates: aggregates}
	places := map[*Expr]int{}
	for _, aggregate := range aggregates {
		var args []int
		for _, arg := range aggregate.args {
			if _, ok := places[arg]; !ok {
				places[arg], f.inputs = len(f.inputs), append(f.inputs, arg)
			}
			args = append(args, places[arg])
		}
		f.argsOf, f.starts = append(f.argsOf, args), append(f.starts, f.size)
		f.size += aggregate.size
	}
	return f
}

// forThread is a copy of f that another goroutine may use.
func (f folder) forThread() *folder {
	f.args = nil
	return &f
}

func (f *folder) update(at placement, inputs []column.Vector) {
	for i, aggregate := range f.aggregates {
		f.args = f.args[:0]
		for _, place := range f.argsOf[i] {
			f.args = append(f.args, inputs[place])
		}
		aggregate.update(placement{unsafe.Add(at.base, f.starts[i]), at.offsets, at.text, at.single}, f.args)
	}
}

// Reduce folds all rows as one group, in a single pass, and remembers the results.
func (r *Rows) Reduce(aggregates ...*Aggregate) (results []column.Scalar, err error) {
	results = make([]column.Scalar, len(aggregates))
	var pending []*Aggregate
	var places []int
	for i, aggregate := range aggregates {
		if result, ok := r.reduced[string(aggregate.key)].(column.Scalar); ok {
			results[i] = result
		} else if result, ok := aggregate.knownOver(r); ok {
			results[i] = result
		} else {
			pending, places = append(pending, aggregate), append(places, i)
		}
	}
	if len(pending) == 0 {
		return results, nil
	}
	region := r.session.arena.Region()
	defer region.Release()
	defer arena.Recover(&err)
	f := newFolder(pending)
	base := unsafe.Pointer(&arena.Zeroed[byte](region, f.size+8)[0])
	var offsets []uint32
	err = r.Scan(f.inputs, func(batch *column.Batch) error {
		if batch.Len > len(offsets) {
			offsets = arena.Zeroed[uint32](region, max(batch.Len, min(2*len(offsets), maxBatchRows)))
		}
		f.update(placement{base, offsets[:batch.Len], region, true}, batch.Columns)
		return nil
	})
	if err != nil {
		return nil, err
	}
	for i, aggregate := range pending {
		w := column.NewWriter(region, aggregate.typ, 1)
		aggregate.result(unsafe.Add(base, f.starts[i]), &w)
		v := w.Vector()
		results[places[i]] = v.At(0)
		r.remember(aggregate.key, results[places[i]])
	}
	return results, nil
}
