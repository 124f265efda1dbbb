// Skilleffect runs Python data programs in bounded memory, or says why it cannot.
package main

import (
	"os"

	"github.com/skilleffect/skilleffect/internal/command"
)

func main() {
	os.Exit(command.Execute(serveCommand(), submitCommand(), jobsCommand(), statusCommand(), skillCommand(), mcpCommand(), inspectCommand()))
}
