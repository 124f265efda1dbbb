package vm

import (
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/fileio"
	"github.com/skilleffect/skilleffect/internal/job"
)

// Engine returns the thread's session, which starts at the first call and ends with the thread.
func (t *Thread) Engine() *engine.Session {
	if t.engine == nil {
		if t.heap.probing {
			t.Abstain("this cannot be evaluated ahead of the run")
		}
		var open func() (engine.Scratch, error)
		if scratch := t.env.Scratch; scratch != nil {
			open = func() (engine.Scratch, error) { return lentScratch{scratch}, nil }
		}
		t.engine = engine.NewSession(t.ctx, t.env.Program.Config, open)
		t.engine.ExtraThreads, t.engine.Arena().Growing = t.env.ExtraThreads, t.env.ArenaGrowing
	}
	return t.engine
}

// lentScratch outlives a session, for the one that follows a restart.
type lentScratch struct{ *fileio.Scratch }

func (s lentScratch) Close() error { return s.Reset() }

func (t *Thread) prove() {
	if t.engine != nil {
		t.Check(t.engine.Prove())
	}
}

func (t *Thread) engineWitness() job.Witness {
	if t.engine == nil {
		return job.Witness{}
	}
	return t.engine.Witness()
}

func (t *Thread) closeEngine() {
	if t.engine != nil {
		_ = t.engine.Close() // scratch that cannot be emptied costs only disk space
	}
}
