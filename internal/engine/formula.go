package engine

import (
	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/column"
)

// maxFormula is the most vectors that a formula makes, so that a thousand rows of each fit a thread's window.
const maxFormula = 16

// Formula computes one vector from another, as an Eval does.
type Formula = func(*arena.Region, column.Vector) column.Vector

// Formula lets the owner of a column of r compute e from its values, in an order of its own. It returns
// nil unless e comes row by row from that column alone. Each goroutine makes a Formula for itself.
func (r *Rows) Formula(e, of *Expr) func() Formula {
	slots, steps := map[*Expr]int{of: 0}, []*Expr{of}
	var plan func(e *Expr) bool
	plan = func(e *Expr) bool {
		if _, known := slots[e]; known {
			return true
		}
		if e.Type() == column.String || e.kind != literalExpr && (e.kind != kernelExpr || e.prepare != nil || r.kept[e] != nil) {
			return false
		}
		for _, arg := range e.args {
			if !plan(arg) {
				return false
			}
		}
		slots[e], steps = len(steps), append(steps, e)
		return len(steps) <= maxFormula
	}
	if !plan(e) {
		return nil
	}
	return func() Formula {
		vectors, args := make([]column.Vector, len(steps)), []column.Vector(nil)
		return func(region *arena.Region, values column.Vector) column.Vector {
			vectors[0] = values
			for i, step := range steps[1:] {
				if step.kind == literalExpr {
					vectors[i+1] = step.literal.Repeat(region, values.Len())
					continue
				}
				args = args[:0]
				for _, arg := range step.args {
					args = append(args, vectors[slots[arg]])
				}
				vectors[i+1] = step.eval(region, args)
			}
			return vectors[slots[e]]
		}
	}
}
