package engine

import (
	"slices"
	"unsafe"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/column"
)

// SumOrder describes a pairwise sum.
type SumOrder struct {
	// MissingAsZero adds 0 in the place of NaN, which leaves the order of the others as it is.
	MissingAsZero bool
	// Float32 rounds to single precision after every addition.
	Float32 bool
	// Block, if not 0, sums each run of so many values pairwise and adds those
	// sums in turn, as numpy does when it casts through a buffer or sums by rows.
	Block int64
	// Period, if not 0, also ends a block after every so many values.
	Period int64
}

// Sum is the result of PairwiseSum.
type Sum struct {
	Total float64
	// Present counts the values that are not NaN, of Rows in all.
	Present, Rows int64
}

// PairwiseSum adds numbers as floats in exactly the order of numpy's add.reduce.
// That order depends on their number, so if r is not yet counted, the values are kept first.
func (r *Rows) PairwiseSum(e *Expr, order SumOrder) (Sum, error) {
	sums, err := r.PairwiseSums([]*Expr{e}, order)
	return sums[0], err
}

// PairwiseSums is PairwiseSum of several columns, in one pass. It remembers the results.
func (r *Rows) PairwiseSums(exprs []*Expr, order SumOrder) ([]Sum, error) {
	keyOf := func(e *Expr) identity {
		return identify("pairwise").number(e.id).flag(order.MissingAsZero).flag(order.Float32).number(uint64(order.Block)).number(uint64(order.Period))
	}
	sums := make([]Sum, len(exprs))
	var pending []*Expr
	var into []*Sum
	for i, e := range exprs {
		e = Cast(e, column.Float64)
		r.mustHave(e)
		var known bool
		if sums[i], known = r.reduced[string(keyOf(e))].(Sum); !known {
			pending, into = append(pending, e), append(into, &sums[i])
		}
	}
	if len(pending) == 0 {
		return sums, nil
	}
	if _, counted := r.KnownCount(); !counted {
		if err := r.keepInputs(pending...); err != nil {
			return sums, err
		}
	}
	sumAll := sumPairwise[float64]
	if order.Float32 {
		sumAll = sumPairwise[float32]
	}
	if err := sumAll(r, pending, order, into); err != nil {
		return sums, err
	}
	for i, e := range pending {
		r.remember(keyOf(e), *into[i])
	}
	return sums, nil
}

func sumPairwise[F float32 | float64](r *Rows, exprs []*Expr, order SumOrder, into []*Sum) error {
	totals := make([]Pairwise[F], len(exprs))
	for i := range totals {
		totals[i].start(r.count, order.Block, order.Period)
		*into[i] = Sum{Rows: r.count, Present: r.count}
	}
	zeroed := make([]float64, min(max(r.count, 1), 512))
	var room []F
	err := r.Scan(exprs, func(batch *column.Batch) error {
		for i := range totals {
			for values := range slices.Chunk(batch.Columns[i].Floats, len(zeroed)) {
				if into[i].Present -= int64(zeroNaNs(zeroed, values)); order.MissingAsZero {
					values = zeroed[:len(values)]
				}
				totals[i].Add(asPrecision(values, &room))
			}
		}
		return nil
	})
	for i := range totals {
		into[i].Total = float64(totals[i].Total())
	}
	return err
}

// asPrecision returns values as F, which are in room unless they are F already.
func asPrecision[F float32 | float64](values []float64, room *[]F) []F {
	if unsafe.Sizeof(F(0)) == unsafe.Sizeof(values[0]) {
		return arena.View[F](arena.Raw(values))
	}
	*room = (*room)[:0]
	for _, x := range values {
		*room = append(*room, F(x))
	}
	return *room
}

// Pairwise is a pairwise sum of a known number of values that arrive in pieces.
type Pairwise[F float32 | float64] struct {
	total F
	// unstarted counts the values of the blocks after the current one.
	unstarted, block, period int64
	// pending has the ranges that were split on the way down to the current leaf.
	pending []split[F]
	// The current leaf needs leafSize values, of which those that have come are in leaf.
	leafSize int
	leaf     []F
}

type split[F any] struct {
	// right is the size of the right half, or 0 once the left half is summed.
	right int64
	left  F
}

// pairwiseLeaf is the longest range that numpy does not split.
const pairwiseLeaf = 128

// Reset starts a sum of n values, with the meaning of block in SumOrder.
func (p *Pairwise[F]) Reset(n, block int64) { p.start(n, block, 0) }

func (p *Pairwise[F]) start(n, block, period int64) {
	if block == 0 {
		block = n
	}
	*p = Pairwise[F]{unstarted: n, block: block, period: period, pending: p.pending[:0], leaf: p.leaf[:0]}
	p.startBlock()
}

// Total is the sum, once all values have been added.
func (p *Pairwise[F]) Total() F { return p.total }

func (p *Pairwise[F]) startBlock() {
	n := min(p.block, p.unstarted)
	if p.period > 0 && n > 0 {
		n = min(n, (p.unstarted-1)%p.period+1)
	}
	p.unstarted -= n
	p.descend(n)
}

func (p *Pairwise[F]) descend(n int64) {
	for n > pairwiseLeaf {
		left := n / 2 &^ 7
		p.pending = append(p.pending, split[F]{right: n - left})
		n = left
	}
	p.leafSize = int(n)
}

// Add takes the next values.
func (p *Pairwise[F]) Add(values []F) {
	for len(values) > 0 {
		if p.leafSize == 0 {
			panic("engine: more values than the sum was started for")
		}
		n := min(len(values), p.leafSize-len(p.leaf))
		if n == p.leafSize {
			p.ascend(sumLeaf(values[:n]))
		} else if p.leaf = append(p.leaf, values[:n]...); len(p.leaf) == p.leafSize {
			p.ascend(sumLeaf(p.leaf))
			p.leaf = p.leaf[:0]
		}
		values = values[n:]
	}
}

func (p *Pairwise[F]) ascend(sum F) {
	for ; len(p.pending) > 0; p.pending = p.pending[:len(p.pending)-1] {
		top := &p.pending[len(p.pending)-1]
		if right := top.right; right > 0 {
			top.left, top.right = sum, 0
			p.descend(right)
			return
		}
		sum = top.left + sum
	}
	p.total += sum
	p.startBlock()
}

func sumLeaf[F float32 | float64](values []F) F {
	var sum F
	if len(values) >= 8 {
		a, b, c, d, e, f, g, h := values[0], values[1], values[2], values[3], values[4], values[5], values[6], values[7]
		for values = values[8:]; len(values) >= 8; values = values[8:] {
			a, b, c, d = a+values[0], b+values[1], c+values[2], d+values[3]
			e, f, g, h = e+values[4], f+values[5], g+values[6], h+values[7]
		}
		sum = ((a + b) + (c + d)) + ((e + f) + (g + h))
	}
	for _, x := range values {
		sum += x
	}
	return sum
}
