package engine

import (
	"errors"
	"fmt"
	"math"
	"math/bits"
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
// Int64 or Float64 column that are not missing were sorted.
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
		searches[i] = rankSearch{bucket: bucket{size: n}, rank: rank}
	}
	return r.search(e, r.session.Literal(column.OfInt(0)), searches)
}

// bucket is the size values of a group whose ordered words are low to low + span.
type bucket struct {
	group     int64
	low, span uint64
	size      int64
}

// rankSearch has found the bucket of a value, and its rank in there.
type rankSearch struct {
	bucket
	rank int64
}

// search finds values by rank, within the groups that a column numbers. It sorts
// only a few of them: each pass narrows down the range that a sought one is in.
func (r *Rows) search(e, group *Expr, searches []rankSearch) ([]column.Scalar, error) {
	words := orderedWords(e)
	extremes, err := r.Reduce(wordExtreme(words, 0), wordExtreme(words, math.MaxUint64))
	if err != nil {
		return nil, err
	}
	for i := range searches {
		searches[i].low, searches[i].span = uint64(extremes[1].Int), uint64(extremes[0].Int-extremes[1].Int)
	}
	for slices.ContainsFunc(searches, func(s rankSearch) bool { return s.span > 0 }) {
		if err := r.narrow(words, group, searches); err != nil {
			return nil, err
		}
	}
	values := make([]column.Scalar, len(searches))
	for i, search := range searches {
		values[i] = fromOrderedWord(e.Type(), search.low)
	}
	return values, nil
}

// wordExtreme is the greatest of some ordered words, or with all bits of flip set the least.
func wordExtreme(words *Expr, flip uint64) *Aggregate {
	return NewAggregate(fmt.Sprint("word extreme ", flip), column.Int64, func(states States[uint64], args []column.Vector) {
		best := *states.At(0)
		for i, word := range args[0].Ints {
			best = max(best, (uint64(word)^flip)&(uint64(asByte(args[0].Nulls[i]))-1))
		}
		*states.At(0) = best
	}, func(best *uint64, w *column.Writer) { w.Int(int64(*best ^ flip)) }, words)
}

// probe looks into a bucket during a pass: it collects a small one, and counts the parts of a large one.
type probe struct {
	bucket
	words  []uint64
	counts []int64
	shift  int
	// next is another probe of the same group.
	next *probe
}

// minProbeWords is the least memory that makes a probe worth its pass.
const minProbeWords = 256

func (s *Session) maxProbes() int { return max(s.operatorBudget()/8/minProbeWords, 1) }

func (r *Rows) narrow(words, group *Expr, searches []rankSearch) (err error) {
	region := r.session.arena.Region()
	defer region.Release()
	defer arena.Recover(&err)
	probes := map[bucket]*probe{}
	var byGroup []*probe
	for _, search := range searches {
		if search.span > 0 && probes[search.bucket] == nil && len(probes) < r.session.maxProbes() {
			byGroup = append(byGroup, make([]*probe, max(int(search.group)+1-len(byGroup), 0))...)
			byGroup[search.group] = &probe{bucket: search.bucket, next: byGroup[search.group]}
			probes[search.bucket] = byGroup[search.group]
		}
	}
	for _, p := range probes {
		p.allocate(region, max(r.session.operatorBudget()/8/len(probes)*7/8, minProbeWords))
	}
	err = r.Scan([]*Expr{words, group}, func(batch *column.Batch) error {
		observe(byGroup, &batch.Columns[0], batch.Columns[1].Ints)
		return nil
	})
	if err != nil {
		return err
	}
	for _, p := range probes {
		slices.Sort(p.words)
	}
	for i := range searches {
		if p := probes[searches[i].bucket]; p != nil {
			p.advance(&searches[i])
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
	p.shift = max(bits.Len64(p.span)-min(bits.Len(uint(words))-1, 14), 0)
	p.counts = arena.Zeroed[int64](region, int(p.span>>p.shift)+1)
}

func observe(byGroup []*probe, words *column.Vector, groups []int64) {
	for i, word := range words.Ints {
		if words.Nulls[i] || groups[i] >= int64(len(byGroup)) {
			continue
		}
		for p := byGroup[groups[i]]; p != nil; p = p.next {
			switch offset := uint64(word) - p.low; {
			case offset > p.span:
			case p.counts == nil:
				p.words = append(p.words, uint64(word))
			default:
				p.counts[offset>>p.shift]++
			}
		}
	}
}

func (p *probe) advance(search *rankSearch) {
	if p.counts == nil {
		search.low, search.span = p.words[search.rank], 0
		return
	}
	part := uint64(0)
	for ; search.rank >= p.counts[part]; part++ {
		search.rank -= p.counts[part]
	}
	search.low += part << p.shift
	search.span, search.size = min(1<<p.shift-1, p.span-part<<p.shift), p.counts[part]
}

// Ranked is, for each group, the value of e at a position among its values that
// are not missing, in ascending order. Rank is a column of Rows, which can be
// computed from Count(e). Where it is missing or out of range, so is the result.
func (g *Grouping) Ranked(e, rank *Expr) *Expr {
	g.input.mustHave(e)
	g.rows.mustHave(rank)
	return g.rows.Deferred("ranked", e.Type(), func(out *Builder) error {
		numeric := e.Type() == column.Int64 || e.Type() == column.Float64
		present := g.Aggregate(Count(e))
		groups, err := g.rows.Open(g.Size(), rank, present)
		if err != nil {
			return err
		}
		if numeric && groups.count <= int64(g.session().maxProbes()) {
			return g.rankedBySearch(out, e, groups)
		}
		return g.rankedBySorting(out, e, groups)
	}, e, rank)
}

// soughtRank reads a row of size, rank and count of present values. It is -1 if there is no such value.
func soughtRank(groups *Cursor) int64 {
	if rank := groups.At(1); !rank.Null && rank.Int < groups.At(2).Int {
		return max(rank.Int, -1)
	}
	return -1
}

func (g *Grouping) rankedBySearch(out *Builder, e *Expr, groups *Cursor) error {
	var searches []rankSearch
	for group := int64(0); groups.Next(); group++ {
		if rank := soughtRank(groups); rank >= 0 {
			searches = append(searches, rankSearch{bucket{group: group, size: groups.At(2).Int}, rank})
		}
	}
	group := g.input.Find(g, g.by...)
	if err := errors.Join(groups.Err(), g.input.Keep(group, e)); err != nil {
		return err
	}
	values, err := g.input.search(e, group, searches)
	if err != nil {
		return err
	}
	for group := range groups.count {
		if len(searches) > 0 && searches[0].group == group {
			out.Append(values[0])
			searches, values = searches[1:], values[1:]
		} else {
			out.Append(column.Null(out.typ))
		}
	}
	return nil
}

func (g *Grouping) rankedBySorting(out *Builder, e *Expr, groups *Cursor) error {
	if g.sorted[e] == nil {
		// Held, because a median asks twice.
		g.sorted = map[*Expr]*Rows{e: g.input.Sort(ascending(append(slices.Clone(g.by), e)...)...)}
	}
	var position, groupEnd, sought int64
	return g.sorted[e].Scan([]*Expr{e}, func(batch *column.Batch) error {
		for row := range batch.Len {
			if position == groupEnd {
				if !groups.Next() {
					return groups.Err()
				}
				groupEnd, sought = position+groups.At(0).Int, position+soughtRank(groups)
				if sought < position {
					out.Append(column.Null(out.typ))
				}
			}
			if position == sought {
				out.AppendFrom(&batch.Columns[0], row)
			}
			position++
		}
		return nil
	})
}
