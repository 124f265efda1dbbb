package birth

import (
	"os"
	"path/filepath"
	"testing"
)

func TestSweepTakesOnlyTheGroupsOfTheDead(t *testing.T) {
	dir := t.TempDir()
	const dead = "skilleffect-job-2147483647-"
	survives := map[string]bool{dead + "1": false, dead + "2": true, "skilleffect-job-1-1": true, "other-2147483647-1": true}
	for name := range survives {
		if err := os.Mkdir(filepath.Join(dir, name), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	held, err := claim(filepath.Join(dir, dead+"2"))
	if err != nil {
		t.Fatal(err)
	}
	defer held.Close()
	Cgroup{Dir: dir}.Sweep()
	for name, want := range survives {
		if _, err := os.Stat(filepath.Join(dir, name)); (err == nil) != want {
			t.Errorf("%s: survives = %v, want %v", name, err == nil, want)
		}
	}
}

func TestRunOfCPUsWraps(t *testing.T) {
	var allowed, want cpuSet
	for cpu := 0; cpu < 24; cpu += 2 {
		allowed.set(cpu)
	}
	for _, cpu := range []int{18, 20, 22, 0, 2, 4, 6, 8} {
		want.set(cpu)
	}
	if got := runOfCPUs(&allowed, 9); got != want {
		t.Errorf("got %b, want %b", got[0], want[0])
	}
}
