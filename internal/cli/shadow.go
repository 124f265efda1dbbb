package cli

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/syntax"
)

// refuseShadowed abstains if Python would import a file beside the program in
// place of a module. The checker cannot tell: it is given the program's text alone.
func refuseShadowed(program, source string) error {
	module, err := syntax.Parse(source, syntax.DefaultLimits())
	if err != nil {
		return nil // the checker reports it
	}
	if resolved, err := filepath.EvalSymlinks(program); err == nil {
		program = resolved
	}
	var found []job.Diagnostic
	look := func(pos syntax.Pos, name string) {
		top, _, _ := strings.Cut(name, ".")
		for _, file := range []string{top + ".py", filepath.Join(top, "__init__.py")} {
			file = filepath.Join(filepath.Dir(program), file)
			if _, err := os.Stat(file); err == nil {
				found = append(found, job.Diagnostic{
					Code: job.CodeUnsupported, Line: int(pos.Line), Column: int(pos.Col),
					Cause: "Python would import " + file + " as " + top + ", and modules of your own are not supported",
					Hint:  "rename that file, or copy its code into the program",
				})
			}
		}
	}
	visit := func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Import:
			for _, alias := range node.Names {
				look(alias.Pos, alias.Name)
			}
		case *syntax.ImportFrom:
			look(node.Pos, node.Module)
		}
		return true
	}
	for _, statement := range module.Body {
		syntax.Walk(statement, visit)
	}
	if found != nil {
		return &job.Decline{Outcome: job.Abstained, Diagnostics: found}
	}
	return nil
}
