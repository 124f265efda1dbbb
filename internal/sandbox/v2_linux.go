package sandbox

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/containerd/cgroups/v3/cgroup2"
	"golang.org/x/sys/unix"

	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/sandbox/birth"
)

// workerLeaf is where a worker waits beside its jobs. In cgroup v2 only the root
// may both hold processes and give its children a controller.
const workerLeaf = "skilleffect-worker"

type v2Hierarchy struct {
	dir string
	// moved says that this process stepped down into workerLeaf.
	moved bool
	// hasSwap is false for a kernel built without swap.
	hasSwap bool
}

func openV2(own birth.Cgroup) (hierarchy, error) {
	h := &v2Hierarchy{dir: own.Dir}
	switch {
	case filepath.Base(own.Dir) == workerLeaf:
		// Whoever made the leaf prepared its parent, and will restore it.
		h.dir = filepath.Dir(own.Dir)
	case !slices.Contains(birth.ReadWords(h.dir, "cgroup.controllers"), "memory"):
		return nil, fmt.Errorf("%s has no memory controller", h.dir)
	case !slices.Contains(birth.ReadWords(h.dir, "cgroup.subtree_control"), "memory"):
		if err := h.enableMemory(); err != nil {
			return nil, errors.Join(err, h.close())
		}
	}
	// A kernel without memory.peak could never show that a job kept its bound.
	probe, err := h.parent().MakeGroup()
	if err == nil {
		if _, ok := readNumber(probe.Name(), "memory.peak"); !ok {
			err = errors.New("the kernel has no memory.peak, which came with Linux 5.19")
		}
		h.hasSwap = len(birth.ReadWords(probe.Name(), "memory.swap.max")) > 0
		err = errors.Join(err, birth.RemoveGroup(probe))
	}
	if err != nil {
		return nil, errors.Join(err, h.close())
	}
	return h, nil
}

func (h *v2Hierarchy) enableMemory() error {
	err := birth.WriteSetting(h.dir, "cgroup.subtree_control", "+memory")
	if !errors.Is(err, unix.EBUSY) {
		return err
	}
	if !slices.Equal(birth.ReadWords(h.dir, "cgroup.procs"), []string{strconv.Itoa(os.Getpid())}) {
		return fmt.Errorf("%s holds other processes", h.dir)
	}
	leaf := filepath.Join(h.dir, workerLeaf)
	if err := os.MkdirAll(leaf, 0o755); err != nil {
		return err
	}
	h.moved = true
	if err := birth.WriteSetting(leaf, "cgroup.procs", "0"); err != nil {
		return err
	}
	return birth.WriteSetting(h.dir, "cgroup.subtree_control", "+memory")
}

func (*v2Hierarchy) enforcement() job.Enforcement { return job.CgroupV2 }

func (h *v2Hierarchy) close() error {
	if !h.moved {
		return nil
	}
	h.moved = false
	return errors.Join(
		birth.WriteSetting(h.dir, "cgroup.subtree_control", "-memory"),
		birth.WriteSetting(h.dir, "cgroup.procs", "0"),
		os.Remove(filepath.Join(h.dir, workerLeaf)))
}

func (h *v2Hierarchy) parent() birth.Cgroup { return birth.Cgroup{Mount: birth.MountPoint, Dir: h.dir} }

func (h *v2Hierarchy) manage(dir *os.File) (group, error) {
	manager, err := cgroup2.Load("/"+filepath.Base(dir.Name()), cgroup2.WithMountpoint(h.dir))
	return &v2Group{manager, h.hasSwap}, err
}

type v2Group struct {
	manager *cgroup2.Manager
	hasSwap bool
}

func (g *v2Group) limit(bound mem.Bytes) error {
	memory := &cgroup2.Memory{Max: (*int64)(&bound)}
	if g.hasSwap {
		memory.Swap = new(int64)
	}
	return g.manager.Update(&cgroup2.Resources{Memory: memory})
}

func (g *v2Group) usage() (mem.Bytes, int64, error) {
	stat, err := g.manager.StatFiltered(cgroup2.StatMemory | cgroup2.StatMemoryEvents)
	if err != nil {
		return 0, 0, err
	}
	events := stat.MemoryEvents.GetMax() + stat.MemoryEvents.GetOom() + stat.MemoryEvents.GetOomKill()
	if stat.Memory.SwapUsage > 0 || stat.Memory.SwapMaxUsage > 0 {
		events++
	}
	return mem.Bytes(stat.Memory.MaxUsage), int64(events), nil
}
