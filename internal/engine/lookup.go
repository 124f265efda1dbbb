package engine

import (
	"bytes"
	"math"
	"slices"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/column"
)

// A lookup holds its side in memory during a pass if that is small. Otherwise it
// holds one piece of that side at a time or, with too many pieces, sorts both sides.
func (s *Session) lookupBudget() int64 { return int64(s.config.State / 8) }

func (sp *spool) bytes() int64 { return sp.rows*int64(sp.typ.Width()+1) + sp.text }

func (p *pipeline) load(values *spool, start int64, rows int) column.Vector {
	region := p.session.arena.Region()
	p.releases = append(p.releases, region.Release)
	return values.read(region, start, rows)
}

func (r *Rows) prepared(typ column.Type, arg *Expr, prepare func(*pipeline) Eval) *Expr {
	return &Expr{session: r.session, id: r.session.nextID(), kind: kernelExpr, home: r, typ: typ, args: []*Expr{arg}, prepare: prepare}
}

// Gather is, for each row of r, the value of e in the row of from at position.
// It is missing where position is missing or out of range.
func (r *Rows) Gather(from *Rows, e, position *Expr) *Expr {
	from.mustHave(e)
	r.mustHave(position)
	mustBe(column.Int64, position)
	return r.late(identify("gather").number(from.id).exprs([]*Expr{e, position}), e.Type(), func() (*Expr, error) {
		if err := from.Keep(e); err != nil {
			return nil, err
		}
		values := from.kept[e]
		gatherer := func(p *pipeline, start int64, rows int) Eval {
			loaded := p.load(values, start, rows)
			return func(region *arena.Region, args []column.Vector) column.Vector {
				return gatherOrMissing(region, &loaded, &args[0], start)
			}
		}
		if values.bytes() <= r.session.lookupBudget() {
			return r.prepared(e.Type(), position, func(p *pipeline) Eval { return gatherer(p, 0, int(values.rows)) }), nil
		}
		cuts, err := from.pieces(e, e.Type().Width()+2)
		if cuts == nil {
			return r.gatherBySorting(values, position), err
		}
		return pieceLookup{position, e.Type(), cuts, gatherer, func() (*Expr, error) { return routeByPosition(position, cuts), nil }}.on(r), err
	})
}

func gatherOrMissing(r *arena.Region, values, positions *column.Vector, start int64) column.Vector {
	n := uint64(values.Len())
	if n == 0 {
		return column.Null(values.Type).Repeat(r, positions.Len())
	}
	indexes, absent := arena.Make[int32](r, len(positions.Ints)), arena.Make[bool](r, len(positions.Ints))
	for i, position := range positions.Ints {
		position -= start
		if absent[i] = uint64(position) >= n; absent[i] {
			position = 0
		}
		indexes[i] = int32(position)
	}
	out := values.Gather(r, indexes)
	if absent = eitherNull(r, absent, positions.Nulls); bytes.IndexByte(arena.Raw(absent), 1) < 0 {
		return out
	}
	return withNulls(out, eitherNull(r, absent, out.Nulls))
}

// inOrderOf computes a column of r by visiting its rows in the order of key.
func (r *Rows) inOrderOf(key *Expr, typ column.Type, visit func(sorted *Rows, out *Builder) error) *Expr {
	name := string(identify("reordered").number(r.session.nextID()))
	return r.Deferred(name, typ, func(out *Builder) error {
		if ascends, err := r.ascends(key); err != nil {
			return err
		} else if ascends {
			return visit(r, out)
		}
		sorted := r.Sort(SortKey{Expr: key})
		if err := sorted.Keep(key, r.Position()); err != nil {
			return err
		}
		result := sorted.Deferred(name, typ, func(b *Builder) error { return visit(sorted, b) })
		return sorted.Sort(SortKey{Expr: r.Position()}).copyTo(out, result)
	})
}

// ascends reports whether r is already in the order of key, as files often are by an id. It stops at the first row that is not.
func (r *Rows) ascends(key *Expr) (bool, error) {
	var last []byte
	ascends := true
	err := r.Scan([]*Expr{encodeKeys(ascending(key))}, func(batch *column.Batch) error {
		for row := range batch.Len {
			current := batch.Columns[0].Text(row)
			if bytes.Compare(last, current) > 0 {
				ascends = false
				return ErrStop
			}
			last = append(last[:0], current...)
		}
		return nil
	})
	return ascends, err
}

func (r *Rows) copyTo(out *Builder, e *Expr) error {
	return r.Scan([]*Expr{e}, func(batch *column.Batch) error {
		out.AppendVector(&batch.Columns[0])
		return out.err
	})
}

// window reads a spool forwards, a part at a time. It fails by arena.Must.
type window struct {
	values *spool
	region *arena.Region
	part   column.Vector
	start  int64
}

// seek returns the index in part of a position that is not before the last one.
func (w *window) seek(position int64) int {
	if position >= w.start+int64(w.part.Len()) {
		w.region.Reset()
		rows := min(w.values.rows-position, int64(max(cursorBytes/(8+w.values.textPerRow()), 1)))
		w.part, w.start = w.values.read(w.region, position, int(rows)), position
	}
	return int(position - w.start)
}

