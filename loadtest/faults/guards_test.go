package faults

import "testing"

func TestEachGuardCanStillBeRemoved(t *testing.T) {
	for name, patches := range guards {
		for _, patch := range patches {
			if _, err := patch.Apply("../.."); err != nil {
				t.Errorf("%s: %v", name, err)
			}
		}
	}
}
