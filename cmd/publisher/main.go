// Command publisher verifies a fleet's results and commits each job's verdict.
package main

import "github.com/skilleffect/skilleffect/internal/fleet"

func main() {
	fleet.Main("publisher", "Verify results and commit each job's verdict.", fleet.Publisher)
}
