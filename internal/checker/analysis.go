package checker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/skilleffect/skilleffect/internal/ir"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/syntax"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// analysis walks a program once in the order it runs, with a value for each
// variable. Branches are joined, a loop forgets what it assigns, and a function
// is walked again at each call. It may miss a path, through an alias say, and
// that is safe: the VM abstains on any file that the record does not list.
type analysis struct {
	*Checker
	ctx     context.Context
	module  *syntax.Module
	program *ir.Program
	env     vm.Env
	files   *recorder
	steps   int
	folded  int

	variables map[*syntax.Symbol]value
	// undo holds the values that the current branch has replaced.
	undo map[*syntax.Symbol]value
	// fields holds what was stored under each attribute name, on any object.
	fields map[string]value
	// defined has the names that the program itself could make attributes of,
	// and shared those that a global or nonlocal statement lets a call change.
	defined, shared map[string]bool
	functions       map[syntax.Node]*function
	pending         []*function
	frame           *frame
	// dead is set in a branch that cannot run, and uncalled in a function that nothing is seen to call.
	dead, uncalled, narrowing bool

	reads   []*read
	outputs map[string]syntax.Pos
	// delivered are the outputs of earlier cells, which a replay does not write again.
	delivered map[string]syntax.Pos
	// makesDirectories says that an output's directory may be there by the time it is written.
	makesDirectories bool
	// declared holds the arguments of each add_argument.
	declared []*arguments
	// handedTo has, for the key of a read, the functions that its text is passed to.
	handedTo map[[2]string][]string
	// trees are the directories that are read whole, each with a final slash.
	trees []string
	// doubts are attributes that are wrong unless the program or an input's header defines them.
	doubts []doubt
	// undefined has, by line, the first name that nothing in the program binds.
	undefined map[int32]*syntax.Name
	large     largeTables
	// chunked counts the scans of large chunked arrays, and singles says that some hold float32.
	chunked int
	singles bool

	diagnostics []job.Diagnostic
	rejected    bool
	fault       error
}

func newAnalysis(ctx context.Context, c *Checker, module *syntax.Module, program *ir.Program, snapshot Snapshot) *analysis {
	files := &recorder{snapshot: snapshot, seen: map[string]ir.Input{}, real: map[string]string{}}
	return &analysis{
		Checker: c, ctx: ctx, module: module, program: program, files: files, frame: &frame{},
		env:       vm.Env{Program: program, Library: c.library, Inputs: files},
		handedTo:  map[[2]string][]string{},
		undefined: map[int32]*syntax.Name{},
		variables: map[*syntax.Symbol]value{}, fields: map[string]value{}, defined: map[string]bool{}, shared: map[string]bool{},
		functions: map[syntax.Node]*function{}, outputs: map[string]syntax.Pos{}, delivered: map[string]syntax.Pos{},
	}
}

func (a *analysis) run() {
	for _, stmt := range a.module.Body {
		syntax.Walk(stmt, a.survey)
	}
	a.cells()
	a.uncalled = true
	for i := 0; i < len(a.pending); i++ {
		if f := a.pending[i]; f.walks == 0 {
			a.walk(f, nil)
		}
	}
	if !a.exhausted() {
		a.plan()
		a.settleDoubts()
	}
}

// survey refuses the constructs that the VM lacks, and notes the names that the program defines.
func (a *analysis) survey(node syntax.Node) bool {
	if cause := vm.Unsupported(node); cause != "" {
		a.abstain(node.Position(), job.CodeUnsupported, "docs/python.md describes the supported language", "%s", cause)
	}
	switch n := node.(type) {
	case *syntax.Constant:
		if text, ok := n.Value.(string); ok {
			a.define(text)
		}
	case *syntax.Call:
		for _, keyword := range n.Keywords {
			a.defined[keyword.Arg] = true
		}
	case *syntax.Attribute:
		a.defined[n.Attr] = a.defined[n.Attr] || n.Ctx == syntax.Store
	case *syntax.ClassDef:
		for _, symbol := range n.Scope.Locals {
			a.defined[symbol.Name] = true
		}
	case *syntax.Global:
		a.share(n.Names)
	case *syntax.Nonlocal:
		a.share(n.Names)
	}
	return true
}

