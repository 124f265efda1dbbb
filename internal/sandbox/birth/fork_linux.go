package birth

import (
	"errors"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// Executable is the running image, even after an upgrade has replaced the file.
const Executable = "/proc/self/exe"

func onMainThread() bool { return unix.Gettid() == unix.Getpid() }

// fork starts the child as a member of its cgroup from its first instruction.
func (c *Child) fork(attributes *os.ProcAttr) (err error) {
	// A huge page would be charged whole at its first byte. The child inherits the setting.
	_ = unix.Prctl(unix.PR_SET_THP_DISABLE, 1, 0, 0, 0)
	narrowCPUs()
	// A process group of its own keeps a terminal's Ctrl-C for the parent, which cleans up.
	attributes.Sys = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL, Setpgid: true}
	switch {
	case c.Parent.V1:
		// This thread moves in, forks and moves back. Moving the child instead would
		// miss what it had allocated, and waits milliseconds for a kernel lock.
		if err := WriteSetting(c.Group.Name(), "tasks", "0"); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, WriteSetting(c.Parent.Dir, "tasks", "0")) }()
	case c.Group != nil:
		attributes.Sys.UseCgroupFD, attributes.Sys.CgroupFD = true, int(c.Group.Fd())
	}
	c.Process, err = os.StartProcess(Executable, []string{c.Name}, attributes)
	return err
}

// maxCPUs bounds the kernel's slack: it charges a cgroup 256 KiB ahead on each
// CPU that the job has run on, and counts that against the limit.
const maxCPUs = 8

// narrowCPUs restricts this thread, and so its child, to a run of its CPUs. Each
// child has a thread of its own, whose id spreads the runs over the machine.
func narrowCPUs() {
	var allowed unix.CPUSet
	if unix.SchedGetaffinity(0, &allowed) == nil && allowed.Count() > maxCPUs {
		chosen := runOfCPUs(&allowed, unix.Gettid()%allowed.Count())
		_ = unix.SchedSetaffinity(0, &chosen)
	}
}

func runOfCPUs(allowed *unix.CPUSet, first int) (chosen unix.CPUSet) {
	count := allowed.Count()
	for cpu, rank := 0, 0; rank < count; cpu++ {
		if allowed.IsSet(cpu) {
			if (rank-first+count)%count < maxCPUs {
				chosen.Set(cpu)
			}
			rank++
		}
	}
	return chosen
}
