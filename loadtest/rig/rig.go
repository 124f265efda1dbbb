// Package rig runs this checkout's programs and their servers as real processes
// on loopback. Closing a rig ends every process and removes every file, cgroup
// and file system that it made.
package rig

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/spf13/pflag"

	"github.com/skilleffect/skilleffect/internal/fileio"
	"github.com/skilleffect/skilleffect/internal/sandbox"
)

// Options say which programs a rig runs and what it leaves behind.
type Options struct {
	// Bin holds the product's programs. If it is empty they are built from the checkout in the working directory.
	Bin string
	// Patches are applied to that build alone.
	Patches []Patch
	// Logs, if set, is where the processes' logs go and stay.
	Logs string
}

// AddFlags declares the flags that every experiment on a rig takes.
func (o *Options) AddFlags(flags *pflag.FlagSet) {
	flags.StringVar(&o.Bin, "bin", "", "`DIR` with skilleffect, admitter, worker and publisher (default: build them)")
	flags.StringVar(&o.Logs, "logs", "", "keep each process's log in `DIR`")
}

// Rig owns processes and what they need. It is safe for concurrent use.
type Rig struct {
	// Dir is on a disk, and is removed at the end.
	Dir string

	options Options
	mu      sync.Mutex
	undos   []func() error
	ports   map[int]bool
	cgroups *sandbox.Host
}

// New makes a rig with nothing running. The caller must close it.
func New(ctx context.Context, options Options) (*Rig, error) {
	dir, err := os.MkdirTemp(fileio.DefaultDir(), "skilleffect-rig-")
	if err != nil {
		return nil, err
	}
	r := &Rig{Dir: dir, options: options, ports: map[int]bool{}}
	r.OnClose(func() error { return os.RemoveAll(dir) })
	if options.Logs == "" {
		r.options.Logs = filepath.Join(dir, "logs")
	}
	err = os.MkdirAll(r.options.Logs, 0o755)
	if err == nil {
		r.options.Bin, err = r.programs(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

// Program is the path of skilleffect, admitter, worker or publisher.
func (r *Rig) Program(name string) string { return filepath.Join(r.options.Bin, name) }

// OnClose adds a step to Close, which takes them in reverse.
func (r *Rig) OnClose(undo func() error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.undos = append(r.undos, undo)
}

// Close kills what still runs and removes what was made.
func (r *Rig) Close() (err error) {
	r.mu.Lock()
	undos := r.undos
	r.undos = nil
	r.mu.Unlock()
	for _, undo := range slices.Backward(undos) {
		err = errors.Join(err, undo())
	}
	return err
}

// Address returns a free HOST:PORT on loopback. It is below the ports of
// outgoing connections, so a process finds it free again after a restart.
func (r *Rig) Address() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	for {
		port := 15000 + rand.IntN(15000)
		address := fmt.Sprint("127.0.0.1:", port)
		if r.ports[port] {
			continue
		}
		if listener, err := net.Listen("tcp", address); err == nil {
			listener.Close()
			r.ports[port] = true
			return address
		}
	}
}

// subdir makes a directory of the rig's.
func (r *Rig) subdir(names ...string) (string, error) {
	dir := filepath.Join(r.Dir, filepath.Join(names...))
	return dir, os.MkdirAll(dir, 0o755)
}
