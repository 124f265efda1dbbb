package confine

import (
	"fmt"
	"os"

	seccomp "github.com/elastic/go-seccomp-bpf"
	"github.com/landlock-lsm/go-landlock/landlock"
	"golang.org/x/sys/unix"
)

// Self confines every thread for good. Landlock applies as far as the kernel has it.
func Self() error {
	if err := landlock.V6.BestEffort().Restrict(); err != nil {
		return fmt.Errorf("apply Landlock: %w", err)
	}
	if !seccomp.Supported() {
		return nil
	}
	err := seccomp.LoadFilter(seccomp.Filter{NoNewPrivs: true, Flag: seccomp.FilterFlagTSync, Policy: policy()})
	if err != nil {
		return fmt.Errorf("apply seccomp: %w", err)
	}
	return nil
}

func policy() seccomp.Policy {
	only := func(name string, condition seccomp.Condition) seccomp.NameWithConditions {
		return seccomp.NameWithConditions{Name: name, Conditions: seccomp.ArgumentConditions{condition}}
	}
	return seccomp.Policy{
		DefaultAction: seccomp.ActionErrno,
		Syscalls: []seccomp.SyscallGroup{{
			Action: seccomp.ActionAllow,
			Names: []string{
				// Descriptors.
				"preadv2", "pread64", "read", "write", "pwrite64", "recvmsg", "close", "fstat", "fcntl",
				"fadvise64", "sync_file_range", "getrusage",
				// The Go runtime.
				"futex", "nanosleep", "sched_yield", "mmap", "munmap", "madvise", "clock_gettime", "getrandom",
				"rt_sigaction", "rt_sigprocmask", "rt_sigreturn", "sigaltstack", "restart_syscall",
				"epoll_create1", "epoll_ctl", "epoll_pwait", "eventfd2", "sched_getaffinity",
				"getpid", "gettid", "exit", "exit_group",
				// The C library's threads, in a build with cgo.
				"mprotect", "brk", "set_robust_list", "rseq", "clock_nanosleep",
			},
			NamesWithCondtions: []seccomp.NameWithConditions{
				only("clone", seccomp.Condition{Argument: 0, Operation: seccomp.BitsSet, Value: unix.CLONE_THREAD}),
				only("tgkill", seccomp.Condition{Argument: 0, Operation: seccomp.Equal, Value: uint64(os.Getpid())}),
			},
		}, {
			// A filter cannot see clone3's flags. This answer makes the C library use clone.
			Action: seccomp.ActionErrno | seccomp.Action(unix.ENOSYS),
			Names:  []string{"clone3"},
		}},
	}
}
