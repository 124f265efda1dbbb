package rig

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/skilleffect/skilleffect/internal/mem"
)

// Cap limits the cgroup's memory, and gives it no swap.
func (c *Cgroup) Cap(limit mem.Bytes) error {
	write := func(name string, value mem.Bytes) error {
		file, err := os.OpenFile(filepath.Join(c.Dir, name), os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		_, err = file.WriteString(strconv.FormatInt(int64(value), 10))
		return errors.Join(err, file.Close())
	}
	limitFile, swapFile, swap := "memory.max", "memory.swap.max", mem.Bytes(0)
	if c.V1 {
		limitFile, swapFile, swap = "memory.limit_in_bytes", "memory.memsw.limit_in_bytes", limit
	}
	if err := write(limitFile, limit); err != nil {
		return err
	}
	if err := write(swapFile, swap); !errors.Is(err, fs.ErrNotExist) { // a kernel without swap
		return err
	}
	return nil
}

// Private is the resident memory of a running process, less the files that it maps.
func (p *Process) Private() mem.Bytes {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.Pid()))
	_, rest, _ := strings.Cut(string(status), "RssAnon:")
	var kibibytes int64
	_, _ = fmt.Sscan(rest, &kibibytes)
	return mem.KiB.Times(kibibytes)
}
