package checker

import (
	"os"

	"golang.org/x/sys/unix"
)

// openDirect opens an absolute path in one step. It returns nil if there is a link on the way, or on any other failure.
func openDirect(name string, flags int) *os.File {
	fd, err := unix.Openat2(unix.AT_FDCWD, name, &unix.OpenHow{Flags: uint64(flags | unix.O_CLOEXEC), Resolve: unix.RESOLVE_NO_SYMLINKS})
	if err != nil {
		return nil
	}
	return os.NewFile(uintptr(fd), name)
}
