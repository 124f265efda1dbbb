package main

// The linker lays packages out in the order of their first import, and package
// startup skips those that lie after the one it needs. So this file sorts first.
import (
	_ "github.com/skilleffect/skilleffect/internal/vmproc/entry"

	_ "github.com/skilleffect/skilleffect/internal/command"

	_ "github.com/skilleffect/skilleffect/internal/submit"
)
