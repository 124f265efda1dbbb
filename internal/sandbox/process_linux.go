package sandbox

import (
	"debug/elf"
	"io"
	"os"
	"strconv"

	"golang.org/x/sys/unix"

	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/sandbox/birth"
)

// warmExecutable brings the loaded part of this program into the page cache at this
// process's expense. A job would otherwise pay for the code that it runs.
func warmExecutable() (wasCold bool) {
	const stride = 512 << 10
	file, err := os.Open(birth.Executable)
	if err != nil {
		return false
	}
	defer file.Close()
	image, err := elf.NewFile(file)
	if err != nil {
		return false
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
			return true
		}
	}
	return false
}

// privatePeak is the highest resident size of a live process, less the code that it shares.
func privatePeak(pid int) mem.Bytes {
	status := readCounters("/proc/" + strconv.Itoa(pid) + "/status")
	return mem.KiB.Times(max(0, status["VmHWM:"]-status["RssFile:"]-status["RssShmem:"]))
}
