package engine

import (
	"fmt"
	"math"
	"math/bits"
	"slices"
	"sync/atomic"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/column"
)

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

// search finds values by rank, within the groups that a column numbers, or among all rows if that is nil.
// It sorts only a few of them: each pass narrows down the range that a sought one is in.
func (r *Rows) search(e, group *Expr, searches []rankSearch) ([]column.Scalar, error) {
	extremes, err := r.Reduce(wordExtreme(e, 0), wordExtreme(e, math.MaxUint64))
	if err != nil {
		return nil, err
	}
	for i := range searches {
		searches[i].low, searches[i].span = uint64(extremes[1].Int), uint64(extremes[0].Int-extremes[1].Int)
		if known := &r.session.counted; group == nil && known.rows == r.id && known.column == e.id {
			known.advance(&searches[i])
		}
	}
	for slices.ContainsFunc(searches, func(s rankSearch) bool { return s.span > 0 }) {
		if err := r.narrow(e, group, searches); err != nil {
			return nil, err
		}
	}
	values := make([]column.Scalar, len(searches))
	for i, search := range searches {
		values[i] = fromOrderedWord(e.Type(), search.low)
	}
	return values, nil
}

// wordExtreme is the greatest ordered word of a column, or with all bits of flip set the least.
func wordExtreme(e *Expr, flip uint64) *Aggregate {
	return NewAggregate(fmt.Sprint("word extreme ", flip), column.Int64, func(states States[uint64], args []column.Vector) {
		v, best := &args[0], *states.At(0)
		for i := range v.Len() {
			best = max(best, (orderedWord(v, i)^flip)&(uint64(asByte(v.Missing(i)))-1))
		}
		*states.At(0) = best
	}, func(best *uint64, w *column.Writer) { w.Int(int64(*best ^ flip)) }, e).knownFrom(e, func(values *spool) (column.Scalar, bool) {
		o := &values.outline
		ends := column.Vector{Type: values.typ, Ints: []int64{o.high, o.low}, Floats: []float64{o.floats.greatest, o.floats.least}}
		return column.OfInt(int64(orderedWord(&ends, int(flip&1)))), true
	})
}

// putWords fills words with the ordered words of numbers from the first on. That of a NaN lies beyond those of the infinities.
func putWords(words []uint64, v *column.Vector, first int) {
	if v.Type == column.Int64 {
		for i, x := range v.Ints[first:][:len(words)] {
			words[i] = uint64(x) ^ signBit
		}
		return
	}
	for i, x := range v.Floats[first:][:len(words)] {
		word := math.Float64bits(x + 0) // which has no negative zero
		words[i] = word ^ (uint64(int64(word)>>63) | signBit)
	}
}

// probe looks into a bucket during a pass: it collects a small one, and counts the parts of a large one.
type probe struct {
	bucket
	words     []uint64
	collected atomic.Int64
	// counts has a run of parts for each thread.
	counts []int64
	parts  int
	shift  int
	// next is another probe of the same group.
	next *probe
}

// countedColumn is the counts of all values of a column, on the heap.
type countedColumn struct {
	rows, column uint64
	*probe
}

const (
	// minProbeWords is the least memory that makes a probe worth its pass.
	minProbeWords = 256
	// maxCollected is the most values that are cheaper to sort than to count in one more pass.
	maxCollected = 1 << 17
	maxPartBits  = 14
	// maxProbes bounds the heap that searches take.
	maxProbes = 512
)

func (s *Session) maxProbes() int {
	return min(max(s.operatorBudget()/8/minProbeWords/s.config.Threads, 1), maxProbes)
}

