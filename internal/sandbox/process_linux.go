package sandbox

import (
	"debug/elf"
	"io"
	"math/rand/v2"
	"os"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/skilleffect/skilleffect/internal/mem"
)

// A process group of its own keeps a terminal's Ctrl-C for the parent, which cleans up.
func processAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL, Setpgid: true}
}

func onMainThread() bool { return unix.Gettid() == unix.Getpid() }

// self is the running image, even after an upgrade has replaced the file.
const self = "/proc/self/exe"

func prepareExecutable() (string, error) {
	// A huge page would be charged whole at its first byte. Children inherit the setting.
	_ = unix.Prctl(unix.PR_SET_THP_DISABLE, 1, 0, 0, 0)
	file, err := os.Open(self)
	if err != nil {
		return os.Executable()
	}
	defer file.Close()
	warm(file)
	return self, nil
}

// warm brings the loaded part of an executable into the page cache at this
// process's expense. A job would otherwise pay for the code that it runs.
func warm(file *os.File) {
	const stride = 512 << 10
	image, err := elf.NewFile(file)
	if err != nil {
		return
	}
	var size int64
	for _, segment := range image.Progs {
		if segment.Type == elf.PT_LOAD {
			size = max(size, int64(segment.Off+segment.Filesz))
		}
	}
	// Unlike mincore, a read that must not wait tells the truth about a file of another owner.
	fd, probe := int(file.Fd()), [][]byte{{0}}
	for offset := int64(0); offset < size; offset += stride {
		if _, err := unix.Preadv2(fd, probe, offset, unix.RWF_NOWAIT); err != nil {
			_, _ = io.Copy(io.Discard, io.NewSectionReader(file, 0, size))
			return
		}
	}
}

// maxCPUs bounds the kernel's slack: it charges a cgroup 256 KiB ahead on each
// CPU that the job has run on, and counts that against the limit.
const maxCPUs = 8

// narrowCPUs restricts this thread, and so its child, to a random run of its CPUs.
func narrowCPUs() {
	var allowed unix.CPUSet
	if unix.SchedGetaffinity(0, &allowed) == nil && allowed.Count() > maxCPUs {
		chosen := runOfCPUs(&allowed, rand.IntN(allowed.Count()))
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

// privatePeak is the highest resident size of a live process, less the code that it shares.
func privatePeak(pid int) mem.Bytes {
	status := readCounters("/proc/" + strconv.Itoa(pid) + "/status")
	return mem.KiB.Times(max(0, status["VmHWM:"]-status["RssFile:"]-status["RssShmem:"]))
}
