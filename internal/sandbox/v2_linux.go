package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/containerd/cgroups/v3/cgroup2"
	"golang.org/x/sys/unix"

	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/mem"
)

// workerLeaf is where a worker waits beside its jobs. In cgroup v2 only the root
// may both hold processes and give its children a controller.
const workerLeaf = "skilleffect-worker"

type v2Hierarchy struct {
	dir string
	// moved says that this process stepped down into workerLeaf.
	moved bool
}

func openV2(own ownCgroup) (hierarchy, error) {
	h := &v2Hierarchy{dir: own.dir}
	switch {
	case filepath.Base(own.dir) == workerLeaf:
		// Whoever made the leaf prepared its parent, and will restore it.
		h.dir = filepath.Dir(own.dir)
	case !slices.Contains(readWords(h.dir, "cgroup.controllers"), "memory"):
		return nil, fmt.Errorf("%s has no memory controller", h.dir)
	case !slices.Contains(readWords(h.dir, "cgroup.subtree_control"), "memory"):
		if err := h.enableMemory(); err != nil {
			return nil, errors.Join(err, h.close())
		}
	}
	// A kernel without memory.peak could never show that a job kept its bound.
	probe, err := h.create()
	if err == nil {
		if _, ok := readNumber(probe.(*v2Group).dir.Name(), "memory.peak"); !ok {
			err = errors.New("the kernel has no memory.peak, which came with Linux 5.19")
		}
		err = errors.Join(err, probe.remove())
	}
	if err != nil {
		return nil, errors.Join(err, h.close())
	}
	return h, nil
}

func (h *v2Hierarchy) enableMemory() error {
	err := writeSetting(h.dir, "cgroup.subtree_control", "+memory")
	if !errors.Is(err, unix.EBUSY) {
		return err
	}
	if !slices.Equal(readWords(h.dir, "cgroup.procs"), []string{strconv.Itoa(os.Getpid())}) {
		return fmt.Errorf("%s holds other processes", h.dir)
	}
	leaf := filepath.Join(h.dir, workerLeaf)
	if err := os.MkdirAll(leaf, 0o755); err != nil {
		return err
	}
	h.moved = true
	if err := writeSetting(leaf, "cgroup.procs", "0"); err != nil {
		return err
	}
	return writeSetting(h.dir, "cgroup.subtree_control", "+memory")
}

func (*v2Hierarchy) enforcement() job.Enforcement { return job.CgroupV2 }

func (h *v2Hierarchy) close() error {
	if !h.moved {
		return nil
	}
	h.moved = false
	return errors.Join(
		writeSetting(h.dir, "cgroup.subtree_control", "-memory"),
		writeSetting(h.dir, "cgroup.procs", "0"),
		os.Remove(filepath.Join(h.dir, workerLeaf)))
}

func (h *v2Hierarchy) create() (group, error) {
	name := newGroupName()
	// The library enables controllers from its mount point down. Naming our own
	// cgroup as that keeps it away from the cgroups above.
	manager, err := cgroup2.NewManager(h.dir, "/"+name, &cgroup2.Resources{})
	if err != nil {
		return nil, err
	}
	dir, err := claim(filepath.Join(h.dir, name))
	if err != nil {
		return nil, errors.Join(err, manager.Delete())
	}
	g := &v2Group{manager, dir}
	// The file is missing from a kernel built without swap.
	if err := manager.Update(&cgroup2.Resources{Memory: &cgroup2.Memory{Swap: new(int64)}}); err != nil {
		if _, missing := os.Stat(filepath.Join(dir.Name(), "memory.swap.max")); !errors.Is(missing, fs.ErrNotExist) {
			return nil, errors.Join(err, g.remove())
		}
	}
	return g, nil
}

type v2Group struct {
	manager *cgroup2.Manager
	dir     *os.File
}

func (g *v2Group) start(cmd *exec.Cmd) error {
	cmd.SysProcAttr.UseCgroupFD, cmd.SysProcAttr.CgroupFD = true, int(g.dir.Fd())
	return cmd.Start()
}

func (g *v2Group) limit(bound mem.Bytes) error {
	return g.manager.Update(&cgroup2.Resources{Memory: &cgroup2.Memory{Max: (*int64)(&bound)}})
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

func (g *v2Group) remove() error {
	defer g.dir.Close()
	return g.manager.Delete()
}
