package column

import "testing"

func TestASpinnerStopsWhenItDoesNotPayAndResumesWhenItDoes(t *testing.T) {
	var s Spinner
	looks, spun := 0, 0
	for range 10 * retryEvery {
		looks = 0
		if !s.While(func() bool { looks++; return true }) {
			t.Fatal("an endless wait was reported as over")
		}
		if looks > looksPerYield {
			spun++
		}
	}
	if spun == 0 || spun > 10+maxMisses {
		t.Errorf("%d waits spun in vain", spun)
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
