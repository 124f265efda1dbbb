//go:build !linux

package confine

import (
	"os"
	"time"
)

// Self only arranges to exit with the parent: Landlock and seccomp are Linux's.
func Self() error {
	parent := os.Getppid()
	go func() {
		for os.Getppid() == parent {
			time.Sleep(200 * time.Millisecond)
		}
		os.Exit(1)
	}()
	return nil
}
