package vm

import "github.com/skilleffect/skilleffect/internal/mem"

type (
	code       struct{ name string }
	frame      struct{}
	coroutines struct{}
	abandoned  struct{}
	generator  struct{ _ int }
	// Function is a def or a lambda.
	Function struct{ _ int }
)

// Type implements Value.
func (*Function) Type() *Type  { return FunctionType }
func (*generator) Type() *Type { return GeneratorType }

func (*coroutines) sweep(*Thread) mem.Bytes { return 0 }
func (*coroutines) mustBeFinal(*Thread)     {}
func (*coroutines) stopAll()                {}

func (t *Thread) runProgram() { t.Abstain("this build has no interpreter") }
