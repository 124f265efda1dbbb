package rig

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/sandbox"
)

// On cgroup v2, a process that makes cgroups moves to a leaf of this name beside them.
const workerLeaf = "skilleffect-worker"

// Cgroup is a memory cgroup below this process's own. Its figures are read from the kernel, not from the product.
type Cgroup struct {
	Dir string
	V1  bool
}

// Cgroup makes a cgroup with no limit.
func (r *Rig) Cgroup(name string) (*Cgroup, error) {
	parent, err := r.parentCgroup()
	if err != nil {
		return nil, err
	}
	c := &Cgroup{Dir: filepath.Join(parent.Dir, filepath.Base(r.Dir)+"-"+name), V1: parent.V1}
	if err := os.Mkdir(c.Dir, 0o755); err != nil {
		return nil, err
	}
	r.OnClose(c.Remove)
	return c, nil
}

func (r *Rig) parentCgroup() (_ Cgroup, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.cgroups == nil {
		if r.cgroups, err = sandbox.Open(sandbox.Require); err != nil {
			return Cgroup{}, err
		}
		r.undos = append(r.undos, r.cgroups.Close)
	}
	own, err := ownCgroup()
	return Cgroup{Dir: strings.TrimSuffix(own.Dir, "/"+workerLeaf), V1: own.V1}, err
}

// Command returns a command that joins the cgroup before it runs. A nil cgroup gives a plain command.
func (c *Cgroup) Command(ctx context.Context, words ...string) *exec.Cmd {
	if c == nil {
		return exec.CommandContext(ctx, words[0], words[1:]...)
	}
	dir := c.Dir
	if _, err := os.Stat(filepath.Join(dir, workerLeaf)); err == nil { // a killed worker left it
		dir = filepath.Join(dir, workerLeaf)
	}
	return exec.CommandContext(ctx, "sh", append([]string{"-c", `echo $$ >"$0/cgroup.procs" && exec "$@"`, dir}, words...)...)
}

// Jobs returns the cgroups that workers have made in this one.
func (c *Cgroup) Jobs() (jobs []*Cgroup) {
	entries, _ := os.ReadDir(c.Dir)
	for _, entry := range entries {
		if entry.IsDir() && entry.Name() != workerLeaf {
			jobs = append(jobs, &Cgroup{filepath.Join(c.Dir, entry.Name()), c.V1})
		}
	}
	return jobs
}

// numbers reads the file that this version of cgroups has. One that has just gone has none.
func (c *Cgroup) numbers(v1, v2 string) (numbers []int64) {
	name := v2
	if c.V1 {
		name = v1
	}
	text, _ := os.ReadFile(filepath.Join(c.Dir, name))
	for word := range strings.FieldsSeq(string(text)) {
		if n, err := strconv.ParseInt(word, 10, 64); err == nil {
			numbers = append(numbers, n)
		}
	}
	return numbers
}

func (c *Cgroup) bytes(v1, v2 string) mem.Bytes {
	const unlimited = 1 << 62 // v1 writes a huge number where v2 writes "max"
	if numbers := c.numbers(v1, v2); len(numbers) == 1 && numbers[0] < unlimited {
		return mem.Bytes(numbers[0])
	}
	return 0
}

// Usage is the memory charged now, page cache included.
func (c *Cgroup) Usage() mem.Bytes { return c.bytes("memory.usage_in_bytes", "memory.current") }

// Peak is the highest Usage so far.
func (c *Cgroup) Peak() mem.Bytes { return c.bytes("memory.max_usage_in_bytes", "memory.peak") }

// Limit is zero if there is none, as for a VM process that has no job yet.
func (c *Cgroup) Limit() mem.Bytes { return c.bytes("memory.limit_in_bytes", "memory.max") }

// Pids lists the processes in the cgroup itself.
func (c *Cgroup) Pids() (pids []int) {
	for _, pid := range c.numbers("cgroup.procs", "cgroup.procs") {
		pids = append(pids, int(pid))
	}
	return pids
}

// Remove removes the cgroup and those below it, waiting for processes that are dying.
func (c *Cgroup) Remove() error {
	var dirs []string
	_ = filepath.WalkDir(c.Dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			dirs = append(dirs, path)
		}
		return nil
	})
	for _, dir := range slices.Backward(dirs) {
		err := syscall.Rmdir(dir)
		for start := time.Now(); errors.Is(err, syscall.EBUSY) && time.Since(start) < 10*time.Second; err = syscall.Rmdir(dir) {
			time.Sleep(20 * time.Millisecond)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("removing %s: %w", dir, err)
		}
	}
	return nil
}
