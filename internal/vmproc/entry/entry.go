// Package entry turns the program that imports it into the VM process when it is
// started under that name. It does so during initialisation: see package startup.
package entry

import (
	"github.com/skilleffect/skilleffect/internal/relations/registry"
	"github.com/skilleffect/skilleffect/internal/startup"
	"github.com/skilleffect/skilleffect/internal/vmproc"
)

func init() {
	if startup.IsVM {
		vmproc.Main(registry.Library)
	}
}
