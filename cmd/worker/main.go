// Command worker runs a fleet's admitted jobs, each in its own cgroup.
package main

import "github.com/skilleffect/skilleffect/internal/fleet"

func main() {
	fleet.Main("worker", "Run admitted jobs, each in its own cgroup.", fleet.Worker)
}
