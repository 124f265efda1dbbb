// Package sandbox starts processes that cannot use more memory than they were
// leased. Each is born in a memory cgroup of its own, below the caller's and
// without swap, has an empty environment, and dies with its parent. Its peak and
// limit events are read from the kernel before the cgroup is removed.
package sandbox

import (
	"errors"
	"fmt"
	"os"

	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/sandbox/birth"
)

// Mode says what Open does where no cgroup can be made.
type Mode int

// The modes.
const (
	// Prefer falls back to the VM's own accounting.
	Prefer Mode = iota
	// Require fails, and says how to delegate a cgroup.
	Require
	// Arena makes no cgroup even where it could.
	Arena
)

// ErrNoCgroup is wrapped by the error of Open in Require mode.
var ErrNoCgroup = errors.New("cannot make a memory cgroup")

const delegation = "run the worker as the only process of a cgroup that it may write and that has the memory controller: " +
	"Delegate=yes in a systemd unit, `systemd-run --user --scope -p Delegate=yes COMMAND` in a shell, " +
	"or a writable /sys/fs/cgroup in a container"

// Host starts processes. It is safe for concurrent use.
type Host struct {
	groups hierarchy
	// wasCold says that the executable had to be read from the disk.
	wasCold bool
}

// hierarchy is where the cgroups of processes are made.
type hierarchy interface {
	enforcement() job.Enforcement
	parent() birth.Cgroup
	// manage takes charge of a cgroup that was just made.
	manage(dir *os.File) (group, error)
	close() error
}

// group holds one process.
type group interface {
	// limit also forbids swap.
	limit(mem.Bytes) error
	// usage is the peak and the count of limit, swap and OOM events.
	usage() (peak mem.Bytes, events int64, err error)
}

// Open finds where cgroups can be made, and removes those that dead workers left there.
func Open(mode Mode) (*Host, error) {
	host := &Host{groups: noCgroups{}, wasCold: warmExecutable()}
	if mode == Arena {
		return host, nil
	}
	groups, err := openHierarchy()
	if err == nil {
		host.groups = groups
	} else if mode == Require {
		return nil, fmt.Errorf("%w: %w; %s", ErrNoCgroup, err, delegation)
	}
	return host, nil
}

// Enforcement names what holds this host's processes to their limits.
func (h *Host) Enforcement() job.Enforcement { return h.groups.enforcement() }

// Close undoes what Open changed. Every process must have been finished.
func (h *Host) Close() error { return h.groups.close() }

type noCgroups struct{}

func (noCgroups) enforcement() job.Enforcement   { return job.ArenaOnly }
func (noCgroups) parent() birth.Cgroup           { return birth.Cgroup{} }
func (noCgroups) manage(*os.File) (group, error) { return &noCgroup{}, nil }
func (noCgroups) close() error                   { return nil }

// noCgroup limits nothing. It still measures, and counts a peak over the limit as an event.
type noCgroup struct {
	bound, peak mem.Bytes
}

func (g *noCgroup) limit(bound mem.Bytes) error { g.bound = bound; return nil }

func (g *noCgroup) usage() (peak mem.Bytes, events int64, err error) {
	if g.peak > g.bound {
		events = 1
	}
	return g.peak, events, nil
}
