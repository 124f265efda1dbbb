package sandbox

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/containerd/cgroups/v3"
	"golang.org/x/sys/unix"

	"github.com/skilleffect/skilleffect/internal/mem"
)

const (
	mountPoint  = "/sys/fs/cgroup"
	groupPrefix = "skilleffect-job-"
)

// ownCgroup is where this process's memory is accounted.
type ownCgroup struct {
	v1 bool
	// mount is the root of the hierarchy, and dir the cgroup's directory in it.
	mount, dir string
}

func findOwnCgroup() (ownCgroup, error) {
	legacy, unified, err := cgroups.ParseCgroupFileUnified("/proc/self/cgroup")
	if err != nil {
		return ownCgroup{}, err
	}
	own := ownCgroup{mount: mountPoint}
	path, v1 := legacy["memory"]
	if own.v1 = v1; v1 {
		own.mount += "/memory"
	} else {
		path = unified
	}
	own.dir = filepath.Join(own.mount, filepath.Clean("/"+path))
	if _, err := os.Stat(own.dir); err == nil && !strings.Contains(path, "/..") {
		return own, nil
	}
	// A container without a cgroup namespace has its own cgroup mounted as the root.
	if own.dir = own.mount; !slices.Contains(readWords(own.dir, "cgroup.procs"), strconv.Itoa(os.Getpid())) {
		return own, fmt.Errorf("this process's cgroup %s is not under %s", path, own.mount)
	}
	return own, nil
}

func openHierarchy() (hierarchy, error) {
	own, err := findOwnCgroup()
	if err != nil {
		return nil, err
	}
	if err := unix.Access(own.dir, unix.W_OK); err != nil {
		return nil, &os.PathError{Op: "write", Path: own.dir, Err: err}
	}
	sweep(own.dir)
	if own.v1 {
		return openV1(own)
	}
	return openV2(own)
}

var groupCount atomic.Int64

func newGroupName() string {
	return fmt.Sprintf("%s%d-%d", groupPrefix, os.Getpid(), groupCount.Add(1))
}

// claim opens a group's directory and locks it for as long as it stays open.
func claim(dir string) (*os.File, error) {
	fd, err := unix.Open(dir, unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, &os.PathError{Op: "open", Path: dir, Err: err}
	}
	if err := unix.Flock(fd, unix.LOCK_EX|unix.LOCK_NB); err != nil {
		unix.Close(fd)
		return nil, &os.PathError{Op: "lock", Path: dir, Err: err}
	}
	return os.NewFile(uintptr(fd), dir), nil
}

// sweep removes the groups of workers that were killed. The process id in a name
// protects a group that is not locked yet; the lock protects one whose worker
// lives in another namespace of process ids.
func sweep(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		rest, ours := strings.CutPrefix(entry.Name(), groupPrefix)
		owner, _, _ := strings.Cut(rest, "-")
		pid, err := strconv.Atoi(owner)
		if !ours || err != nil {
			continue
		}
		// A container's worker has the same id after every restart.
		reused := pid == os.Getpid() && groupCount.Load() == 0
		if !reused && !errors.Is(unix.Kill(pid, 0), unix.ESRCH) {
			continue
		}
		if held, err := claim(filepath.Join(dir, entry.Name())); err == nil {
			_ = unix.Rmdir(held.Name())
			held.Close()
		}
	}
}

// Headroom is want, or what the enclosing cgroups have left if that is less.
// Page cache counts as free, since the kernel gives it up on demand.
func Headroom(want mem.Bytes) mem.Bytes {
	own, err := findOwnCgroup()
	if err != nil {
		return want
	}
	limitFile, usageFile, total := "memory.max", "memory.current", ""
	if own.v1 {
		limitFile, usageFile, total = "memory.limit_in_bytes", "memory.usage_in_bytes", "total_"
	}
	for dir := own.dir; strings.HasPrefix(dir, own.mount); dir = filepath.Dir(dir) {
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

func readWords(dir, name string) []string {
	text, _ := os.ReadFile(filepath.Join(dir, name))
	return strings.Fields(string(text))
}

func readNumber(dir, name string) (int64, bool) {
	n, err := strconv.ParseInt(strings.Join(readWords(dir, name), ""), 10, 64)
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

func writeSetting(dir, name, value string) error {
	file, err := os.OpenFile(filepath.Join(dir, name), os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	_, err = file.WriteString(value)
	return errors.Join(err, file.Close())
}
