package sandbox

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"syscall"

	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/mem"
)

// Process is a copy of this program that waits in its own cgroup for one job.
type Process struct {
	// Conn is a Unix stream socket whose other end is the process's descriptor 3.
	Conn *os.File

	host   *Host
	group  group
	cmd    *exec.Cmd
	stderr *os.File
	bound  mem.Bytes
	exited chan struct{}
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
	p := &Process{host: h, exited: make(chan struct{})}
	if p.group, err = h.groups.create(); err != nil {
		return nil, fmt.Errorf("make a cgroup: %w", err)
	}
	defer func() {
		if err != nil {
			err = errors.Join(fmt.Errorf("start the VM process: %w", err), p.release())
		}
	}()
	var conn, stderr *os.File
	if p.Conn, conn, err = socketPair(); err != nil {
		return nil, err
	}
	defer conn.Close()
	if p.stderr, stderr, err = socketPair(); err != nil {
		return nil, err
	}
	defer stderr.Close()
	// Nobody reads until the process has ended, so a long crash dump must be cut short, not block.
	if err := syscall.SetNonblock(int(stderr.Fd()), true); err != nil {
		return nil, err
	}
	p.cmd = &exec.Cmd{
		Path: h.executable, Args: []string{name}, Env: []string{},
		Stderr: stderr, ExtraFiles: []*os.File{conn}, SysProcAttr: processAttributes(),
	}
	started := make(chan error)
	go p.supervise(started)
	return p, <-started
}

// supervise owns a thread for as long as the process lives: the kernel kills the
// process when the thread that started it ends.
func (p *Process) supervise(started chan<- error) {
	runtime.LockOSThread()
	if onMainThread() {
		// Cgroup v1 would charge all of the worker's memory to the job. Holding
		// this thread forces the next goroutine on to another.
		relay := make(chan error)
		go p.supervise(relay)
		err := <-relay
		runtime.UnlockOSThread()
		started <- err
		return
	}
	// The thread is never unlocked, so it ends here with whatever was done to it.
	narrowCPUs()
	err := p.group.start(p.cmd)
	if err != nil && p.cmd.Process != nil {
		p.Kill()
		_ = p.cmd.Wait()
	}
	started <- err
	if err == nil {
		_ = p.cmd.Wait() // Finish reads the status
		close(p.exited)
	}
}

func socketPair() (parent, child *os.File, err error) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	fds, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, nil, os.NewSyscallError("socketpair", err)
	}
	syscall.CloseOnExec(fds[0])
	syscall.CloseOnExec(fds[1])
	return os.NewFile(uintptr(fds[0]), "vm"), os.NewFile(uintptr(fds[1]), "worker"), nil
}

// Limit sets the most memory that the process may have, counted from its birth.
func (p *Process) Limit(bound mem.Bytes) error {
	p.bound = bound
	if err := p.group.limit(bound); err != nil {
		return fmt.Errorf("limit the cgroup to %v: %w", bound, err)
	}
	return nil
}

// Kill ends the process at once. It may be called at any time, from any goroutine.
func (p *Process) Kill() { _ = p.cmd.Process.Kill() }

// Finish kills the process if it still runs, measures it and removes its cgroup.
func (p *Process) Finish() (Exit, error) {
	if g, ok := p.group.(*noCgroup); ok {
		g.peak = privatePeak(p.cmd.Process.Pid)
	}
	p.Kill()
	<-p.exited
	stderr, _ := io.ReadAll(io.LimitReader(p.stderr, stderrKept))
	peak, events, err := p.group.usage()
	if err != nil {
		err = fmt.Errorf("read the cgroup's counters: %w", err)
	}
	return Exit{
		Usage:  job.Usage{Bound: p.bound, Peak: peak, LimitEvents: events, Enforcement: p.host.Enforcement()},
		Status: p.cmd.ProcessState.String(),
		Stderr: string(stderr),
	}, errors.Join(err, p.release())
}

func (p *Process) release() error {
	p.Conn.Close()
	p.stderr.Close()
	return p.group.remove()
}
