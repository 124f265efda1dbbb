// Package argparse is the vocabulary of Python's argparse module, for options of
// one value or none. A command line that would print help or an error abstains.
package argparse

import (
	"slices"
	"strings"

	"github.com/skilleffect/skilleffect/internal/vm"
)

var (
	parserType    = &vm.Type{Module: "argparse", Name: "ArgumentParser"}
	actionType    = &vm.Type{Module: "argparse", Name: "Action", Vague: true}
	namespaceType = &vm.Type{Module: "argparse", Name: "Namespace"}
)

type parser struct{ arguments []*argument }

func (*parser) Type() *vm.Type { return parserType }

type argument struct {
	// flags is empty for a positional argument.
	flags                      []string
	dest                       string
	convert, fallback, choices vm.Value
	// constant is what a flag without a value stores.
	constant vm.Value
	required bool
}

func (*argument) Type() *vm.Type { return actionType }

type namespace map[string]vm.Value

func (*namespace) Type() *vm.Type { return namespaceType }

// GetAttr implements vm.AttrGetter.
func (n *namespace) GetAttr(_ *vm.Thread, name string) vm.Value { return (*n)[name] }

// Vocabulary lists the audited names.
func Vocabulary() vm.Vocabulary {
	return vm.Vocabulary{
		Modules: []vm.Module{{Name: "argparse", Members: []vm.Member{{Name: "ArgumentParser", Value: parserType}}}},
		Classes: []vm.Class{{Type: namespaceType, Dynamic: true}, {
			Type: parserType,
			New:  &vm.Member{Name: "ArgumentParser", Params: "*, prog=, description=, epilog=", Returns: parserType, Call: func(*vm.Thread, vm.Args) vm.Value { return new(parser) }},
			Members: []vm.Member{
				{Name: "add_argument", Params: "*names, type=, default=, choices=, required=, action=, nargs=, dest=, help=, metavar=", Call: add},
				{Name: "parse_args", Returns: namespaceType, Call: parse},
			},
		}},
	}
}

func (p *parser) flagged(flag string) *argument {
	for _, arg := range p.arguments {
		if slices.Contains(arg.flags, flag) {
			return arg
		}
	}
	return nil
}

func add(t *vm.Thread, a vm.Args) vm.Value {
	p, arg := a.Self.(*parser), &argument{convert: a.Or(0, vm.None), fallback: a.Or(1, vm.None), choices: a.Or(2, vm.None), required: a.Bool(t, 3, false)}
	valid := len(a.Rest) > 0 && (arg.convert == vm.None || vm.IsCallable(arg.convert)) && (!a.Has(8) || a.At[8].Type() == vm.StrType)
	long := false
	for _, v := range a.Rest {
		name, _ := vm.AsStr(v)
		bare := strings.TrimLeft(name, "-")
		valid = valid && bare != "" && bare[0] > '9' && name != "-h" && name != "--help" && p.flagged(name) == nil
		if bare == name {
			valid = valid && len(a.Rest) == 1 && a.At[3] == nil && !a.Has(4) && !a.Has(6)
			arg.dest, arg.required = name, !a.Has(5)
		} else if arg.flags = append(arg.flags, name); arg.dest == "" || !long && strings.HasPrefix(name, "--") {
			arg.dest, long = strings.ReplaceAll(bare, "-", "_"), strings.HasPrefix(name, "--")
		}
	}
	switch action := a.Str(t, 4, "store"); action {
	case "store":
	case "store_true", "store_false":
		arg.constant, arg.fallback = vm.Bool(action == "store_true"), a.Or(1, vm.Bool(action == "store_false"))
		valid = valid && a.At[0] == nil && a.At[2] == nil && a.At[8] == nil
	default:
		a.Unsupported(t, 4)
	}
	if a.At[5] != nil && (a.At[5] != vm.Str("?") || arg.flags != nil) {
		a.Unsupported(t, 5)
	}
	arg.dest = a.Str(t, 6, arg.dest)
	if !valid || slices.ContainsFunc(p.arguments, func(other *argument) bool { return other.dest == arg.dest }) {
		t.Abstain("add_argument() is not supported with these names and options")
	}
	p.arguments = append(p.arguments, arg)
	return arg
}

func refuse(t *vm.Thread, format string, args ...any) {
	t.AbstainHint("give the arguments that the program declares, each flag in full", "argparse: "+format, args...)
}

// match gives each argument the word of the command line that is meant for it.
func (p *parser) match(t *vm.Thread, words []string) map[*argument]string {
	given := map[*argument]string{}
	var loose []string
	lastLoose := -1
	for i := 0; i < len(words); i++ {
		flag, word, attached := strings.Cut(words[i], "=")
		switch arg := p.flagged(flag); {
		case !strings.HasPrefix(words[i], "-"):
			if lastLoose >= 0 && lastLoose != i-1 {
				refuse(t, "options between positional arguments are not supported")
			}
			loose, lastLoose = append(loose, words[i]), i
		case arg == nil || arg.constant != nil && attached || given[arg] != "":
			refuse(t, "%q is not understood, or is repeated", words[i])
		case arg.constant != nil:
			given[arg] = flag
		default:
			if !attached && i+1 < len(words) && !strings.HasPrefix(words[i+1], "-") {
				i, word = i+1, words[i+1]
			}
			if given[arg] = word; word == "" || word == "--" {
				refuse(t, "%s needs a value", flag)
			}
		}
	}
	optional := false
	for _, arg := range p.arguments {
		if arg.flags == nil && arg.required && optional {
			refuse(t, "a required positional argument after an optional one is not supported")
		} else if arg.flags == nil {
			if optional = !arg.required; len(loose) > 0 {
				given[arg], loose = loose[0], loose[1:]
			}
		}
	}
	if len(loose) > 0 {
		refuse(t, "%q is not understood", loose[0])
	}
	return given
}

func parse(t *vm.Thread, a vm.Args) vm.Value {
	var words []string
	for _, word := range vm.Collect(t, vm.Attr(t, t.Library().Module("sys"), "argv")) {
		words = append(words, vm.ToStr(t, word))
	}
	p, parsed := a.Self.(*parser), namespace{}
	given := p.match(t, words[min(1, len(words)):])
	for _, arg := range p.arguments {
		word, present := given[arg]
		v := arg.fallback
		switch {
		case present && arg.constant != nil:
			v = arg.constant
		case present:
			v = vm.Str(word)
		case arg.required:
			refuse(t, "%s is required", arg.dest)
		}
		raised := t.Try(func() {
			if v.Type() == vm.StrType && arg.convert != vm.None {
				v = vm.Call(t, arg.convert, v)
			}
			if (present || arg.flags == nil && v != vm.None) && arg.choices != vm.None && !vm.Contains(t, arg.choices, v) {
				refuse(t, "the value of %s is not among its choices", arg.dest)
			}
		})
		if raised != nil {
			refuse(t, "the value of %s is invalid", arg.dest)
		}
		parsed[arg.dest] = v
	}
	return &parsed
}
