//go:build !linux

package sandbox

import (
	"errors"

	"github.com/skilleffect/skilleffect/internal/mem"
)

// Headroom is want, as there is no enclosing cgroup to leave less.
func Headroom(want mem.Bytes) mem.Bytes { return want }

func openHierarchy() (hierarchy, error) { return nil, errors.New("only Linux has cgroups") }
func privatePeak(int) mem.Bytes         { return 0 }
func warmExecutable() bool              { return false }
