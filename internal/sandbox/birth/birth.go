// Package birth starts a copy of this program in a new cgroup. It is apart from
// package sandbox, and imports little, so that it is initialised early: a child
// can then start up while its parent is still doing the same. Go initialises the
// first ready package by name, so even strings or x/sys/unix would put it behind dozens of others.
package birth

import (
	"errors"
	"os"
	"runtime"
	"sync"
	"syscall"
)

// Cgroup is a directory in the hierarchy that accounts for memory. The zero value is none.
type Cgroup struct {
	V1 bool
	// Mount is the root of the hierarchy.
	Mount, Dir string
}

// Child is a process that has an empty environment and dies with its parent.
type Child struct {
	Name   string
	Parent Cgroup
	Pid    int
	// Conn is a stream socket whose other end is the child's descriptor 3.
	Conn, Stderr *os.File
	// Group is the directory of the child's cgroup, if it has one. It is locked while it is open.
	Group *os.File

	// mu keeps a signal from following the wait that frees Pid for another process.
	mu     sync.Mutex
	status *syscall.WaitStatus
	reaped chan struct{}
}

// Start runs this program with name as its argv[0], in a new cgroup below parent.
func Start(name string, parent Cgroup) (_ *Child, err error) {
	c := &Child{Name: name, Parent: parent, reaped: make(chan struct{})}
	defer func() {
		if err != nil {
			err = errors.Join(err, c.Close())
		}
	}()
	if c.Group, err = makeGroup(parent); err != nil {
		return nil, err
	}
	null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	defer null.Close()
	var conn, stderr *os.File
	if c.Conn, conn, err = SocketPair(); err != nil {
		return nil, err
	}
	defer conn.Close()
	if c.Stderr, stderr, err = SocketPair(); err != nil {
		return nil, err
	}
	defer stderr.Close()
	// Nobody reads until the child has ended, so a long crash dump must be cut short, not block.
	if err := syscall.SetNonblock(int(stderr.Fd()), true); err != nil {
		return nil, err
	}
	started := make(chan error)
	go c.supervise(&syscall.ProcAttr{Files: []uintptr{null.Fd(), null.Fd(), stderr.Fd(), conn.Fd()}}, started)
	return c, <-started
}

// supervise owns a thread for as long as the child lives: the kernel kills the
// child when the thread that started it ends.
func (c *Child) supervise(attributes *syscall.ProcAttr, started chan<- error) {
	runtime.LockOSThread()
	if onMainThread() {
		// Cgroup v1 would charge all of the parent's memory to the child. Holding
		// this thread forces the next goroutine on to another.
		relay := make(chan error)
		go c.supervise(attributes, relay)
		err := <-relay
		runtime.UnlockOSThread()
		started <- err
		return
	}
	// The thread is never unlocked, so it ends here with whatever was done to it.
	started <- c.fork(attributes)
	if c.Pid != 0 {
		<-c.reaped
	}
}

// SocketPair returns the ends of a Unix stream, which no child inherits unasked.
func SocketPair() (parent, child *os.File, err error) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	fds, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, nil, os.NewSyscallError("socketpair", err)
	}
	syscall.CloseOnExec(fds[0])
	syscall.CloseOnExec(fds[1])
	return os.NewFile(uintptr(fds[0]), "child"), os.NewFile(uintptr(fds[1]), "parent"), nil
}

// Close stops the child and removes its cgroup.
func (c *Child) Close() error {
	if c.Pid != 0 {
		c.Stop()
	}
	c.Conn.Close()
	c.Stderr.Close()
	if c.Group == nil {
		return nil
	}
	return RemoveGroup(c.Group)
}

// RemoveGroup removes and closes the directory of an empty cgroup.
func RemoveGroup(dir *os.File) error {
	defer dir.Close()
	if err := syscall.Rmdir(dir.Name()); err != nil {
		return &os.PathError{Op: "remove", Path: dir.Name(), Err: err}
	}
	return nil
}

// ahead holds the child of StartAhead, or nil if that failed.
var ahead chan *Child

// StartAhead starts a child in the background, in the cgroup where it most likely
// belongs. It may be called once, during initialisation.
func StartAhead(name string) {
	ahead = make(chan *Child, 1)
	go func() {
		defer close(ahead)
		if child, err := Start(name, likelyParent()); err == nil {
			ahead <- child
		}
	}()
}

// TakeAhead returns the child of StartAhead to its first caller, and otherwise nil.
func TakeAhead() *Child {
	if ahead == nil {
		return nil
	}
	return <-ahead
}
