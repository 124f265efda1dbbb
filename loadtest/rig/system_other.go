//go:build !linux

package rig

import (
	"errors"
	"syscall"

	"github.com/skilleffect/skilleffect/internal/sandbox/birth"
)

func childAttributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }
func ownCgroup() (birth.Cgroup, error)      { return birth.Cgroup{}, errors.ErrUnsupported }
func detach(string) error                   { return errors.ErrUnsupported }
