package pandas

import (
	"bytes"
	"hash/maphash"
	"unsafe"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
)

// mapRepeats computes a column from each value of a String or Int64 column that is not missing.
// Dates and labels repeat, so a value that was lately seen in the batch reuses its result.
func mapRepeats(name string, result column.Type, e *engine.Expr, write func(w *column.Writer, v *column.Vector, row int)) *engine.Expr {
	const slotBits, trial = 10, 512
	seed := maphash.MakeSeed()
	return engine.Apply(name, result, func(r *arena.Region, args []column.Vector) column.Vector {
		v, n := &args[0], args[0].Len()
		w, results := column.NewWriter(r, result, n), arena.Make[int32](r, n)
		var latest [1 << slotBits]int32 // a row, plus one
		for row := range n {
			results[row] = int32(w.Len())
			if v.Missing(row) {
				w.Null()
				continue
			}
			if row < trial || w.Len() < row-row/8 { // else too few repeat to be worth looking for
				var slot *int32
				var same bool
				if v.Type == column.String {
					slot = &latest[maphash.Bytes(seed, v.Text(row))>>(64-slotBits)]
					same = *slot > 0 && bytes.Equal(v.Text(int(*slot-1)), v.Text(row))
				} else {
					slot = &latest[uint64(v.Ints[row])*0x9e3779b97f4a7c15>>(64-slotBits)]
					same = *slot > 0 && v.Ints[*slot-1] == v.Ints[row]
				}
				if same {
					results[row] = results[*slot-1]
					continue
				}
				*slot = int32(row + 1)
			}
			write(&w, v, row)
		}
		distinct := w.Vector()
		if w.Len() == n {
			return distinct
		}
		return distinct.Gather(r, results)
	}, e)
}

// textIn views a vector's string without copying it. It must not outlive the batch.
func textIn(p []byte) string { return unsafe.String(unsafe.SliceData(p), len(p)) }

// mapTexts computes a column from each value of a text column that is not missing. The text must not be kept.
func mapTexts(name string, result column.Type, e *engine.Expr, write func(w *column.Writer, text string)) *engine.Expr {
	return mapRepeats(name, result, e, func(w *column.Writer, v *column.Vector, row int) { write(w, textIn(v.Text(row))) })
}

// mapTicks computes a column from each value of a temporal column that is not NaT.
func mapTicks(name string, result column.Type, c *Column, write func(w *column.Writer, x tick)) *engine.Expr {
	d := c.Dtype().(temporal)
	return mapRepeats(name+" of "+d.String(), result, c.Expr, func(w *column.Writer, v *column.Vector, row int) { write(w, tick{d, v.Ints[row]}) })
}
