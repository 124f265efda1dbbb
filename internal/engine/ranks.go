package engine

import (
	"slices"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/column"
)

// CountPresent is the number of values of e that are not missing. It keeps e for Ranked.
func (r *Rows) CountPresent(e *Expr) (int64, error) {
	if err := r.keepInputs(e); err != nil {
		return 0, err
	}
	counts, err := r.Reduce(Count(e))
	if err != nil {
		return 0, err
	}
	return counts[0].Int, nil
}

// Ranked returns the values that would be at the given positions if the values of an
// Int64 or Float64 column that are not missing were sorted. It sorts only a few:
// each pass narrows down the leading bits of the values sought.
func (r *Rows) Ranked(e *Expr, ranks ...int64) ([]column.Scalar, error) {
	n, err := r.CountPresent(e)
	if err != nil {
		return nil, err
	}
	searches := make([]rankSearch, len(ranks))
	for i, rank := range ranks {
		if rank < 0 || rank >= n {
			panic("engine: rank out of range")
		}
		searches[i] = rankSearch{bucket: bucket{size: n, freeBits: 64}, rank: rank}
	}
	for slices.ContainsFunc(searches, func(s rankSearch) bool { return s.freeBits > 0 }) {
		if err := r.narrow(e, searches); err != nil {
			return nil, err
		}
	}
	values := make([]column.Scalar, len(ranks))
	for i, search := range searches {
		values[i] = fromOrderedWord(e.Type(), search.prefix)
	}
	return values, nil
}

// bucket is the size values whose ordered words match prefix in all but the last freeBits.
type bucket struct {
	prefix   uint64
	freeBits uint
	size     int64
}

// rankSearch has found the bucket of a value, and its rank in there.
type rankSearch struct {
	bucket
	rank int64
}

// probe looks into a bucket during a pass: it collects a small one, and counts a large one by its next bits.
type probe struct {
	bucket
	words  []uint64
	counts []int64
	shift  uint
}

const maxProbes = 8

func (r *Rows) narrow(e *Expr, searches []rankSearch) (err error) {
	region := r.session.arena.Region()
	defer region.Release()
	defer arena.Recover(&err)
	var probes []probe
	for _, search := range searches {
		known := slices.ContainsFunc(probes, func(p probe) bool { return p.bucket == search.bucket })
		if search.freeBits > 0 && !known && len(probes) < maxProbes {
			probes = append(probes, probe{bucket: search.bucket})
		}
	}
	for i := range probes {
		probes[i].allocate(region, r.session.operatorBudget()/2/len(probes)/8)
	}
	err = r.Scan([]*Expr{orderedWords(e)}, func(batch *column.Batch) error {
		for i := range probes {
			probes[i].observe(&batch.Columns[0])
		}
		return nil
	})
	if err != nil {
		return err
	}
	for _, p := range probes {
		slices.Sort(p.words)
		for i := range searches {
			if searches[i].bucket == p.bucket {
				p.advance(&searches[i])
			}
		}
	}
	return nil
}

// orderedWords is orderedWord for each value that is not missing.
func orderedWords(e *Expr) *Expr {
	return Apply("ordered word", column.Int64, func(r *arena.Region, args []column.Vector) column.Vector {
		v := &args[0]
		out := column.Make(r, column.Int64, v.Len())
		for i := range out.Ints {
			out.Ints[i] = int64(orderedWord(v, i))
		}
		out.Nulls = missingOf(r, v)
		return out
	}, e)
}

func (p *probe) allocate(region *arena.Region, words int) {
	if p.size <= int64(words) {
		p.words = arena.Make[uint64](region, int(p.size))[:0]
		return
	}
	digit := uint(8)
	for digit < 16 && 2<<digit <= words {
		digit++
	}
	digit = min(digit, p.freeBits)
	p.counts, p.shift = arena.Zeroed[int64](region, 1<<digit), p.freeBits-digit
}

func (p *probe) observe(v *column.Vector) {
	for i, x := range v.Ints {
		switch word := uint64(x); {
		case (word^p.prefix)>>p.freeBits != 0 || v.Nulls[i]:
		case p.counts == nil:
			p.words = append(p.words, word)
		default:
			p.counts[(word^p.prefix)>>p.shift]++
		}
	}
}

func (p *probe) advance(search *rankSearch) {
	if p.counts == nil {
		search.bucket = bucket{prefix: p.words[search.rank]}
		return
	}
	digit := 0
	for ; search.rank >= p.counts[digit]; digit++ {
		search.rank -= p.counts[digit]
	}
	search.bucket = bucket{prefix: p.prefix | uint64(digit)<<p.shift, freeBits: p.shift, size: p.counts[digit]}
}

// Ranked is, for each group, the value of e at a position among its values that
// are not missing, in ascending order. Rank is a column of Rows, which can be
// computed from Count(e). Where it is missing or out of range, so is the result.
func (g *Grouping) Ranked(e, rank *Expr) *Expr {
	g.input.mustHave(e)
	g.rows.mustHave(rank)
	return g.rows.Deferred("ranked", e.Type(), func(b *Builder) error {
		groups, err := g.rows.Open(g.Size(), rank)
		if err != nil {
			return err
		}
		var position, groupEnd, sought int64
		err = g.input.Sort(ascending(append(slices.Clone(g.by), e)...)...).Scan([]*Expr{e}, func(batch *column.Batch) error {
			for row := range batch.Len {
				if position == groupEnd {
					if !groups.Next() {
						return groups.Err()
					}
					size, rank := groups.At(0).Int, groups.At(1)
					groupEnd, sought = position+size, position+rank.Int
					if rank.Null || rank.Int < 0 || rank.Int >= size {
						sought = -1
						b.Append(column.Null(b.typ))
					}
				}
				if position == sought {
					b.AppendFrom(&batch.Columns[0], row)
				}
				position++
			}
			return nil
		})
		return err
	}, e, rank)
}
