// Package ahead starts the VM process of `skilleffect run` during initialisation,
// so that the two processes start up side by side.
package ahead

import (
	"os"

	"github.com/skilleffect/skilleffect/internal/sandbox/birth"
	"github.com/skilleffect/skilleffect/internal/startup"
)

func init() {
	if len(os.Args) > 2 && os.Args[1] == "run" {
		birth.StartAhead(startup.VMName)
	}
}

// Discard ends the process if no job took it.
func Discard() {
	if child := birth.TakeAhead(); child != nil {
		_ = child.Close() // the next worker sweeps a cgroup that is left
	}
}
