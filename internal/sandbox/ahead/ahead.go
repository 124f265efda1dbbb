// Package ahead starts the VM process of `skilleffect run` during initialisation.
// Each process spends milliseconds initialising the servers and clients in the
// same binary, and this way they do so side by side.
package ahead

import (
	"os"

	"github.com/skilleffect/skilleffect/internal/sandbox/birth"
)

func init() {
	if len(os.Args) > 2 && os.Args[1] == "run" {
		birth.StartAhead(birth.VMName)
	}
}

// Discard ends the process if no job took it.
func Discard() {
	if child := birth.TakeAhead(); child != nil {
		_ = child.Close() // the next worker sweeps a cgroup that is left
	}
}
