package sequences

import (
	"io"
	"unsafe"

	"github.com/skilleffect/skilleffect/internal/formats/sequences"
	"github.com/skilleffect/skilleffect/internal/ir"
	"github.com/skilleffect/skilleffect/internal/vm"
)

const recordSize = int64(unsafe.Sizeof(sequences.Record{}))

// batchLength is how many records are handed from one core to the other at a time.
func batchLength(config ir.Config) int64 { return max(windowSize(config)/128, 1) }

// aheadSize is the memory for scanning ahead, which all parsers share: the batches, then the windows.
func aheadSize(config ir.Config) (batches, whole int64) {
	batches = sequences.Lanes * sequences.Batches * batchLength(config) * recordSize
	return batches, batches + sequences.Lanes*(windowSize(config)+lookahead)
}

// runAhead has other cores scan for p, which has found a batch of records alone. A parser that had them goes on alone.
func (p *parser) runAhead(t *vm.Thread) {
	sh, config := p.file.shared, t.Program().Config
	if config.Threads < 2 || p.fastq || p.gzip != nil || !p.loan.Codec.Faithful() {
		return
	}
	batches, whole := aheadSize(config)
	if sh.aheadRoom == nil {
		block, err := t.Engine().Arena().Alloc(int(whole))
		t.Check(err)
		sh.aheadRoom = block[:whole]
		t.Finally(sh.stopAhead)
	}
	sh.stopAhead()
	file, err := t.Inputs().Open(p.file.path)
	t.Check(err)
	sh.aheadFile = file
	if reader, ok := file.(io.ReaderAt); ok {
		p.ahead = p.scanner.RunAhead(t.Context(), sequences.Stretch{
			File: reader, Size: p.file.size, Segment: min(max(p.covered*7/4, windowSize(config)), 16*windowSize(config)),
			Margin: lookahead, Windows: sh.aheadRoom[batches:],
			Room: unsafe.Slice((*sequences.Record)(unsafe.Pointer(&sh.aheadRoom[0])), batches/recordSize),
		})
		sh.ahead = p.ahead
	}
}

func (sh *shared) stopAhead() {
	if sh.ahead != nil {
		sh.ahead.Stop()
	}
	if sh.aheadFile != nil {
		_ = sh.aheadFile.Close() // it was only read
	}
	sh.ahead, sh.aheadFile = nil, nil
}

// foundAhead returns the next record, or nil if the parser must find it.
func (p *parser) foundAhead(t *vm.Thread) *sequences.Record {
	if p.ahead == nil {
		return nil
	}
	found := p.ahead.Next()
	if found == nil {
		p.ahead = nil
		return nil
	}
	// What is ASCII needs no other check.
	text := p.text.(*plain)
	text.checked = max(text.checked, found.Letters.End+1+lookahead)
	p.file.reached = max(p.file.reached, text.checked)
	p.count(found)
	if !p.looksOn {
		p.advanced(t)
	}
	return found
}

// Allows implements vm.Recycler.
func (*parser) Allows(attribute string, kept bool) bool { return placeLoader{}.Allows(attribute, kept) }

// Recycle implements vm.Recycler.
func (p *parser) Recycle(t *vm.Thread, old vm.Value) vm.Value {
	if p.ahead == nil || p.stopped {
		return nil
	}
	p.loan.Check(t)
	found := p.foundAhead(t)
	if found == nil {
		return nil
	}
	r, ok := old.(*record)
	if !ok {
		r = new(record)
	}
	r.place(p.origin, found, 0)
	return r
}
