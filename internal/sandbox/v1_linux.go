package sandbox

import (
	"os"
	"strings"

	"github.com/containerd/cgroups/v3/cgroup1"
	"github.com/opencontainers/runtime-spec/specs-go"

	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/sandbox/birth"
)

type v1Hierarchy struct {
	own birth.Cgroup
	// countsSwap says that the kernel has the memsw files.
	countsSwap bool
	memory     cgroup1.Subsystem
}

func openV1(own birth.Cgroup) hierarchy {
	h := &v1Hierarchy{own: own}
	_, h.countsSwap = readNumber(own.Dir, "memory.memsw.limit_in_bytes")
	ignored := []string{"kmem", "kmem.tcp"} // already part of the peak
	if !h.countsSwap {
		ignored = append(ignored, "memsw")
	}
	// NewMemory appends the controller's name to the mount point.
	h.memory = cgroup1.NewMemory(birth.MountPoint, cgroup1.IgnoreModules(ignored...))
	return h
}

func (*v1Hierarchy) enforcement() job.Enforcement { return job.CgroupV1 }
func (*v1Hierarchy) close() error                 { return nil }

func (h *v1Hierarchy) parent() birth.Cgroup { return h.own }

func (h *v1Hierarchy) manage(dir *os.File) (group, error) {
	cgroup, err := cgroup1.Load(
		cgroup1.StaticPath(strings.TrimPrefix(dir.Name(), h.own.Mount)),
		cgroup1.WithHierarchy(func() ([]cgroup1.Subsystem, error) { return []cgroup1.Subsystem{h.memory}, nil }))
	return &v1Group{h, cgroup}, err
}

type v1Group struct {
	parent *v1Hierarchy
	cgroup cgroup1.Cgroup
}

func (g *v1Group) limit(bound mem.Bytes) error {
	memory := &specs.LinuxMemory{Limit: (*int64)(&bound), Swappiness: new(uint64)}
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
