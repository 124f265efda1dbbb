package column

import "testing"

func TestASpinnerStopsWhenItDoesNotPayAndResumesWhenItDoes(t *testing.T) {
	var s Spinner
	looks := 0
	for range 10 * retryEvery {
		s.While(func() bool { looks++; return true })
	}
	if looks > 13*spins {
		t.Errorf("waits in vain took %d looks", looks)
	}
	sleeps := 0
	for range 10 * retryEvery {
		if looks = 0; s.While(func() bool { looks++; return looks < 100 }) {
			sleeps++
		}
	}
	if sleeps >= retryEvery {
		t.Errorf("%d short waits ended in sleep", sleeps)
	}
}
