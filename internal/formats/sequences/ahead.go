package sequences

import (
	"context"
	"io"
)

const (
	// Lanes is how many goroutines scan ahead. They take the segments of a file in turn.
	Lanes = 2
	// Batches is how many a lane divides its room into: one is filled, one waits and one is read.
	Batches = 3
	// overhang is read past a segment's margin, for the record that crosses its end.
	overhang = 4 << 10
)

// Ahead finds FASTA records on other goroutines. It reports no fault: it ends before the
// last record, and before any that is not plain, and leaves those to the scanner that started it.
type Ahead struct {
	batch
	lanes   [Lanes]chan batch
	turn    int
	cancel  context.CancelFunc
	scanner *Scanner
}

type batch struct {
	records []Record
	// last says that no other record starts in its segment.
	last bool
}

// Stretch is a file to scan ahead, and the memory to do it in, which the lanes divide.
type Stretch struct {
	File io.ReaderAt
	Size int64
	// Segment is how many bytes a lane takes at a time. Two batches should hold their records.
	Segment int64
	// Margin is how many bytes past a record must be ASCII too. A lane's window is longer than that.
	Margin  int
	Windows []byte
	Room    []Record
}

// RunAhead starts at the next record. Until the result ends or is stopped, it alone moves s.
func (s *Scanner) RunAhead(ctx context.Context, in Stretch) *Ahead {
	a := &Ahead{scanner: s}
	ctx, a.cancel = context.WithCancel(ctx)
	width, length := len(in.Windows)/Lanes, len(in.Room)/Lanes
	for i := range a.lanes {
		a.lanes[i] = make(chan batch, Batches-2)
		text := &asciiText{Stretch: in, ctx: ctx, window: in.Windows[i*width:][:0:width], base: s.at}
		scout := &Scanner{Loose: s.Loose, text: text, at: s.at, last: s.last}
		go scout.scout(text, s.at+int64(i)*in.Segment, in.Room[i*length:][:length], a.lanes[i])
	}
	return a
}

// scout sends the records that start in the segment at start, and in its lane's later ones.
func (s *Scanner) scout(text *asciiText, start int64, room []Record, found chan<- batch) {
	defer close(found)
	size := len(room) / Batches
	for i, more := 0, true; more && text.ctx.Err() == nil; i = (i + 1) % Batches {
		if text.limit = start + text.Segment; s.at < start {
			s.at, s.rest = start-1, nil
			for s.skipLine(); s.peek() != '>' && s.peek() != end; {
				s.skipLine()
			}
		}
		var b batch
		b.records, more = s.fill(room[i*size:][:size], text.limit)
		if b.last = more && s.at >= text.limit; b.last {
			start += Lanes * text.Segment
		}
		found <- b
	}
}

// fill finds the plain records that start before limit, and reports whether to go on.
func (s *Scanner) fill(records []Record, limit int64) (_ []Record, more bool) {
	for i := range records {
		if s.at >= limit {
			return records[:i], true
		}
		if more, err := s.NextFASTA(&records[i]); err != nil || !more || s.BareReturn || s.last != '\n' || records[i].Untidy {
			return records[:i], false
		}
	}
	return records, true
}

// Next returns a record that another follows, or nil at its end. It is valid until the next call.
func (a *Ahead) Next() *Record {
	for len(a.records) == 0 {
		if a.last {
			a.turn = (a.turn + 1) % Lanes
		}
		var open bool
		if a.batch, open = <-a.lanes[a.turn]; !open || len(a.records) > 0 && a.records[0].Start != a.scanner.at {
			a.Stop()
			return nil
		}
	}
	r, s := &a.records[0], a.scanner
	a.records, s.at, s.rest, s.last = a.records[1:], r.Letters.End, nil, '\n'
	return r
}

// Stop ends it, and returns once its file and its memory are no longer in use.
func (a *Ahead) Stop() {
	a.cancel()
	a.records = nil
	for _, lane := range a.lanes {
		for open := true; open; {
			_, open = <-lane
		}
	}
}

// asciiText is a file read forwards. It seems to end a margin before it does, or before a window that cannot be read or is not ASCII.
type asciiText struct {
	Stretch
	ctx context.Context
	// window holds the text from base on, and little past limit is likely to be wanted.
	window      []byte
	base, limit int64
	ended       bool
}

func (a *asciiText) From(offset, _ int64) []byte {
	for offset-a.base >= int64(len(a.window)-a.Margin) {
		if a.ended = a.ended || !a.slide(offset); a.ended {
			return nil
		}
	}
	return a.window[offset-a.base : len(a.window)-a.Margin]
}

// slide moves the window to start at offset, and reports whether it gained any bytes.
func (a *asciiText) slide(offset int64) bool {
	kept := int64(copy(a.window, a.window[min(offset-a.base, int64(len(a.window))):]))
	size := min(int64(cap(a.window)), a.Size-offset)
	if offset < a.limit {
		size = min(size, a.limit-offset+int64(a.Margin)+overhang)
	}
	if a.base, a.window = offset, a.window[:kept]; size <= kept || a.ctx.Err() != nil {
		return false
	}
	fresh := a.window[kept:size]
	if n, _ := a.File.ReadAt(fresh, offset+kept); n < len(fresh) {
		return false
	}
	if n, _ := run(fresh, &ascii, &ascii); n < len(fresh) {
		return false
	}
	a.window = a.window[:size]
	return true
}
