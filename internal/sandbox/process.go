package sandbox

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/sandbox/birth"
)

// Process is a copy of this program that waits in its own cgroup for one job.
type Process struct {
	// Conn is a Unix stream socket whose other end is the process's descriptor 3.
	Conn *os.File

	host  *Host
	child *birth.Child
	group group
	bound mem.Bytes
}

// Exit is how a process ended.
type Exit struct {
	Usage job.Usage
	// Status and Stderr explain a process that ended without being asked to.
	Status, Stderr string
}

const stderrKept = 4 << 10

// Start runs this program again with name as its argv[0]. The process has no
// limit until Limit is called, so it can start before its job is known. The
// caller must call Finish.
func (h *Host) Start(name string) (_ *Process, err error) {
	child := birth.TakeAhead()
	// One that was born while the executable was cold has been charged for its code.
	if child != nil && (child.Name != name || child.Parent != h.groups.parent() || h.wasCold) {
		if err := child.Close(); err != nil {
			return nil, err
		}
		child = nil
	}
	if child == nil {
		if child, err = birth.Start(name, h.groups.parent()); err != nil {
			return nil, fmt.Errorf("start the VM process: %w", err)
		}
	}
	group, err := h.groups.manage(child.Group)
	if err != nil {
		return nil, errors.Join(err, child.Close())
	}
	return &Process{Conn: child.Conn, host: h, child: child, group: group}, nil
}

// Limit sets the most memory that the process may have, counted from its birth.
func (p *Process) Limit(bound mem.Bytes) error {
	p.bound = bound
	if err := p.group.limit(bound); err != nil {
		return fmt.Errorf("limit the cgroup to %v: %w", bound, err)
	}
	return nil
}

// Ended reports whether the process has exited.
func (p *Process) Ended() bool { return p.child.Ended() }

// Kill ends the process at once. It may be called at any time, from any goroutine.
func (p *Process) Kill() { p.child.Kill() }

// Finish kills the process if it still runs, measures it and removes its cgroup.
func (p *Process) Finish() (Exit, error) {
	if g, ok := p.group.(*noCgroup); ok {
		g.peak = privatePeak(p.child.Pid)
	}
	// The counters are read while the kernel takes the process apart.
	p.Kill()
	peak, events, err := p.group.usage()
	status := p.child.Stop()
	stderr, _ := io.ReadAll(io.LimitReader(p.child.Stderr, stderrKept))
	if err != nil {
		err = fmt.Errorf("read the cgroup's counters: %w", err)
	}
	return Exit{
		Usage:  job.Usage{Bound: p.bound, Peak: peak, LimitEvents: events, Enforcement: p.host.Enforcement()},
		Status: status,
		Stderr: string(stderr),
	}, errors.Join(err, p.child.Close())
}
