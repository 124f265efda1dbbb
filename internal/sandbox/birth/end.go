package birth

import (
	"errors"
	"strconv"
	"syscall"
)

// Kill ends the child at once. It may be called at any time, from any goroutine.
func (c *Child) Kill() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.status == nil {
		_ = syscall.Kill(c.Pid, syscall.SIGKILL)
	}
}

// Ended reports whether the child has exited.
func (c *Child) Ended() bool { return c.reap(syscall.WNOHANG) != nil }

// Stop kills the child if it still runs, and says how it ended.
func (c *Child) Stop() string {
	c.Kill()
	status := c.reap(0)
	if status.Signaled() {
		return "signal: " + status.Signal().String()
	}
	return "exit status " + strconv.Itoa(status.ExitStatus())
}

// reap returns the status of a child that has exited, or nil.
func (c *Child) reap(options int) *syscall.WaitStatus {
	c.mu.Lock()
	defer c.mu.Unlock()
	for c.status == nil {
		var status syscall.WaitStatus
		if pid, err := syscall.Wait4(c.Pid, &status, options, nil); pid == 0 {
			break
		} else if !errors.Is(err, syscall.EINTR) {
			c.status = &status
			close(c.reaped)
		}
	}
	return c.status
}
