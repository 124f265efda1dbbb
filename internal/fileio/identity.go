package fileio

import (
	"fmt"
	"io/fs"
	"syscall"
)

// Identity names the bytes of a local file without reading them: it changes
// when the file is replaced or written to.
func Identity(info fs.FileInfo) string {
	stat := info.Sys().(*syscall.Stat_t)
	return fmt.Sprintf("local:%d:%d:%d:%d:%d", stat.Dev, stat.Ino, info.Size(), info.ModTime().UnixNano(), changeTime(stat))
}
