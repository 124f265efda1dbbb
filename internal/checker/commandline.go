package checker

import (
	"slices"

	"github.com/skilleffect/skilleffect/internal/vm"
)

// commandLine is what parse_args returns. Its attributes are constants, so they may name files.
type commandLine struct {
	symbolic
	namespace vm.Value
}

// parseCommandLine follows argparse: it notes each add_argument, and repeats them all for parse_args.
func (a *analysis) parseCommandLine(m *vm.Builtin, args *arguments) (value, bool) {
	if m.Class == nil || m.Class.Module != "argparse" || a.dead {
		return anything, false
	}
	if m.Name == "add_argument" {
		a.declared = append(a.declared, args)
	}
	if m.Name != "parse_args" {
		return anything, false
	}
	a.steps += len(a.declared)
	namespace := vm.Probe(a.ctx, &a.env, func(t *vm.Thread) vm.Value {
		parser := vm.Call(t, m.Class)
		for _, declared := range a.declared {
			var constants []vm.Value
			for i, v := range declared.all() {
				keyword := i - len(declared.positional)
				switch {
				case keyword >= 0 && declared.names[keyword] == "help":
					constants = append(constants, vm.None)
				case !v.isData() || len(v.constants) > 1 || declared.spread || slices.ContainsFunc(v.constants, hasEffects):
					return nil
				default:
					constants = append(constants, v.constants[0])
				}
			}
			positional, keywords := declared.split(constants)
			vm.CallKeywords(t, vm.Attr(t, parser, "add_argument"), positional, keywords)
		}
		return m.Invoke(t, parser, nil, nil)
	})
	return constant(&commandLine{namespace: namespace}), namespace != nil
}

// option is an attribute of the command line. It is loose, since other declarations may be the ones that run.
func (a *analysis) option(line *commandLine, name string) value {
	return a.compute(anything, nil, func(t *vm.Thread, _ []vm.Value) vm.Value { return vm.Attr(t, line.namespace, name) }).loosened()
}
