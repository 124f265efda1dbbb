//go:build linux && gc && go1.26 && !go1.27

// This file reads the runtime's own tables, so it is built only by the version
// of Go that it was checked against. Any other initialises every package.

package startup

import "unsafe"

// initTask is the runtime's record of one package's init functions.
type initTask struct {
	state, count uint32
	// code is the address of the first function.
	code uintptr
}

const pending, done = 0, 2

//go:linkname module runtime.lastmoduledatap
var module *struct {
	_     [59]uintptr
	tasks []*initTask
}

// Each is zero in an executable without that package.
var (
	//go:linkname vmTask github.com/skilleffect/skilleffect/internal/vmproc/entry..inittask
	vmTask initTask
	//go:linkname commandTask github.com/skilleffect/skilleffect/internal/command..inittask
	commandTask initTask
	//go:linkname submitTask github.com/skilleffect/skilleffect/internal/submit..inittask
	submitTask initTask
)

func init() {
	switch {
	case IsVM && vmTask.count > 0:
		skipAfter(&vmTask)
	case IsCommand && commandTask.count > 0:
		skipAfter(&commandTask)
	case IsSubmit && submitTask.count > 0:
		skipAfter(&submitTask)
	}
}

//go:linkname programMain main.main
func programMain()

// skipAfter relies on the linker placing each package's code after that of all it
// imports: nothing that lies after a package is needed by it, or by one before it.
// The exception is the FIPS module of the standard library, which lies after main.
func skipAfter(last *initTask) {
	function := programMain
	end := **(**uintptr)(unsafe.Pointer(&function))
	for _, task := range module.tasks {
		if task.state == pending && last.code < task.code && task.code < end {
			task.state = done
		}
	}
}
