package csv

import (
	"bytes"
	"math"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/mem"
)

// Head reads the first records of an input, one at a time.
type Head struct {
	arena    *arena.Arena
	splitter *splitter
	at       Place
}

// OpenHead starts at the beginning of an input. It takes one thread's share of Bound.
func OpenHead(a *arena.Arena, in *Input, d *Dialect, window mem.Bytes) (*Head, error) {
	s, err := newSplitter(a, in, d, &Layout{Width: math.MaxInt, Limit: Unlimited}, buffersFor(window))
	if err != nil {
		return nil, err
	}
	h := &Head{arena: a, splitter: s}
	if err := s.extend(page); err != nil {
		h.Close()
		return nil, err
	}
	const mark = "\uFEFF"
	if in.Encoding == UTF8Signed && bytes.HasPrefix(s.buf[:s.n], []byte(mark)) {
		h.at.Offset = int64(len(mark))
	}
	if bytes.HasPrefix(s.buf[h.at.Offset:s.n], []byte(mark)) {
		h.at.Offset += int64(len(mark))
		h.at.Chars = in.Encoding.chars([]byte(mark))
	}
	s.machine.read(&s.window)
	return h, nil
}

// Place is where the next line starts.
func (h *Head) Place() Place { return h.at }

// Invalid returns the first encoding error so far, for the Bytes encoding, which does not stop at one.
func (h *Head) Invalid() error { return h.splitter.invalid }

// Next returns the fields of the next record, or false if none starts before the offset reach.
func (h *Head) Next(reach int64) ([]string, bool, error) {
	s, m := h.splitter, &h.splitter.machine
	for !s.finished(h.at) && h.at.Offset < reach {
		if h.at.Offset-s.base > int64(s.sizes.piece) {
			if err := s.seek(h.at.Offset &^ (page - 1)); err != nil {
				return nil, false, err
			}
			if err := s.extend(s.sizes.piece); err != nil {
				return nil, false, err
			}
			m.read(&s.window)
		}
		from := h.at
		m.reset()
		m.seam = -1
		if from.Chars%readChars > readChars-page {
			s.findSeam(from)
		}
		next, result, err := s.readLine(&h.at)
		if err == nil && s.base+int64(next) > from.Offset {
			h.at.Offset, h.at.Lines = s.base+int64(next), from.Lines+1
		}
		if err = s.settle(from, &h.at, err); err != nil {
			return nil, false, err
		}
		if result == record {
			text, record := string(m.out), make([]string, m.fields)
			for i := range record {
				record[i] = text[m.ends[i]+1 : m.ends[i+1]]
			}
			return record, true, nil
		}
	}
	return nil, false, nil
}

// Close frees the window.
func (h *Head) Close() { h.arena.Free(h.splitter.memory) }
