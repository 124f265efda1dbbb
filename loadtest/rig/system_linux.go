package rig

import (
	"syscall"

	"github.com/skilleffect/skilleffect/internal/sandbox/birth"
)

// childAttributes end a child with this process, and leave Ctrl-C to this process alone.
func childAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL, Setpgid: true}
}

func ownCgroup() (birth.Cgroup, error) { return birth.Own() }

// detach takes a file system out of the tree. It lives on while it is in use.
func detach(mountPoint string) error { return syscall.Unmount(mountPoint, syscall.MNT_DETACH) }
