package confine

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"unsafe"

	"github.com/landlock-lsm/go-landlock/landlock"
	"golang.org/x/sys/unix"
)

// Self confines every thread for good, as far as the kernel has Landlock and seccomp.
func Self() error {
	if err := landlock.V6.BestEffort().Restrict(); err != nil {
		return fmt.Errorf("apply Landlock: %w", err)
	}
	if err := load(filter()); err != nil && !errors.Is(err, unix.ENOSYS) {
		return fmt.Errorf("apply seccomp: %w", err)
	}
	return nil
}

var allowed = [...]uint32{
	// Descriptors.
	unix.SYS_PREADV2, unix.SYS_PREAD64, unix.SYS_READ, unix.SYS_WRITE, unix.SYS_PWRITE64, unix.SYS_RECVMSG, unix.SYS_CLOSE,
	unix.SYS_FSTAT, unix.SYS_FCNTL, unix.SYS_FADVISE64, unix.SYS_SYNC_FILE_RANGE, unix.SYS_GETRUSAGE,
	// The Go runtime.
	unix.SYS_FUTEX, unix.SYS_NANOSLEEP, unix.SYS_SCHED_YIELD, unix.SYS_MMAP, unix.SYS_MUNMAP, unix.SYS_MADVISE,
	unix.SYS_CLOCK_GETTIME, unix.SYS_GETRANDOM, unix.SYS_RT_SIGACTION, unix.SYS_RT_SIGPROCMASK, unix.SYS_RT_SIGRETURN,
	unix.SYS_SIGALTSTACK, unix.SYS_RESTART_SYSCALL, unix.SYS_EPOLL_CREATE1, unix.SYS_EPOLL_CTL, unix.SYS_EPOLL_PWAIT,
	unix.SYS_EVENTFD2, unix.SYS_SCHED_GETAFFINITY, unix.SYS_GETPID, unix.SYS_GETTID, unix.SYS_EXIT, unix.SYS_EXIT_GROUP,
	// The C library's threads, in a build with cgo.
	unix.SYS_MPROTECT, unix.SYS_BRK, unix.SYS_SET_ROBUST_LIST, unix.SYS_RSEQ, unix.SYS_CLOCK_NANOSLEEP,
}

// Offsets in the kernel's seccomp_data. The last is that of the first argument's low half.
const (
	numberField   = 0
	archField     = 4
	argumentField = 16
)

// filter is assembled here because go-seccomp-bpf builds tables of every
// architecture's calls when a process starts, which costs a small job a tenth of its time.
func filter() []unix.SockFilter {
	read := func(field uint32) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: field}
	}
	answer := func(action uint32) unix.SockFilter {
		return unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: action}
	}
	allow, deny := answer(unix.SECCOMP_RET_ALLOW), answer(unix.SECCOMP_RET_ERRNO|uint32(unix.EPERM))
	// when runs then if a test of the value last read holds. Then ends in an answer.
	when := func(test uint16, value uint32, then ...unix.SockFilter) []unix.SockFilter {
		return append([]unix.SockFilter{{Code: unix.BPF_JMP | test | unix.BPF_K, K: value, Jf: uint8(len(then))}}, then...)
	}
	allowIf := func(number uint32, test uint16, argument uint32) []unix.SockFilter {
		return when(unix.BPF_JEQ, number, append(append([]unix.SockFilter{read(argumentField)}, when(test, argument, allow)...), deny)...)
	}
	calls := []unix.SockFilter{read(numberField)}
	for _, number := range allowed {
		calls = append(calls, when(unix.BPF_JEQ, number, allow)...)
	}
	calls = append(calls, allowIf(unix.SYS_CLONE, unix.BPF_JSET, unix.CLONE_THREAD)...)
	calls = append(calls, allowIf(unix.SYS_TGKILL, unix.BPF_JEQ, uint32(os.Getpid()))...)
	// A filter cannot see clone3's flags. This answer makes the C library use clone.
	calls = append(calls, when(unix.BPF_JEQ, unix.SYS_CLONE3, answer(unix.SECCOMP_RET_ERRNO|uint32(unix.ENOSYS)))...)
	arch := uint32(unix.AUDIT_ARCH_X86_64)
	if runtime.GOARCH == "arm64" {
		arch = unix.AUDIT_ARCH_AARCH64
	}
	return append(append([]unix.SockFilter{read(archField)}, when(unix.BPF_JEQ, arch, append(calls, deny)...)...), deny)
}

func load(filter []unix.SockFilter) error {
	runtime.LockOSThread() // the two calls must come from one thread
	defer runtime.UnlockOSThread()
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	program := &unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	switch thread, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_TSYNC, uintptr(unsafe.Pointer(program))); {
	case errno != 0:
		return errno
	case thread != 0:
		return fmt.Errorf("thread %d cannot take the filter", thread)
	}
	return nil
}
