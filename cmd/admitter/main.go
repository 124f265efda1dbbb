// Command admitter checks a fleet's proposals and leases memory to them.
package main

import "github.com/skilleffect/skilleffect/internal/fleet"

func main() {
	fleet.Main("admitter", "Check proposals and lease memory to them.", fleet.Admitter)
}