func (a *analysis) share(names []string) {
	for _, name := range names {
		a.shared[name] = true
	}
}

func (a *analysis) exhausted() bool { return a.steps > maxSteps || a.ctx.Err() != nil }

func (a *analysis) report(pos syntax.Pos, d job.Diagnostic) {
	d.Line, d.Column = int(pos.Line), int(pos.Col)
	if a.program.Notebook != nil {
		d.Cell, d.Line = a.module.Cells.Locate(pos.Line)
	}
	if len(a.diagnostics) < maxDiagnostics && !slices.Contains(a.diagnostics, d) {
		a.diagnostics = append(a.diagnostics, d)
	}
}

func (a *analysis) abstain(pos syntax.Pos, code job.Code, hint, format string, args ...any) {
	// Without its import, pd.read_csv would be blamed on read_csv.
	if name := a.undefined[pos.Line]; name != nil && name.Col <= pos.Col {
		pos, hint, format, args = name.Pos, "import or assign it first", "the name %s is not defined", []any{name.ID}
		code = job.CodeUnsupported
	}
	a.report(pos, job.Diagnostic{Code: code, Cause: fmt.Sprintf(format, args...), Hint: hint})
}

// failed reports the error of a relation or the snapshot, if there is one.
func (a *analysis) failed(pos syntax.Pos, err error) bool {
	if decline, ok := errors.AsType[*job.Decline](err); ok {
		a.rejected = a.rejected || decline.Outcome == job.Rejected
		for _, d := range decline.Diagnostics {
			a.report(pos, d)
		}
	} else if a.fault == nil {
		a.fault = err
	}
	return err != nil
}

func (a *analysis) verdict() error {
	if len(a.diagnostics) == 0 {
		return nil
	}
	slices.SortStableFunc(a.diagnostics, func(x, y job.Diagnostic) int { return cmp.Or(x.Cell-y.Cell, x.Line-y.Line, x.Column-y.Column) })
	if a.rejected {
		return &job.Decline{Outcome: job.Rejected, Diagnostics: a.diagnostics}
	}
	return &job.Decline{Outcome: job.Abstained, Diagnostics: a.diagnostics}
}

func (a *analysis) set(symbol *syntax.Symbol, v value) {
	symbol = symbol.Owner()
	if _, saved := a.undo[symbol]; a.undo != nil && !saved {
		a.undo[symbol] = a.variables[symbol]
	}
	a.variables[symbol] = v
}

// changes are the variables that a branch assigned.
type changes map[*syntax.Symbol]value

// branch walks something that may not run, and takes back what it assigned.
func (a *analysis) branch(walk func()) changes {
	outer, changed := a.undo, changes{}
	a.undo = changed
	walk()
	for symbol, before := range changed {
		changed[symbol], a.variables[symbol] = a.variables[symbol], before
	}
	a.undo = outer
	return changed
}

// merge continues after one of the branches has run. A nil branch changes nothing.
func (a *analysis) merge(branches ...changes) {
	merged := changes{}
	for _, branch := range branches {
		for symbol := range branch {
			if _, done := merged[symbol]; done {
				continue
			}
			values := make([]value, len(branches))
			for i, other := range branches {
				v, changed := other[symbol]
				if !changed {
					v = a.variables[symbol]
				}
				values[i] = v
				a.steps += 1 + len(v.constants)
			}
			if a.steps > maxSteps {
				return
			}
			merged[symbol] = join(values...)
		}
	}
	for symbol, v := range merged {
		a.set(symbol, v)
	}
}

func (a *analysis) maybe(walk func()) { a.merge(a.branch(walk), nil) }
