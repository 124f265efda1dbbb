// Command worker runs a fleet's admitted jobs, each in its own cgroup.
package main

import (
	_ "github.com/skilleffect/skilleffect/internal/vmproc/entry" // first, so that package startup can skip the rest

	"github.com/skilleffect/skilleffect/internal/fleet"
)

func main() {
	fleet.Main("worker", "Run admitted jobs, each in its own cgroup.", fleet.Worker)
}
