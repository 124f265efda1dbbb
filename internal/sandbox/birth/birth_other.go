//go:build !linux

package birth

import (
	"os"
	"syscall"
)

func (c *Child) fork(attributes *syscall.ProcAttr) error {
	executable, err := os.Executable()
	if err == nil {
		attributes.Sys = &syscall.SysProcAttr{Setpgid: true}
		c.Pid, err = syscall.ForkExec(executable, []string{c.Name}, attributes)
	}
	return err
}

func makeGroup(Cgroup) (*os.File, error) { return nil, nil }
func likelyParent() Cgroup               { return Cgroup{} }
func onMainThread() bool                 { return false }

// Sweep has nothing to remove.
func (Cgroup) Sweep() {}
