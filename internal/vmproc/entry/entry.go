// Package entry turns the program that imports it into the VM process when it is
// started under that name. It does so during initialisation, and imports nothing
// that uses the network, so the servers and clients in the same binary never start up.
package entry

import (
	"os"

	"github.com/skilleffect/skilleffect/internal/relations/registry"
	"github.com/skilleffect/skilleffect/internal/vmproc"
	"github.com/skilleffect/skilleffect/internal/vmproc/wire"
)

func init() {
	if len(os.Args) > 0 && os.Args[0] == wire.ProcessName {
		vmproc.Main(registry.Library)
	}
}
