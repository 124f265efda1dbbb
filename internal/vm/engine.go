package vm

import "github.com/skilleffect/skilleffect/internal/job"

type engineSlot struct{}

func (t *Thread) prove()                     {}
func (t *Thread) closeEngine()               {}
func (t *Thread) failEngine(error)           {}
func (t *Thread) engineWitness() job.Witness { return job.Witness{} }
