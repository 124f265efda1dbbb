package skill

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/skilleffect/skilleffect/internal/checker"
	"github.com/skilleffect/skilleffect/internal/ir"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/syntax"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// The outcomes of an example that the checker lets pass only for want of something.
const (
	// Fragment uses a name that the skill has not defined.
	Fragment job.Outcome = "fragment"
	// Conditional uses an attribute that is unsupported, unless the input has a column of that name.
	Conditional job.Outcome = "conditional"
)

// CodeUndefined is the diagnostic of a Fragment.
const CodeUndefined job.Code = "undefined-name"

// Example is the verdict on one block of Python. Lines and columns are the skill's.
type Example struct {
	Line    int         `json:"line"`
	EndLine int         `json:"end_line"`
	Outcome job.Outcome `json:"outcome"`
	// Borrowed are the first lines of the earlier statements that it was checked with.
	Borrowed    []int            `json:"borrowed_lines,omitempty"`
	Diagnostics []job.Diagnostic `json:"diagnostics"`
}

// examined is an example with what it shows of the skill's demands.
type examined struct {
	Example
	own, borrowed []line
	// imports maps the names that imports bind to their packages.
	imports map[string]string
	scans   []ir.Scan
}

// statement is one at the top level of an example, which a later example may need.
type statement struct {
	lines []line
	needs []*statement
}

// examiner checks examples in order, each after the earlier statements that define the names it uses.
type examiner struct {
	checker     *checker.Checker
	definitions map[string]*statement
}

func (e *examiner) examine(ctx context.Context, block []line) (examined, error) {
	x := examined{own: block, Example: Example{Line: block[0].number, EndLine: block[len(block)-1].number, Diagnostics: []job.Diagnostic{}}}
	if module, err := syntax.Parse(join(block), syntax.DefaultLimits()); err == nil {
		for _, earlier := range e.learn(module, block) {
			x.Borrowed, x.borrowed = append(x.Borrowed, earlier.lines[0].number), append(x.borrowed, earlier.lines...)
		}
	}
	program := slices.Concat(x.borrowed, block)
	err := e.check(ctx, &x, join(program))
	decline, declined := errors.AsType[*job.Decline](err)
	if !declined {
		x.Outcome = job.Accepted
		return x, err
	}
	x.Outcome = decline.Outcome
	for _, d := range decline.Diagnostics {
		if d.Line > 0 {
			at := program[min(d.Line, len(program))-1]
			if d.Line = at.number; d.Column > 0 {
				d.Column += at.indent
			}
		}
		x.Diagnostics = append(x.Diagnostics, d)
	}
	return x, nil
}

// check returns a *job.Decline for any outcome but accepted.
func (e *examiner) check(ctx context.Context, x *examined, source string) error {
	module, err := syntax.Parse(source, syntax.DefaultLimits())
	if err == nil {
		x.imports = importsOf(module.Body)
	}
	record, err := e.checkWith(ctx, source, nil)
	if err != nil {
		return err
	}
	x.scans = record.IR.Scans
	if undefined := undefinedNames(module); len(undefined) > 0 {
		return &job.Decline{Outcome: Fragment, Diagnostics: undefined}
	}
	// Any attribute passes while an input is missing, so the inputs are made to exist.
	empty := map[string]ir.Input{}
	for _, scan := range x.scans {
		empty[scan.Path] = ir.Input{Path: scan.Path, Kind: ir.File}
	}
	if len(empty) == 0 {
		return nil
	}
	_, err = e.checkWith(ctx, source, slices.Collect(maps.Values(empty)))
	if decline, ok := errors.AsType[*job.Decline](err); ok {
		return &job.Decline{Outcome: Conditional, Diagnostics: decline.Diagnostics}
	}
	return err
}

func (e *examiner) checkWith(ctx context.Context, source string, empty []ir.Input) (*job.Record, error) {
	snapshot, err := checker.Proposed(empty, emptyFiles{})
	if err != nil {
		return nil, err
	}
	return e.checker.Check(ctx, &job.Proposal{Version: job.Version, Name: "example.py", Source: source}, snapshot)
}

