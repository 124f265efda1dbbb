package checker

import (
	"crypto/sha256"
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"

	"github.com/skilleffect/skilleffect/internal/fileio"
	"github.com/skilleffect/skilleffect/internal/mem"
)

// manifest holds what a VM process costs beyond the capacities in its configuration.
type manifest struct {
	// Runtime covers the Go runtime, the vocabularies and the kernel's memory for the process.
	Runtime mem.Bytes
	// Thread covers the page cache of one thread's read in flight.
	Thread mem.Bytes
	// IO covers the buffers of the scratch file.
	IO mem.Bytes
	// Alpha maps live heap to physical memory. The VM process lets as much garbage gather as its heap capacity.
	Alpha int64
}

var platform = manifest{Runtime: 3 * mem.MiB, Thread: 256 * mem.KiB, IO: fileio.ScratchFootprint, Alpha: 2}

// Platform identifies the manifest and the build that it describes. Commands
// built from one revision for one kind of machine agree on it.
func Platform() string { return platformHash() }

var platformHash = sync.OnceValue(func() string {
	identity := fmt.Sprintln(platform, runtime.Version(), runtime.GOOS, runtime.GOARCH)
	if build, ok := debug.ReadBuildInfo(); ok {
		identity += build.Main.Version // names the revision when built from a repository
	}
	return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(identity)))
})
