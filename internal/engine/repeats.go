package engine

import (
	"bytes"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/column"
)

const (
	repeatSlots = 4096
	// maxRepeats values are remembered, and then forgotten together.
	maxRepeats = 1024
	// repeatTrial rows show whether enough repeat to be worth looking for.
	repeatTrial = 512
)

// repeats holds the values that were lately seen in a vector.
type repeats struct {
	// slots has 1 + a place in the arrays below.
	slots [repeatSlots]uint16
	keys  [maxRepeats]packedKey
	rows  [maxRepeats]int32
	count int
}

// earlier returns a row with the same value, which is the given one if none is remembered.
func (p *repeats) earlier(v *column.Vector, row int, key packedKey) int {
	if p.count == maxRepeats {
		p.slots, p.count = [repeatSlots]uint16{}, 0
	}
	slot := repeatSlot(key)
	for ; p.slots[slot] != 0; slot = (slot + 1) % repeatSlots {
		if i := p.slots[slot] - 1; p.keys[i] == key && (!key.isLong() || bytes.Equal(v.Text(int(p.rows[i])), v.Text(row))) {
			return int(p.rows[i])
		}
	}
	p.keys[p.count], p.rows[p.count], p.slots[slot] = key, int32(row), uint16(p.count+1)
	p.count++
	return row
}

func repeatSlot(key packedKey) uint64 {
	return key.hash(0x243F6A8885A308D3, 0x13198A2E03707344) % repeatSlots
}

// MapRepeats calls write to append one value for each value of a String or Int64 column that is not missing.
// Dates and labels repeat, so a value that was lately seen in the batch reuses its result.
func MapRepeats(name string, result column.Type, e *Expr, write func(w *column.Writer, v *column.Vector, row int)) *Expr {
	return Apply(name, result, func(r *arena.Region, args []column.Vector) column.Vector {
		v, n := &args[0], args[0].Len()
		w, results := column.NewWriter(r, result, n), arena.Make[int32](r, n)
		var seen repeats
		for row := range n {
			if v.Nulls != nil && v.Nulls[row] {
				results[row] = int32(w.Len())
				w.Null()
				continue
			}
			if row < repeatTrial || w.Len() < row-row/8 {
				var key packedKey
				if v.Type == column.Int64 {
					key.low = uint64(v.Ints[row])
				} else if span := v.Spans[row]; span.End-span.Start <= maxShortKey && int(span.Start)+16 <= len(v.Bytes) {
					key = packShort((*[16]byte)(v.Bytes[span.Start:]), uint64(span.End-span.Start))
				} else {
					key = packText(v.Bytes, span)
				}
				if i := seen.slots[repeatSlot(key)] - 1; i < maxRepeats && seen.keys[i] == key && !key.isLong() {
					results[row] = results[seen.rows[i]]
					continue
				}
				if earlier := seen.earlier(v, row, key); earlier != row {
					results[row] = results[earlier]
					continue
				}
			}
			results[row] = int32(w.Len())
			write(&w, v, row)
		}
		distinct := w.Vector()
		if w.Len() == n {
			return distinct
		}
		return distinct.Gather(r, results)
	}, e)
}
