package engine

import (
	"slices"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/job"
)

// sorting is the producer of sorted rows.
type sorting struct {
	keys []SortKey
	// topKs counts the slices that were answered without sorting everything.
	topKs int
}

// Sort is r in the order of one or more keys. It is stable: ties keep their order.
func (r *Rows) Sort(keys ...SortKey) *Rows {
	keys = slices.Clone(keys)
	id := identify("sort")
	for _, key := range keys {
		r.mustHave(key.Expr)
		id = id.number(key.Expr.id).flag(key.Descending).flag(key.MissingFirst)
	}
	return r.derive(id, Rows{producer: &sorting{keys: keys}, count: unknownCount})
}

func (order *sorting) produce(r *Rows, columns []*Expr) error {
	return sortInto(r, r.parent, order.keys, columns, bounds{0, End})
}

// skipSorts replaces a sort of sorted rows with one sort by the keys of both.
func skipSorts(input *Rows, keys []SortKey, columns []*Expr) (*Rows, []SortKey) {
	for {
		earlier, sorted := input.producer.(*sorting)
		needsIt := func(e *Expr) bool { return e.home == input }
		if !sorted || len(input.kept) > 0 || slices.ContainsFunc(columns, needsIt) ||
			slices.ContainsFunc(keys, func(key SortKey) bool { return needsIt(key.Expr) }) {
			return input, keys
		}
		input = input.parent
		if g, grouped := input.producer.(*Grouping); !grouped || !slices.ContainsFunc(keys, func(key SortKey) bool { return key.Expr == g.FirstPosition() }) {
			keys = slices.Concat(keys, earlier.keys) // no two groups begin at one position, so they would break no tie
		}
	}
}

// Past these limits, sorting once and keeping the result is cheaper than a top-k.
const (
	maxTopK  = 1 << 16
	maxTopKs = 8
)

func (order *sorting) suitsTopK(slice *Rows) bool {
	return slice.bounds.stop <= maxTopK && order.topKs < maxTopKs && len(slice.parent.kept) == 0
}

// topK is the producer of a short slice of sorted rows.
type topK struct{ *sorting }

func (order topK) produce(r *Rows, columns []*Expr) error {
	order.topKs++
	sorted := r.parent
	columns = slices.Clone(columns)
	position := slices.Index(columns, sorted.Position())
	if position >= 0 {
		columns = slices.Delete(columns, position, position+1)
	}
	if err := sortInto(r, sorted.parent, order.keys, columns, *r.bounds); err != nil || position < 0 {
		return err
	}
	b := r.session.NewBuilder(column.Int64)
	for i := range r.count {
		b.Append(column.OfInt(r.bounds.start + i))
	}
	return r.attachAs(sorted.Position(), b)
}

// The witness of a top-k holds this many of its keys, cut to this length.
const (
	witnessedKeys     = 64
	witnessedKeyBytes = 32
)

// sortInto sorts columns of input, and keeps a slice of the result in out.
func sortInto(out, input *Rows, keys []SortKey, columns []*Expr, slice bounds) (err error) {
	s := out.session
	input, keys = skipSorts(input, keys, columns)
	sorter, err := sortRows(input, encodeKeys(keys), columns, slice.stop)
	if err != nil {
		return err
	}
	defer sorter.release()
	table := s.newTableBuilder(typesOf(columns))
	defer table.discard()
	region := s.arena.Region()
	defer region.Release()
	writer := s.batchWriter(region, typesOf(columns), table.append)
	defer writer.release()
	defer arena.Recover(&err)

	witness := job.TopKWitness{K: slice.stop, Rows: sorter.rows}
	sorted := sorter.sorted()
	for rec := sorted.next(); rec != nil && witness.Length < slice.stop; rec = sorted.next() {
		if witness.Length++; witness.Length > slice.start {
			writer.add(rec)
		}
		if key := rec.key(); slice.stop != End && witness.Length <= witnessedKeys {
			witness.Keys = append(witness.Keys, slices.Clone(key[:min(len(key), witnessedKeyBytes)]))
		}
	}
	writer.flush()
	if slice.stop != End {
		s.witnessTopK(witness)
	}
	out.count = max(witness.Length-slice.start, 0)
	return table.keep(out, columns)
}

// sortRows feeds a sorter, which the caller releases.
func sortRows(input *Rows, key *Expr, columns []*Expr, limit int64) (*sorter, error) {
	sorter := &sorter{session: input.session, budget: input.session.operatorBudget(), limit: limit}
	if err := input.Scan(append([]*Expr{key}, columns...), sorter.add); err != nil {
		sorter.release()
		return nil, err
	}
	return sorter, nil
}
