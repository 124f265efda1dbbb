package csv

import (
	"bytes"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/column"
)

// pass is one reading of a table's rows. Piece n holds the lines that start
// after n pieces of text, and no later than after n+1.
type pass struct {
	arena   *arena.Arena
	origin  int64 // the offset of piece 0
	piece   int
	cursors []*cursor

	// turn is the piece whose start is known. All that threads hand on is below it.
	turn  atomic.Int64
	mu    sync.Mutex
	moved sync.Cond
	at    Place
	ended bool

	spinner column.Spinner
}

// cursor is one thread's part in a pass.
type cursor struct {
	*splitter
	pass *pass
	// at is where the rows that are not yet indexed start, and end where the piece ends.
	at, end Place
	// read counts the bytes of this cursor's pieces, and taken the rows that it gave out.
	read, taken int64
}

func (t *Table) newPass(a *arena.Arena, threads, piece int) (*pass, error) {
	start := t.Layout.Start
	p := &pass{arena: a, origin: start.Offset &^ (page - 1), piece: piece}
	p.moved.L = &p.mu
	p.advance(-1, start, t.Layout.Limit == 0) // with no rows to read, no piece must wait for its turn
	for range t.Input.threads(t.Window, threads) {
		s, err := newSplitter(a, &t.Input, &t.Dialect, &t.Layout, buffersFor(t.Window))
		if err != nil {
			p.close()
			return nil, err
		}
		s.limit = piece
		p.cursors = append(p.cursors, &cursor{splitter: s, pass: p})
	}
	return p, nil
}

func (p *pass) close() {
	for _, c := range p.cursors {
		p.arena.Free(c.memory)
	}
}

// invalid returns an encoding error that did not stop the pass.
func (p *pass) invalid() error {
	for _, c := range p.cursors {
		if c.invalid != nil {
			return c.invalid
		}
	}
	return nil
}

// await returns where piece n starts, or false if the table ends before it.
func (p *pass) await(n int) (Place, bool) {
	p.spinner.While(func() bool { return p.turn.Load() < int64(n) })
	p.mu.Lock()
	defer p.mu.Unlock()
	for p.turn.Load() < int64(n) {
		p.moved.Wait()
	}
	return p.at, !p.ended
}

// advance gives the turn to the piece after n.
func (p *pass) advance(n int, at Place, ended bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.at, p.ended = at, ended
	if ended {
		n = Unlimited
	}
	p.turn.Store(int64(n) + 1)
	p.moved.Broadcast()
}

// load makes piece n current, or reports that the table ends before it.
func (c *cursor) load(n int) (bool, error) {
	p := c.pass
	guess, regular, err := c.guess(n)
	start, ok := p.await(n)
	if !ok {
		return false, nil
	}
	c.at, c.end = start, start
	defer func() { p.advance(n, c.end, err != nil || c.finished(c.end)) }()
	if err != nil {
		return false, err
	}
	if regular && c.accept(&c.at, guess) {
		c.end = c.at
	} else {
		err = c.splitFrom(start, start.Offset != c.base+int64(guess.start))
	}
	c.read += c.end.Offset - start.Offset
	return err == nil, err
}

// guess reads piece n, and indexes it from where its first line seems to start.
func (c *cursor) guess(n int) (run, bool, error) {
	p := c.pass
	if p.turn.Load() > int64(n) {
		return run{}, false, nil // the table has ended
	}
	if err := errors.Join(c.seek(p.origin+int64(n)*int64(p.piece)), c.extend(p.piece+page)); err != nil {
		return run{}, false, err
	}
	start := bytes.IndexByte(c.buf[:c.n], '\n') + 1
	if p.turn.Load() == int64(n) || start == 0 || start > c.limit || start == c.n {
		return run{start: -1}, false, nil
	}
	r, ok, err := c.regular(start, c.limit)
	r.start = start
	return r, ok, err
}

// splitFrom indexes the piece from its true start. If one index does not hold
// it, the rest is still gone through, because the next piece needs its end.
func (c *cursor) splitFrom(start Place, tryRegular bool) error {
	c.fields = fields{width: c.layout.Width}
	for splits := 0; c.within(c.end); splits++ {
		if err := c.split(&c.end, tryRegular && splits == 0); err != nil {
			return err
		}
		if c.at = c.end; splits > 0 {
			c.at, c.fields.ends = start, nil
		}
	}
	return nil
}

// take returns up to most rows of the current piece, and whether there may be more.
func (c *cursor) take(most int) (fields, bool, error) {
	if c.fields.rows() == 0 && c.at != c.end {
		if err := c.split(&c.at, false); err != nil {
			return fields{}, false, err
		}
	}
	rows := c.fields.cut(min(most, c.fields.rows()))
	c.taken += int64(rows.rows())
	return rows, c.fields.rows() > 0 || c.at != c.end, nil
}
