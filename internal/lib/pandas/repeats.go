package pandas

import (
	"unsafe"

	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
)

// textIn views a vector's string without copying it. It must not outlive the batch.
func textIn(p []byte) string { return unsafe.String(unsafe.SliceData(p), len(p)) }

// mapTexts computes a column from each value of a text column that is not missing. The text must not be kept.
func mapTexts(name string, result column.Type, e *engine.Expr, write func(w *column.Writer, text string)) *engine.Expr {
	return engine.MapRepeats(name, result, e, func(w *column.Writer, v *column.Vector, row int) { write(w, textIn(v.Text(row))) })
}

// mapTicks computes a column from each value of a temporal column that is not NaT.
func mapTicks(name string, result column.Type, c *Column, write func(w *column.Writer, x tick)) *engine.Expr {
	d := c.Dtype().(temporal)
	return engine.MapRepeats(name+" of "+d.String(), result, c.Expr, func(w *column.Writer, v *column.Vector, row int) { write(w, tick{d, v.Ints[row]}) })
}
