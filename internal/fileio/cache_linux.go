package fileio

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// InMemory reports whether files in dir are held in memory.
func InMemory(dir string) bool {
	var stat unix.Statfs_t
	return unix.Statfs(dir, &stat) == nil && (stat.Type == unix.TMPFS_MAGIC || stat.Type == unix.RAMFS_MAGIC)
}

// disableReadAhead keeps a device's read-ahead, which may be many MiB, out of the job's cgroup.
func disableReadAhead(fd int) { _ = unix.Fadvise(fd, 0, 0, unix.FADV_RANDOM) }

func (f *File) readPiece(p []byte, offset int64) (int, error) {
	if !f.evicting.Load() {
		n, err := readWith(f.fd, p, offset, unix.RWF_DONTCACHE)
		if !unsupported(err) {
			return n, err
		}
		f.evicting.Store(true) // before Linux 6.14, or another file system
	}
	// A read that must not wait still starts the disk, and a quick disk can
	// finish first. The count of blocks read tells that from a cached range.
	before := blocksRead()
	n, err := readWith(f.fd, p, offset, unix.RWF_NOWAIT)
	cold := errors.Is(err, unix.EAGAIN)
	if err != nil {
		n, err = readWith(f.fd, p, offset, 0)
	}
	if err == nil && (cold || blocksRead() != before) {
		evictRead(f.fd, offset, int64(n))
	}
	return n, err
}

func unsupported(err error) bool {
	return errors.Is(err, unix.EOPNOTSUPP) || errors.Is(err, unix.ENOSYS) || errors.Is(err, unix.EINVAL)
}

func readWith(fd int, p []byte, offset int64, flags int) (n int, err error) {
	for {
		if flags == 0 {
			n, err = unix.Pread(fd, p, offset)
		} else {
			n, err = unix.Preadv2(fd, [][]byte{p}, offset, flags)
		}
		if !errors.Is(err, unix.EINTR) {
			return max(n, 0), err
		}
	}
}

func blocksRead() int64 {
	var usage unix.Rusage
	_ = unix.Getrusage(unix.RUSAGE_SELF, &usage)
	return usage.Inblock
}

// evictRead drops every page that the range touches.
func evictRead(fd int, offset, length int64) {
	page := int64(os.Getpagesize())
	start, end := offset-offset%page, (offset+length+page-1)/page*page
	if end > start {
		_ = unix.Fadvise(fd, start, end-start, unix.FADV_DONTNEED)
	}
}

func startWriteback(file *os.File, offset, length int64) {
	_ = unix.SyncFileRange(int(file.Fd()), offset, length, unix.SYNC_FILE_RANGE_WRITE)
}

func evictWritten(file *os.File, offset, length int64) error {
	fd := int(file.Fd())
	// Waiting takes a write error that a later fsync would not report again.
	err := unix.SyncFileRange(fd, offset, length, unix.SYNC_FILE_RANGE_WRITE_AND_WAIT)
	if err != nil && !unsupported(err) {
		return &os.PathError{Op: "write", Path: file.Name(), Err: err}
	}
	_ = unix.Fadvise(fd, offset, length, unix.FADV_DONTNEED)
	return nil
}

// bypassCache makes aligned reads and writes go straight to the disk, if the file system can.
func bypassCache(file *os.File) bool {
	_, err := unix.FcntlInt(file.Fd(), unix.F_SETFL, unix.O_DIRECT)
	return err == nil
}