func (r *Rows) gatherBySorting(values *spool, position *Expr) *Expr {
	return r.inOrderOf(position, values.typ, func(sorted *Rows, out *Builder) error {
		w := &window{values: values, region: r.session.arena.Region()}
		defer w.region.Release()
		return sorted.Scan([]*Expr{position}, func(batch *column.Batch) error {
			positions := &batch.Columns[0]
			for row, at := range positions.Ints {
				if positions.Missing(row) || at < 0 || at >= values.rows {
					out.Append(column.Null(values.typ))
				} else {
					out.AppendFrom(&w.part, w.seek(at))
				}
			}
			return out.err
		})
	})
}

// Find is, for each row of r, the position in g.Rows of the group with the given
// keys, or missing if there is none. Missing keys match each other.
func (r *Rows) Find(g *Grouping, keys ...*Expr) *Expr {
	r.mustHave(keys...)
	for i, key := range g.keys {
		mustBe(key.Type(), keys[i])
	}
	return r.late(identify("find").number(g.rows.id).exprs(keys), column.Int64, func() (*Expr, error) {
		groupKey := OneKey(g.keys)
		if err := g.rows.Keep(groupKey); err != nil {
			return nil, err
		}
		known := g.rows.kept[groupKey]
		finder := func(p *pipeline, start int64, rows int) Eval { return p.finder(known, start, rows) }
		if budget := r.session.lookupBudget(); known.rows <= budget && int64(tableBytes(int(known.rows), 0))+known.bytes()+known.text <= budget {
			return r.prepared(column.Int64, OneKey(keys), func(p *pipeline) Eval { return finder(p, 0, int(known.rows)) }), nil
		}
		cuts, err := g.rows.pieces(groupKey, finderRowBytes)
		if cuts == nil {
			return r.findBySorting(g, keys), err
		}
		return pieceLookup{OneKey(keys), column.Int64, cuts, finder, func() (*Expr, error) { return routeByKey(g, keys, cuts) }}.on(r), err
	})
}

// finderRowBytes is what a finder takes for each key: its entry and slots, and while it is built, the key, its packed form and its offset.
const finderRowBytes = tableEntrySize + 16 + 10 + 16 + 4

// finder returns a kernel that looks up keys among the known ones, which are distinct.
func (p *pipeline) finder(known *spool, start int64, rows int) Eval {
	t := newHashTable(p.session.arena, rows, 0, math.MaxInt)
	p.releases = append(p.releases, t.release)
	region := p.session.arena.Region()
	defer region.Release()
	keys := known.read(region, start, rows)
	packed := pack(region, &keys)
	t.find(arena.Make[uint32](region, len(packed)), packed, &keys, func(row int, slot uint64) uint32 {
		offset := t.insert(slot, packed[row], &keys, row)
		t.entry(offset).rows = start + int64(row)
		return offset
	})
	return func(r *arena.Region, args []column.Vector) column.Vector {
		out := column.Make(r, column.Int64, args[0].Len())
		offsets := arena.Make[uint32](r, len(out.Ints))
		if fewWords(&args[0]) {
			t.findWords(offsets, &args[0], newWordMemo(r, &args[0]), func(packedKey, int, uint64) uint32 { return 0 })
		} else {
			t.find(offsets, pack(r, &args[0]), &args[0], func(int, uint64) uint32 { return 0 })
		}
		for i, offset := range offsets {
			out.Ints[i] = t.entry(offset).rows // of an absent key, any value
		}
		if slices.Contains(offsets, 0) {
			out.Nulls = arena.Make[bool](r, len(offsets))
			for i, offset := range offsets {
				out.Nulls[i] = offset == 0
			}
		}
		return out
	}
}

func (r *Rows) findBySorting(g *Grouping, keys []*Expr) *Expr {
	key, groupKey := encodeKeys(ascending(keys...)), encodeKeys(ascending(g.keys...))
	return r.inOrderOf(key, column.Int64, func(sorted *Rows, out *Builder) error {
		if err := g.rows.Keep(groupKey); err != nil {
			return err
		}
		w := &window{values: g.rows.kept[groupKey], region: r.session.arena.Region()}
		defer w.region.Release()
		var group int64
		return sorted.Scan([]*Expr{key}, func(batch *column.Batch) error {
			for row := range batch.Len {
				order := 1
				for ; group < w.values.rows; group++ {
					at := w.seek(group)
					if order = bytes.Compare(w.part.Text(at), batch.Columns[0].Text(row)); order >= 0 {
						break
					}
				}
				out.appendWord(uint64(group), order != 0)
			}
			return out.err
		})
	})
}

// Broadcast gives each row of the grouping's input its group's value of e, a column of Rows.
func (g *Grouping) Broadcast(e *Expr) *Expr {
	return g.input.Gather(g.rows, e, g.input.Find(g, g.by...))
}
