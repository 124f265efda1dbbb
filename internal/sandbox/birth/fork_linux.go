package birth

import (
	"errors"
	"math/bits"
	"os"
	"syscall"
	"unsafe"
)

// Executable is the running image, even after an upgrade has replaced the file.
const Executable = "/proc/self/exe"

func onMainThread() bool { return syscall.Gettid() == syscall.Getpid() }

// fork starts the child as a member of its cgroup from its first instruction.
func (c *Child) fork(attributes *syscall.ProcAttr) (err error) {
	// A huge page would be charged whole at its first byte. The child inherits the setting.
	const setTHPDisable = 41
	_, _, _ = syscall.RawSyscall6(syscall.SYS_PRCTL, setTHPDisable, 1, 0, 0, 0, 0)
	scheduleAsBatch()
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
	// Package os would first start another process, to see whether pidfds work.
	c.Pid, err = syscall.ForkExec(Executable, []string{c.Name}, attributes)
	return os.NewSyscallError("fork/exec", err)
}

// scheduleAsBatch keeps this thread, and so its child, from taking a busy CPU each time
// that it wakes. Its share is the same, and jobs that crowd a machine switch less often.
func scheduleAsBatch() {
	const normal, batch = 0, 3
	if policy, _, _ := syscall.RawSyscall(syscall.SYS_SCHED_GETSCHEDULER, 0, 0, 0); policy == normal {
		var priority int32
		_, _, _ = syscall.RawSyscall(syscall.SYS_SCHED_SETSCHEDULER, 0, batch, uintptr(unsafe.Pointer(&priority)))
	}
}

// maxCPUs bounds the kernel's slack: it charges a cgroup 256 KiB ahead on each
// CPU that the job has run on, and counts that against the limit.
const maxCPUs = 8

// narrowCPUs restricts this thread, and so its child, to a run of its CPUs. Each
// child has a thread of its own, whose id spreads the runs over the machine.
func narrowCPUs() {
	var allowed cpuSet
	if allowed.call(syscall.SYS_SCHED_GETAFFINITY) && allowed.count() > maxCPUs {
		chosen := runOfCPUs(&allowed, syscall.Gettid()%allowed.count())
		chosen.call(syscall.SYS_SCHED_SETAFFINITY)
	}
}

// cpuSet is the kernel's cpu_set_t.
type cpuSet [16]uint64

func (s *cpuSet) set(cpu int) { s[cpu/64] |= 1 << (cpu % 64) }

func (s *cpuSet) count() (n int) {
	for _, word := range s {
		n += bits.OnesCount64(word)
	}
	return n
}

func (s *cpuSet) call(number uintptr) (ok bool) {
	_, _, errno := syscall.RawSyscall(number, 0, unsafe.Sizeof(*s), uintptr(unsafe.Pointer(s)))
	return errno == 0
}

func runOfCPUs(allowed *cpuSet, first int) (chosen cpuSet) {
	count := allowed.count()
	for cpu, rank := 0, 0; rank < count; cpu++ {
		if allowed[cpu/64]>>(cpu%64)&1 != 0 {
			if (rank-first+count)%count < maxCPUs {
				chosen.set(cpu)
			}
			rank++
		}
	}
	return chosen
}
