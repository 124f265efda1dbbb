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
	if _, grouped := r.parent.producer.(*Grouping); grouped && len(r.kept) > 0 {
		// Groups that are sorted a second time take all their columns along, to spare a third.
		for _, e := range keptColumns(r.parent) {
			if r.kept[e] == nil && !slices.Contains(columns, e) {
				columns = append(slices.Clip(columns), e)
			}
		}
	}
	return sortInto(r, r.parent, order.keys, columns, bounds{0, End})
}

func (r *Rows) isSorted() bool {
	_, sorted := r.producer.(*sorting)
	return sorted
}

// unsorted returns the rows of r without the sorts that led to them, as far as exprs allow,
// and the keys that would put them in order again. Nothing may be kept in the result.
func (r *Rows) unsorted(exprs []*Expr) (*Rows, []SortKey) {
	if len(r.kept) > 0 || slices.ContainsFunc(exprs, func(e *Expr) bool { return e.home == r }) {
		return r, nil
	}
	if order, sorted := r.producer.(*sorting); sorted {
		return r.parent.unsortedFor(order.keys, exprs)
	}
	if r.mask != nil {
		if rows, keys := r.parent.unsorted(append(slices.Clip(exprs), r.mask)); len(keys) > 0 {
			return rows.Filter(r.mask), keys
		}
	}
	return r, nil
}

// unsortedFor is unsorted for rows about to be sorted by keys. One sort then does for all.
func (r *Rows) unsortedFor(keys []SortKey, exprs []*Expr) (*Rows, []SortKey) {
	exprs = slices.Clip(exprs)
	for _, key := range keys {
		exprs = append(exprs, key.Expr)
	}
	rows, earlier := r.unsorted(exprs)
	g := rows.foldedBy()
	keys = slices.Clip(keys)
	for _, key := range earlier {
		// No two groups begin at one position, so later keys would break no tie. Nor would a key that is there already.
		if !slices.ContainsFunc(keys, func(k SortKey) bool { return k.Expr == key.Expr || g != nil && k.Expr == g.FirstPosition() }) {
			keys = append(keys, key)
		}
	}
	return rows, keys
}

// foldedBy is the grouping of which r has some groups, in the order in which they were folded, or nil.
func (r *Rows) foldedBy() *Grouping {
	for r.mask != nil {
		r = r.parent
	}
	g, _ := r.producer.(*Grouping)
	return g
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
	// Two kinds of position need no sort of all the rows: that in this order, and that among groups.
	var carried []*Expr
	var own *Expr
	var places []groupPlace
	for _, e := range columns {
		if e == sorted.Position() {
			own = e
		} else if place, ok := placeAmongGroups(e); ok && r.bounds.stop <= maxPlaces {
			carried, places = append(carried, place.key), append(places, place)
		} else {
			carried = append(carried, e)
		}
	}
	if err := sortInto(r, sorted.parent, order.keys, carried, *r.bounds); err != nil {
		return err
	}
	for _, place := range places {
		if err := place.fill(r); err != nil {
			return err
		}
	}
	if own == nil {
		return nil
	}
	b := r.session.NewBuilder(column.Int64)
	for i := range r.count {
		b.Append(column.OfInt(r.bounds.start + i))
	}
	return r.attachAs(own, b)
}

// The witness of a top-k holds this many of its keys, cut to this length.
const (
	witnessedKeys     = 64
	witnessedKeyBytes = 32
)

// sortInto sorts columns of input, and keeps a slice of the result in out.
func sortInto(out, input *Rows, keys []SortKey, columns []*Expr, slice bounds) (err error) {
	s := out.session
	input, keys = input.unsortedFor(keys, columns)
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
