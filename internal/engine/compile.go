package engine

import (
	"bytes"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/column"
)

// frame is one thread's state for one batch.
type frame struct {
	region  *arena.Region
	vectors []column.Vector // by slot
	stages  []stageFrame
	args    []column.Vector
	// thread numbers the frames of a pass from 0.
	thread int
	batch  column.Batch
}

// stageFrame is the part of a batch that reaches a stage.
type stageFrame struct {
	rows, dropped int
	// position is that of the first row among all the stage's rows.
	position int64
	// The rows are those of the stage before at selection, or from offset on if that is nil.
	selection []int32
	offset    int
}

type step func(f *frame)

// slot holds one column at one stage.
type slot struct {
	typ     column.Type
	ordered bool
}

type slotKey struct {
	expr  *Expr
	stage int
}

// assumedTextBytes is the room planned for a computed string.
const assumedTextBytes = 16

func (p *pipeline) addStep(ordered bool, s step) {
	if ordered {
		p.ordered = append(p.ordered, s)
	} else {
		p.parallel = append(p.parallel, s)
	}
}

// compileStages adds the steps that select each stage's rows from the one before.
func (p *pipeline) compileStages() {
	p.slotOf, p.decoded = map[slotKey]int{}, map[int]int{}
	for i := 1; i < len(p.stages); i++ {
		current := p.stages[i]
		current.stop = current.stopsAt()
		if bounds := current.rows.bounds; bounds != nil {
			current.ordered = !p.knowsPosition(i - 1)
			p.addStep(current.ordered, func(f *frame) { f.stages[i].slice(&f.stages[i-1], bounds) })
			continue
		}
		mask := p.compile(current.rows.mask, i-1)
		current.ordered = p.slots[mask].ordered
		p.rowBytes += 4
		p.addStep(current.ordered, func(f *frame) { f.stages[i].filter(f.region, &f.vectors[mask]) })
	}
}

// knowsPosition reports whether a batch can tell where it lies in a stage without waiting its turn.
func (p *pipeline) knowsPosition(stage int) bool {
	return !p.fromSource && (stage == 0 || (p.stages[stage].rows.bounds != nil && p.knowsPosition(stage-1)))
}

func (s *stageFrame) slice(before *stageFrame, b *bounds) {
	clamp := func(position int64) int { return int(min(max(position-before.position, 0), int64(before.rows))) }
	s.selection, s.offset = nil, clamp(b.start)
	s.rows = clamp(b.stop) - s.offset
	s.position = max(before.position-b.start, 0)
}

func (s *stageFrame) filter(r *arena.Region, mask *column.Vector) {
	keep := arena.Raw(valuesOr(r, mask, false))
	s.selection, s.offset = nil, 0
	s.rows, s.dropped = bytes.Count(keep, []byte{1}), bytes.Count(keep, []byte{0})
	if s.rows == len(keep) || s.rows == 0 {
		return
	}
	selection, n := arena.Make[int32](r, s.rows+1), 0
	for i, kept := range keep {
		selection[n] = int32(i)
		n += int(kept)
	}
	s.selection = selection[:n]
}

// compile adds the steps that compute e at a stage, and returns its slot.
func (p *pipeline) compile(e *Expr, stage int) int {
	key := slotKey{e, stage}
	if known, ok := p.slotOf[key]; ok {
		return known
	}
	compute, ordered := p.computation(e, stage)
	out := len(p.slots)
	ordered = ordered || p.stages[stage].ordered
	p.slots, p.slotOf[key] = append(p.slots, slot{e.Type(), ordered}), out
	p.rowBytes += e.Type().Width() + 1
	if compute == nil {
		p.decoded[e.index] = out
	} else {
		p.addStep(ordered, func(f *frame) { f.vectors[out] = compute(f) })
	}
	return out
}

// computation says how to get e at a stage: nil if the source decodes it.
func (p *pipeline) computation(e *Expr, stage int) (compute func(*frame) column.Vector, ordered bool) {
	rows := p.stages[stage].rows
	switch values := rows.kept[e]; {
	case e.kind == literalExpr:
		return func(f *frame) column.Vector { return e.literal.Repeat(f.region, f.stages[stage].rows) }, false
	case e.kind == producedExpr && stage == 0 && p.fromSource:
		return nil, false
	case values != nil:
		p.rowBytes += values.textPerRow()
		ahead := p.newFeed(values, stage)
		return func(f *frame) column.Vector {
			return values.readFed(f.region, f.stages[stage].position, f.stages[stage].rows, ahead)
		}, !p.knowsPosition(stage)
	case e.kind == storedExpr && e.home == rows:
		return p.readStored(e, stage)
	case e.kind == positionExpr && e.home == rows:
		return func(f *frame) column.Vector {
			v := column.Make(f.region, column.Int64, f.stages[stage].rows)
			for i := range v.Ints {
				v.Ints[i] = f.stages[stage].position + int64(i)
			}
			return v
		}, !p.knowsPosition(stage)
	case e.kind == kernelExpr && !p.availableBefore(e, stage):
		return p.kernelCall(e, stage)
	}
	before := p.compile(e, stage-1)
	return func(f *frame) column.Vector {
		s := &f.stages[stage]
		if s.selection == nil {
			return f.vectors[before].Slice(s.offset, s.offset+s.rows)
		}
		return f.vectors[before].Gather(f.region, s.selection)
	}, p.slots[before].ordered
}

// availableBefore reports whether an earlier stage keeps e.
func (p *pipeline) availableBefore(e *Expr, stage int) bool {
	for _, earlier := range p.stages[:stage] {
		if earlier.rows.kept[e] != nil {
			return true
		}
	}
	return false
}

func (p *pipeline) kernelCall(e *Expr, stage int) (compute func(*frame) column.Vector, ordered bool) {
	args := make([]int, len(e.args))
	for i, arg := range e.args {
		args[i] = p.compile(arg, stage)
		ordered = ordered || p.slots[args[i]].ordered
	}
	if e.typ == column.String {
		p.rowBytes += assumedTextBytes * len(args)
	}
	eval := e.eval
	if e.prepare != nil {
		eval = e.prepare(p)
	}
	return func(f *frame) column.Vector {
		if f.stages[stage].rows == 0 {
			return column.Vector{Type: e.typ}
		}
		f.args = f.args[:0]
		for _, arg := range args {
			f.args = append(f.args, f.vectors[arg])
		}
		return eval(f.region, f.args)
	}, ordered
}
