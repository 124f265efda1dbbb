package rig

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"github.com/skilleffect/skilleffect/internal/mem"
)

// Disk is a small ext4 file system in a file, which can be filled without harm to the machine.
type Disk struct {
	// Dir reaches it through a descriptor of this process. It is mounted
	// nowhere else, so it ends with this process however that ends.
	Dir string
}

// Disk makes a file system. It needs root, mkfs.ext4 and a loop device.
func (r *Rig) Disk(ctx context.Context, name string, size mem.Bytes) (*Disk, error) {
	mountPoint, err := r.subdir(name)
	if err != nil {
		return nil, err
	}
	image := mountPoint + ".img"
	for _, words := range [][]string{
		{"mkfs.ext4", "-q", "-m", "0", "-b", "4096", "-O", "^has_journal", image, fmt.Sprint(int64(size/mem.KiB), "k")},
		{"mount", "-o", "loop", image, mountPoint},
	} {
		if output, err := exec.CommandContext(ctx, words[0], words[1:]...).CombinedOutput(); err != nil {
			return nil, fmt.Errorf("%s, for a scratch disk, which needs root and a loop device: %w: %s", words[0], err, output)
		}
	}
	root, err := os.Open(mountPoint)
	if err := errors.Join(err, detach(mountPoint)); err != nil {
		return nil, err
	}
	r.OnClose(root.Close)
	d := &Disk{Dir: fmt.Sprintf("/proc/%d/fd/%d", os.Getpid(), root.Fd())}
	return d, os.Remove(filepath.Join(d.Dir, "lost+found"))
}

func (d *Disk) filler() string { return filepath.Join(d.Dir, "filler") }

// Fill takes all the space that is free.
func (d *Disk) Fill() error {
	file, err := os.OpenFile(d.filler(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	for block := make([]byte, 64<<10); err == nil; {
		_, err = file.Write(block)
	}
	if errors.Is(err, syscall.ENOSPC) {
		return nil
	}
	return err
}

// Free undoes Fill.
func (d *Disk) Free() error { return os.Remove(d.filler()) }
