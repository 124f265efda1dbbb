//go:build !linux

package column

import "runtime"

func yieldCore() { runtime.Gosched() }
