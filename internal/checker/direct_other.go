//go:build !linux

package checker

import "os"

func openDirect(string, int) *os.File { return nil }