func (r *Rows) narrow(e, group *Expr, searches []rankSearch) (err error) {
	s := r.session
	region := s.arena.Region()
	defer region.Release()
	defer arena.Recover(&err)
	probes := map[bucket]*probe{}
	var byGroup []*probe
	for _, search := range searches {
		if search.span > 0 && probes[search.bucket] == nil && len(probes) < s.maxProbes() {
			byGroup = append(byGroup, make([]*probe, max(int(search.group)+1-len(byGroup), 0))...)
			byGroup[search.group] = &probe{bucket: search.bucket, next: byGroup[search.group]}
			probes[search.bucket] = byGroup[search.group]
		}
	}
	for _, p := range probes {
		p.allocate(region, max(s.operatorBudget()/8/len(probes)*7/8, minProbeWords*s.config.Threads), s.config.Threads)
	}
	inputs := []*Expr{e}
	if group != nil {
		inputs = append(inputs, group)
	}
	err = r.scanInAnyOrder(inputs, func(thread int, batch *column.Batch) { observe(byGroup, batch.Columns, thread) })
	if err != nil {
		return err
	}
	for _, p := range probes {
		p.conclude()
	}
	if p := byGroup[0]; group == nil && p.counts != nil && (s.counted.rows != r.id || s.counted.column != e.id) {
		s.counted = countedColumn{r.id, e.id, &probe{bucket: p.bucket, counts: slices.Clone(p.counts), shift: p.shift}}
	}
	for i := range searches {
		if p := probes[searches[i].bucket]; p != nil {
			p.advance(&searches[i])
		}
	}
	return nil
}

func (p *probe) allocate(region *arena.Region, words, threads int) {
	if p.size <= int64(min(words, maxCollected)) {
		p.words = arena.Make[uint64](region, int(p.size))
		return
	}
	p.shift = max(bits.Len64(p.span)-min(bits.Len(uint(words/threads))-1, maxPartBits), 0)
	p.parts = int(p.span>>p.shift) + 1
	p.counts = arena.Zeroed[int64](region, p.parts*threads)
}

// observe shows the probes a batch of values, which may come with their groups.
func observe(byGroup []*probe, columns []column.Vector, thread int) {
	var block [512]uint64
	var groups [len(block)]int64
	for values, first := &columns[0], 0; first < values.Len(); first += len(block) {
		words := block[:min(len(block), values.Len()-first)]
		putWords(words, values, first)
		if len(columns) == 1 && values.Nulls == nil {
			for p := byGroup[0]; p != nil; p = p.next {
				p.observeAll(words, thread)
			}
			continue
		}
		if len(columns) > 1 {
			copy(groups[:], columns[1].Ints[first:])
		} else {
			clear(groups[:])
		}
		if values.Nulls != nil {
			for i, null := range values.Nulls[first:][:len(words)] {
				groups[i] |= -int64(asByte(null)) // which is no group
			}
		}
		observeGroups(byGroup, words, groups[:len(words)], thread)
	}
}

func observeGroups(byGroup []*probe, words []uint64, groups []int64, thread int) {
	for i, group := range groups {
		if uint64(group) >= uint64(len(byGroup)) {
			continue
		}
		for p, word := byGroup[group], words[i]; p != nil; p = p.next {
			if word-p.low <= p.span {
				p.take(word, thread)
			}
		}
	}
}

func (p *probe) observeAll(words []uint64, thread int) {
	low, span, shift := p.low, p.span, p.shift&63
	if p.counts == nil {
		for _, word := range words {
			if word-low <= span {
				p.take(word, thread)
			}
		}
		return
	}
	counts := p.counts[thread*p.parts:][:p.parts]
	for _, word := range words {
		if word-low <= span {
			counts[(word-low)>>shift]++
		}
	}
}

func (p *probe) take(word uint64, thread int) {
	if p.counts == nil {
		p.words[p.collected.Add(1)-1] = word
	} else {
		p.counts[thread*p.parts+int((word-p.low)>>(p.shift&63))]++
	}
}

// conclude sorts what was collected, or adds up what the threads counted.
func (p *probe) conclude() {
	slices.Sort(p.words)
	for i, n := range p.counts[p.parts:] {
		p.counts[i%p.parts] += n
	}
	p.counts = p.counts[:p.parts]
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
