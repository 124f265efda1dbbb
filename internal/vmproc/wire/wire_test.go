package wire

import (
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"
)

func TestEachFileOfABatchComesWithItsOwnSupply(t *testing.T) {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM, 0)
	if err != nil {
		t.Fatal(err)
	}
	worker, process := Conn{os.NewFile(uintptr(pair[0]), "worker")}, Conn{os.NewFile(uintptr(pair[1]), "process")}
	defer worker.Close()
	defer process.Close()
	sized := func(size int64) *os.File {
		file, err := os.Create(filepath.Join(t.TempDir(), "file"))
		if err != nil || file.Truncate(size) != nil {
			t.Fatal("cannot make a file", err)
		}
		t.Cleanup(func() { file.Close() })
		return file
	}
	if err := worker.SendFiles([]*os.File{sized(1)}, []*os.File{sized(2), sized(3)}, []*os.File{sized(4)}); err != nil {
		t.Fatal(err)
	}
	received, err := process.ReceiveFiles("a", "b", "c")
	if err != nil {
		t.Fatal(err)
	}
	var got [3][2]int64
	for i, r := range received {
		for j, file := range []*os.File{r.File, r.Supply} {
			if info, err := file.Stat(); err == nil {
				got[i][j] = info.Size()
				file.Close()
			}
		}
	}
	if want := [3][2]int64{{1, 0}, {2, 3}, {4, 0}}; got != want {
		t.Errorf("the sizes are %v, want %v", got, want)
	}
}
