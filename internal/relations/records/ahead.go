package records

import (
	format "github.com/skilleffect/skilleffect/internal/formats/json"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// readAhead is a goroutine that fills blocks in order. Meanwhile it alone uses their scanner.
type readAhead struct{ empty, full chan *format.Block }

func startAhead(blocks []*format.Block, fill func(*format.Block)) *readAhead {
	ahead := &readAhead{make(chan *format.Block, maxBlocks), make(chan *format.Block, maxBlocks)}
	for _, b := range blocks {
		ahead.empty <- b
	}
	go func() {
		defer close(ahead.full)
		for b := range ahead.empty {
			fill(b)
			done := b.Last || b.Err != nil
			if ahead.full <- b; done {
				return
			}
		}
	}()
	return ahead
}

// stop returns, once the goroutine has ended, the blocks that it had not filled, and in order those that it had.
func (a *readAhead) stop() (empty, full []*format.Block) {
	close(a.empty)
	for b := range a.empty {
		empty = append(empty, b)
	}
	for b := range a.full {
		full = append(full, b)
	}
	return empty, full
}

func newBlock(t *vm.Thread) *format.Block {
	memory, err := t.Engine().Arena().Alloc(format.BlockSize)
	t.Check(err)
	return format.NewBlock(memory)
}
