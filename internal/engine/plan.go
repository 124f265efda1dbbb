package engine

import (
	"slices"

	"github.com/skilleffect/skilleffect/internal/column"
)

// pipeline is one streaming pass: from a source or from kept columns, through
// filters and slices, to a sink.
type pipeline struct {
	session *Session
	stages  []*stage
	// fromSource is false when the first stage is read from its kept columns.
	fromSource bool
	proving    bool
	// sunk are columns of the source that the sink keeps, so the pass need not.
	sunk []*Expr

	// The steps of a batch. Parallel ones need nothing from earlier batches.
	parallel, ordered []step
	slots             []slot
	slotOf            map[slotKey]int
	// decoded lists the source's columns to read, and the slot of each.
	decoded map[int]int
	// rowBytes estimates the memory that one row takes in all slots.
	rowBytes int
	feeds    []*feed
	// anyOrder, if set, takes the place of the sink.
	anyOrder func(thread int, batch *column.Batch)
	// releases free what kernels prepared for this pass.
	releases []func()
}

// stage is one of the row sets that a pipeline passes through.
type stage struct {
	rows *Rows
	// ordered is set when even the number of its rows depends on earlier batches.
	ordered bool
	// stop is how many rows of the stage before are enough for this one.
	stop int64
	// seen and dropped count the rows of the batches folded so far.
	seen, dropped int64
}

// Scan calls sink with successive batches of exprs, which are only valid during
// the call. Sink may run on another goroutine, and may use Builders but nothing
// else of the session. To call back into a program, use a Cursor.
func (r *Rows) Scan(exprs []*Expr, sink func(*column.Batch) error) error {
	r.mustHave(exprs...)
	p, err := r.plan(exprs)
	if err != nil {
		return err
	}
	return p.run(exprs, sink)
}

// scanInAnyOrder is Scan for a sink that several threads call at once, each with its own number.
func (r *Rows) scanInAnyOrder(exprs []*Expr, sink func(thread int, batch *column.Batch)) error {
	r.mustHave(exprs...)
	p, err := r.plan(exprs)
	if err != nil {
		return err
	}
	p.anyOrder = sink
	return p.run(exprs, nil)
}

// plan finds the nearest rows from which exprs can be streamed, and runs the
// operators that must finish first.
func (r *Rows) plan(exprs []*Expr) (*pipeline, error) {
	p := &pipeline{session: r.session}
	for rows := r; ; rows = rows.parent {
		p.stages = append(p.stages, &stage{rows: rows})
		if err := resolveLate(exprs); err != nil {
			return nil, err
		}
		for _, e := range rows.lacking(exprs) {
			if e.kind == deferredExpr && e.home == rows && rows.kept[e] == nil {
				if err := rows.fillDeferred(e); err != nil {
					return nil, err
				}
			}
		}
		exprs = rows.lacking(exprs)
		if _, counted := rows.KnownCount(); counted && len(exprs) == 0 {
			break
		}
		if rows.count == 0 {
			for _, e := range exprs {
				rows.keep(e, &spool{session: r.session, typ: e.Type()})
			}
			break
		}
		if producer := rows.producerNow(exprs); producer != nil {
			if err := producer.produce(rows, exprs); err != nil {
				return nil, err
			}
			break
		}
		if rows.source != nil {
			p.fromSource = true
			break
		}
		if rows.mask != nil {
			exprs = append(exprs, rows.mask)
		}
	}
	slices.Reverse(p.stages)
	return p, nil
}

// producerNow is the operator that must run before r can be streamed, if any.
func (r *Rows) producerNow(exprs []*Expr) producer {
	// A column computed from the whole sorted order, such as a running sum, rules out a top-k.
	afterSort := func(e *Expr) bool { return e.home == r.parent && e.kind != positionExpr }
	if r.bounds != nil && !slices.ContainsFunc(exprs, afterSort) {
		if order, sorted := r.parent.producer.(*sorting); sorted && order.suitsTopK(r) {
			return topK{order}
		}
	}
	return r.producer
}
