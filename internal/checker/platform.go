package checker

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"

	"github.com/skilleffect/skilleffect/internal/fileio"
	"github.com/skilleffect/skilleffect/internal/mem"
)

// manifest holds what a VM process costs beyond the capacities in its configuration.
type manifest struct {
	// Runtime covers the Go runtime, the kernel's memory for the process and the vocabularies of usualImports packages.
	Runtime mem.Bytes
	// Package covers the vocabularies of one more.
	Package mem.Bytes
	// Thread covers the page cache of one thread's read in flight.
	Thread mem.Bytes
	// IO covers the buffers of the scratch file.
	IO mem.Bytes
	// Alpha maps live heap to physical memory. The VM process lets as much garbage gather as its heap capacity.
	Alpha int64
}

var platform = manifest{Runtime: 3 * mem.MiB, Package: 128 * mem.KiB, Thread: 256 * mem.KiB, IO: fileio.ScratchFootprint, Alpha: 2}

const usualImports = 3

// RuntimeReserve is what a bound allows for an idle VM process that has the imports of sources.
func (c *Checker) RuntimeReserve(sources ...string) mem.Bytes {
	return platform.Runtime + platform.Package.Times(int64(max(len(c.library.Imported(sources...))-usualImports, 0)))
}

// Platform identifies the manifest and the build that it describes. Commands
// built from one committed revision for one kind of machine agree on it.
func Platform() string { return platformHash() }

var platformHash = sync.OnceValue(func() string {
	var version string
	if build, ok := debug.ReadBuildInfo(); ok {
		version = build.Main.Version
	}
	executable, _ := os.Executable()
	return hashPlatform(version, executable)
})

// buildIDWithin is how far into an executable the linker puts its ID of the build.
const buildIDWithin = 8 << 10

func hashPlatform(version, executable string) string {
	identity := sha256.New()
	fmt.Fprintln(identity, platform, runtime.Version(), runtime.GOOS, runtime.GOARCH, version)
	if version == "" || version == "(devel)" || strings.HasSuffix(version, "+dirty") { // these name no source
		if file, err := os.Open(executable); err == nil {
			_, _ = io.CopyN(identity, file, buildIDWithin)
			file.Close()
		}
	}
	return fmt.Sprintf("sha256:%x", identity.Sum(nil))
}