// learn notes what an example defines, and returns the earlier statements that it needs, in order.
func (e *examiner) learn(module *syntax.Module, block []line) []*statement {
	var own []*statement
	var start int
	for _, node := range module.Body {
		if first, begins := firstLine(node); begins || own == nil {
			if own != nil {
				own[len(own)-1].lines = block[start:first]
			}
			start, own = first, append(own, &statement{lines: block[first:]})
		}
		current := own[len(own)-1]
		read, bound := globalsOf(node)
		for _, name := range read {
			if earlier := e.definitions[name.ID]; earlier != nil && !slices.Contains(current.needs, earlier) {
				current.needs = append(current.needs, earlier)
			}
		}
		for _, name := range bound {
			e.definitions[name] = current
		}
	}
	var borrowed []*statement
	seen := map[*statement]bool{}
	for pending := own; len(pending) > 0; pending = pending[1:] {
		for _, needed := range pending[0].needs {
			if !seen[needed] && needed.lines[0].number < block[0].number {
				seen[needed], pending, borrowed = true, append(pending, needed), append(borrowed, needed)
			}
		}
	}
	slices.SortFunc(borrowed, func(a, b *statement) int { return a.lines[0].number - b.lines[0].number })
	return borrowed
}

// firstLine returns the index of the line where a statement starts, and whether it begins that line.
func firstLine(node syntax.Stmt) (int, bool) {
	var decorators []syntax.Expr
	switch node := node.(type) {
	case *syntax.FunctionDef:
		decorators = node.DecoratorList
	case *syntax.ClassDef:
		decorators = node.DecoratorList
	}
	if len(decorators) > 0 {
		return int(decorators[0].Position().Line) - 1, true
	}
	return int(node.Position().Line) - 1, node.Position().Col == 1
}

// globalsOf lists the globals that a statement reads before it binds them, and those that it binds.
func globalsOf(node syntax.Stmt) (read []*syntax.Name, bound []string) {
	known := map[string]bool{}
	syntax.Walk(node, func(n syntax.Node) bool {
		if update, ok := n.(*syntax.AugAssign); ok {
			if name, ok := update.Target.(*syntax.Name); ok && !known[name.ID] && isGlobal(name) {
				read = append(read, name)
			}
		}
		switch name, ok := n.(*syntax.Name); {
		case !ok || known[name.ID] || !isGlobal(name):
		case name.Ctx == syntax.Store:
			known[name.ID], bound = true, append(bound, name.ID)
		default:
			read = append(read, name)
		}
		return true
	})
	return read, bound
}

func isGlobal(name *syntax.Name) bool {
	return name.Sym != nil && name.Sym.Owner().Storage == syntax.InGlobal
}

// undefinedNames finds the uses that the checker passes because they would raise NameError.
func undefinedNames(module *syntax.Module) (found []job.Diagnostic) {
	defined := map[string]bool{}
	for _, node := range module.Body {
		read, bound := globalsOf(node)
		_, function := node.(*syntax.FunctionDef)
		_, class := node.(*syntax.ClassDef)
		for _, name := range read {
			later := name.Sym.Owner().Bound && (function || class)
			if !defined[name.ID] && !later && !vm.IsCPythonBuiltin(name.ID) && !strings.HasPrefix(name.ID, "__") {
				defined[name.ID] = true
				found = append(found, job.Diagnostic{
					Code: CodeUndefined, Line: int(name.Line), Column: int(name.Col), Cause: fmt.Sprintf("%s is not defined in this example or an earlier one", name.ID),
				})
			}
		}
		for _, name := range bound {
			defined[name] = true
		}
	}
	return found
}

// importsOf maps each name that an import binds to the top-level package it comes from.
func importsOf(body []syntax.Stmt) map[string]string {
	imports := map[string]string{}
	for _, node := range body {
		syntax.Walk(node, func(n syntax.Node) bool {
			switch n := n.(type) {
			case *syntax.Import:
				for _, alias := range n.Names {
					imports[alias.Target.ID] = topPackage(alias.Name)
				}
			case *syntax.ImportFrom:
				for _, alias := range n.Names {
					if alias.Target != nil {
						imports[alias.Target.ID] = topPackage(n.Module)
					}
				}
			}
			return true
		})
	}
	return imports
}

func topPackage(module string) string {
	top, _, _ := strings.Cut(module, ".")
	return top
}

// emptyFiles has an empty file at every path.
type emptyFiles struct{}

type emptyFile struct {
	*strings.Reader
	path string
}

func (emptyFiles) Open(name string) (fs.File, error) {
	return emptyFile{strings.NewReader(""), name}, nil
}
func (f emptyFile) Stat() (fs.FileInfo, error) { return ir.Input{Path: f.path, Kind: ir.File}.Stat() }
func (emptyFile) Close() error                 { return nil }
