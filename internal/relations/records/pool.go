package records

import (
	"slices"

	format "github.com/skilleffect/skilleffect/internal/formats/json"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// maxBlocks is two for the pages that a loop has open, and the rest to read ahead.
const maxBlocks = 6

// pool holds the blocks of all of a thread's views.
type pool struct {
	t    *vm.Thread
	made int
	free []*format.Block
	// attached lists the pages that have a block, oldest first.
	attached []*page
	ahead    *readAhead
	// last is the source that was read last, next where it would go on, and run how many blocks in a row it has read.
	last *source
	next int64
	run  int
}

type poolKey struct{}

func poolOf(t *vm.Thread) *pool {
	return vm.Local(t, poolKey{}, func() *pool {
		p := &pool{t: t}
		t.Finally(p.stop)
		return p
	})
}

// attach gives a page its block.
func (p *pool) attach(to *page) *format.Block {
	s := to.source
	if p.run++; s != p.last || to.offset != p.next {
		p.stop()
		p.run = 0
	}
	if p.ahead == nil && p.run >= 2 && p.t.Program().Config.Threads > 1 {
		p.start(s, to.offset)
	}
	if p.ahead != nil {
		for len(p.attached) > 1 {
			p.detach(p.attached[0])
		}
		to.block = <-p.ahead.full
	} else {
		to.block = p.take(s)
		s.Fill(to.block, to.offset)
	}
	p.attached, p.last, p.next = append(p.attached, to), s, to.block.Next
	s.in.check(p.t, to.block.Err, !s.Lines)
	return to.block
}

// grow adds a free block, unless the source has all that its bound allows.
func (p *pool) grow(s *source) bool {
	if int64(p.made)*format.BlockSize >= int64(Windows(s.in.Size)) {
		return false
	}
	p.made, p.free = p.made+1, append(p.free, newBlock(p.t))
	return true
}

func (p *pool) take(s *source) (b *format.Block) {
	if len(p.free) == 0 && !p.grow(s) {
		p.detach(p.attached[0])
	}
	b, p.free = p.free[len(p.free)-1], p.free[:len(p.free)-1]
	return b
}

func (p *pool) detach(from *page) {
	if from.block == nil {
		return
	}
	if p.ahead != nil {
		p.ahead.empty <- from.block
	} else {
		p.free = append(p.free, from.block)
	}
	from.block, p.attached = nil, slices.DeleteFunc(p.attached, func(other *page) bool { return other == from })
}

func (p *pool) start(s *source, offset int64) {
	for p.grow(s) {
	}
	if p.made < 3 {
		return
	}
	p.ahead = startAhead(p.free, func(b *format.Block) {
		s.Fill(b, offset)
		offset = b.Next
	})
	p.free = nil
}

func (p *pool) stop() {
	if p.ahead != nil {
		empty, full := p.ahead.stop()
		p.ahead, p.free = nil, slices.Concat(p.free, empty, full)
	}
}
