// Skilleffect runs Python data programs in bounded memory, or says why it cannot.
package main

import (
	"os"

	"github.com/skilleffect/skilleffect/internal/command"
	"github.com/skilleffect/skilleffect/internal/submit"
)

func main() {
	os.Exit(command.Execute(serveCommand(), submit.Command(), jobsCommand(), statusCommand(), skillCommand(), mcpCommand(), inspectCommand()))
}
