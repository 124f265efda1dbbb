//go:build !linux

package sandbox

import (
	"errors"
	"os"
	"syscall"

	"github.com/skilleffect/skilleffect/internal/mem"
)

// Headroom is want, as there is no enclosing cgroup to leave less.
func Headroom(want mem.Bytes) mem.Bytes { return want }

func openHierarchy() (hierarchy, error)       { return nil, errors.New("only Linux has cgroups") }
func prepareExecutable() (string, error)      { return os.Executable() }
func processAttributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }
func onMainThread() bool                      { return false }
func narrowCPUs()                             {}
func privatePeak(int) mem.Bytes               { return 0 }
