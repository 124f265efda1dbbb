package sandbox

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/containerd/cgroups/v3/cgroup1"
	"github.com/opencontainers/runtime-spec/specs-go"
	"golang.org/x/sys/unix"

	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/mem"
)

type v1Hierarchy struct {
	own ownCgroup
	// countsSwap says that the kernel has the memsw files.
	countsSwap bool
	memory     cgroup1.Subsystem
}

func openV1(own ownCgroup) (hierarchy, error) {
	if err := unix.Access(filepath.Join(own.dir, "tasks"), unix.W_OK); err != nil {
		return nil, &os.PathError{Op: "write", Path: filepath.Join(own.dir, "tasks"), Err: err}
	}
	h := &v1Hierarchy{own: own}
	_, h.countsSwap = readNumber(own.dir, "memory.memsw.limit_in_bytes")
	ignored := []string{"kmem", "kmem.tcp"} // already part of the peak
	if !h.countsSwap {
		ignored = append(ignored, "memsw")
	}
	// NewMemory appends the controller's name to the mount point.
	h.memory = cgroup1.NewMemory(mountPoint, cgroup1.IgnoreModules(ignored...))
	return h, nil
}

func (*v1Hierarchy) enforcement() job.Enforcement { return job.CgroupV1 }
func (*v1Hierarchy) close() error                 { return nil }

func (h *v1Hierarchy) create() (group, error) {
	dir, never := filepath.Join(h.own.dir, newGroupName()), uint64(0)
	cgroup, err := cgroup1.New(
		cgroup1.StaticPath(strings.TrimPrefix(dir, h.own.mount)),
		&specs.LinuxResources{Memory: &specs.LinuxMemory{Swappiness: &never}},
		cgroup1.WithHierarchy(func() ([]cgroup1.Subsystem, error) { return []cgroup1.Subsystem{h.memory}, nil }))
	var held *os.File
	if err == nil {
		held, err = claim(dir)
	}
	if err != nil {
		_ = unix.Rmdir(dir)
		return nil, err
	}
	return &v1Group{h, cgroup, held}, nil
}

type v1Group struct {
	parent *v1Hierarchy
	cgroup cgroup1.Cgroup
	dir    *os.File
}

// start moves this thread into the group, forks and moves back. Moving the child
// instead would miss what it had allocated, and waits milliseconds for a kernel lock.
func (g *v1Group) start(cmd *exec.Cmd) error {
	if err := writeSetting(g.dir.Name(), "tasks", "0"); err != nil {
		return err
	}
	err := cmd.Start()
	return errors.Join(err, writeSetting(g.parent.own.dir, "tasks", "0"))
}

func (g *v1Group) limit(bound mem.Bytes) error {
	memory := &specs.LinuxMemory{Limit: (*int64)(&bound)}
	if g.parent.countsSwap {
		memory.Swap = memory.Limit // memory and swap together
	}
	return g.cgroup.Update(&specs.LinuxResources{Memory: memory})
}

func (g *v1Group) usage() (mem.Bytes, int64, error) {
	stat, err := g.cgroup.Stat()
	if err != nil {
		return 0, 0, err
	}
	// With equal limits, a hit is counted under memsw alone.
	events := stat.Memory.Usage.Failcnt + stat.Memory.Swap.Failcnt + stat.MemoryOomControl.OomKill
	return mem.Bytes(max(stat.Memory.Usage.Max, stat.Memory.Swap.Max)), int64(events), nil
}

func (g *v1Group) remove() error {
	defer g.dir.Close()
	return g.cgroup.Delete()
}
