package sandbox

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/sandbox/birth"
)

func openHierarchy() (hierarchy, error) {
	own, err := birth.Own()
	if err == nil {
		err = own.Writable()
	}
	if err != nil {
		return nil, err
	}
	own.Sweep()
	if own.V1 {
		return openV1(own), nil
	}
	return openV2(own)
}

// Headroom is want, or what the enclosing cgroups have left if that is less.
// Page cache counts as free, since the kernel gives it up on demand.
func Headroom(want mem.Bytes) mem.Bytes {
	own, err := birth.Own()
	if err != nil {
		return want
	}
	limitFile, usageFile, total := "memory.max", "memory.current", ""
	if own.V1 {
		limitFile, usageFile, total = "memory.limit_in_bytes", "memory.usage_in_bytes", "total_"
	}
	for dir := own.Dir; strings.HasPrefix(dir, own.Mount); dir = filepath.Dir(dir) {
		limit, limited := readNumber(dir, limitFile)
		if !limited {
			continue
		}
		if usage, _ := readNumber(dir, usageFile); mem.Bytes(limit-usage) < want {
			stat := readCounters(filepath.Join(dir, "memory.stat"))
			held := max(0, usage-stat[total+"active_file"]-stat[total+"inactive_file"])
			want = min(want, mem.Bytes(max(0, limit-held)))
		}
	}
	return want
}

func readNumber(dir, name string) (int64, bool) {
	n, err := strconv.ParseInt(strings.Join(birth.ReadWords(dir, name), ""), 10, 64)
	return n, err == nil
}

// readCounters reads the lines of a file that start with a name and a number.
func readCounters(path string) map[string]int64 {
	text, _ := os.ReadFile(path)
	counters := map[string]int64{}
	for line := range strings.Lines(string(text)) {
		if words := strings.Fields(line); len(words) >= 2 {
			counters[words[0]], _ = strconv.ParseInt(words[1], 10, 64)
		}
	}
	return counters
}
