// Package startup keeps the servers and clients in an executable from slowing
// down a process that uses none of them. Initialising their packages takes
// longer than a small job does, so such a process does all its work from an init
// function, and this package cancels the initialisation that it will not need.
//
// It imports little, so that it comes early: Go initialises the first ready package by name.
package startup

import "os"

// What this process is. If one is true, the package named beside it must not return from init.
var (
	IsVM      = len(os.Args) > 0 && os.Args[0] == VMName // vmproc/entry
	IsCommand = runs("run") || runs("check")             // command
	IsSubmit  = runs("submit")                           // submit
)

func runs(command string) bool { return !IsVM && len(os.Args) > 1 && os.Args[1] == command }

// VMName is the argv[0] that makes this program a VM process.
const VMName = "skilleffect-vm"
