package engine

import (
	"sync/atomic"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/column"
)

// dealing is a pieceLookup in three steps, each linear in the rows. It deals the args out
// to their pieces, looks them up piece by piece, and takes the results back in the order dealt.
type dealing struct {
	pieceLookup
	session *Session
	// routes has the piece of each row.
	routes        *spool
	args, results []run
}

// dealtRows is how many rows are dealt out or taken back at a time, and dealtSegment the most in a segment.
const dealtRows, dealtSegment = 2048, 128

func (l pieceLookup) byDealing(r *Rows, out *Builder) error {
	d := &dealing{pieceLookup: l, session: r.session, results: make([]run, len(l.cuts)-1)}
	if err := d.deal(r); err != nil {
		return err
	}
	budget, restore := d.session.idleBudget()
	defer restore()
	var next atomic.Int64
	err := inParallel(min(max(budget/d.session.operatorBudget(), 1), d.session.config.Threads), func() error {
		for piece := int(next.Add(1) - 1); piece < len(d.results); piece = int(next.Add(1) - 1) {
			if err := d.lookUp(piece); err != nil {
				return err
			}
		}
		return nil
	}, func() { next.Store(int64(len(d.results))) })
	if err != nil {
		return err
	}
	return d.takeBack(out, budget)
}

func everyRow(r *arena.Region, n int) []int32 {
	rows := arena.Make[int32](r, n)
	for i := range rows {
		rows[i] = int32(i)
	}
	return rows
}

func narrowRoutes(r *arena.Region, routes []int64) []uint8 {
	pieces := r.Bytes(len(routes))
	for i, piece := range routes {
		pieces[i] = uint8(piece)
	}
	return pieces
}

func (d *dealing) deal(r *Rows) (err error) {
	route, err := d.route()
	if err != nil {
		return err
	}
	s := d.session
	partitions, routes, region := s.newPartitioner(len(d.results), s.operatorBudget()/4*3, dealtSegment), s.NewBuilder(column.Int64), s.arena.Region()
	defer partitions.release()
	defer routes.Discard()
	defer region.Release()
	defer arena.Recover(&err)
	err = r.Scan([]*Expr{d.arg, route}, func(batch *column.Batch) error {
		for start := 0; start < batch.Len; start += dealtRows {
			region.Reset()
			end := min(start+dealtRows, batch.Len)
			pieces := narrowRoutes(region, batch.Columns[1].Ints[start:end])
			partitions.add(region, []column.Vector{batch.Columns[0].Slice(start, end)}, everyRow(region, end-start), pieces)
		}
		routes.AppendVector(&batch.Columns[1])
		return routes.err
	})
	if err != nil {
		return err
	}
	partitions.finish()
	d.args = partitions.runs
	d.routes, err = routes.finish()
	return err
}

// blockBytes is the size of the blocks of results, of which every piece's are read at once.
func (d *dealing) blockBytes() int { return d.session.operatorBudget() / 2 / len(d.results) }

func (d *dealing) lookUp(piece int) (err error) {
	if d.args[piece].blocks == 0 {
		return nil
	}
	s := d.session
	held, reader, region := &pipeline{session: s}, s.newRunReader(2), s.arena.Region()
	results := s.newPartitioner(1, d.blockBytes(), dealtSegment)
	defer held.release()
	defer reader.release()
	defer region.Release()
	defer results.release()
	defer arena.Recover(&err)
	reader.open(&d.args[piece])
	eval := d.prepare(held, d.cuts[piece], int(d.cuts[piece+1]-d.cuts[piece]))
	var batch column.Batch
	for block := reader.nextBlock(); block != nil; block = reader.nextBlock() {
		for at := 0; at < len(block); {
			region.Reset()
			at = decodeSegments(&batch, region, block, at, []column.Type{d.arg.typ}, 4*dealtSegment)
			results.add(region, []column.Vector{eval(region, batch.Columns)}, everyRow(region, batch.Len), arena.Zeroed[uint8](region, batch.Len))
		}
	}
	results.finish()
	d.results[piece] = results.runs[0]
	return nil
}

// resultReader reads the results of one piece, a segment at a time. It fails by arena.Must.
type resultReader struct {
	*runReader
	block []byte
	at    int
	// segment lies in room, and so many of its values are taken.
	segment column.Vector
	room    []byte
	taken   int
}

func (r *resultReader) nextSegment(typ column.Type) {
	if r.at == len(r.block) {
		r.block, r.at = r.nextBlock(), 0
	}
	r.segment, r.at = decodeSegment(r.room, r.block, r.at, typ)
	r.taken = 0
}

func (d *dealing) takeBack(out *Builder, budget int) (err error) {
	s := d.session
	region := s.arena.Region()
	defer region.Release()
	defer arena.Recover(&err)
	readers := make([]resultReader, len(d.results))
	depth := min(max(budget/4*3/len(readers)/fetchCost(d.blockBytes()), 1), 2)
	for i := range readers {
		readers[i] = resultReader{runReader: s.newRunReader(depth), room: region.Bytes(dealtSegment * 9)}
		defer readers[i].release()
		readers[i].open(&d.results[i])
	}
	routes := &window{values: d.routes, region: s.arena.Region()}
	defer routes.region.Release()
	for position := int64(0); position < d.routes.rows && out.err == nil; {
		first := routes.seek(position)
		for _, piece := range routes.part.Ints[first:] {
			r := &readers[piece]
			if r.taken == r.segment.Len() {
				r.nextSegment(d.typ)
			}
			out.AppendFrom(&r.segment, r.taken)
			r.taken++
		}
		position += int64(len(routes.part.Ints) - first)
	}
	return out.err
}
