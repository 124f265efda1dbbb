package checker

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/skilleffect/skilleffect/internal/ir"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/relations"
	"github.com/skilleffect/skilleffect/internal/syntax"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// read is a call that reads one path.
type read struct {
	pos  syntax.Pos
	call relations.Call
	// consumed says that this is an open file, and a parser has taken it over.
	consumed bool
}

// opened is a file object, with the reads that it may stand for.
type opened struct {
	symbolic
	reads []*read
}

// touch notes the files that a call reads or writes. It reports false for a member that does neither.
func (a *analysis) touch(m *vm.Builtin, self *value, args *arguments) (value, bool) {
	if m.Effect != vm.Reads && m.Effect != vm.Writes && m.Effect != vm.Opens {
		return anything, false
	}
	result := ofKind(m.Returns)
	file := &opened{}
	if m.Effect == vm.Opens {
		result = constant(file)
	}
	if a.callBack(args); a.dead || a.narrowing {
		return result, true
	}
	named, _ := args.bind(m)
	target := anything
	switch params := m.Signature().Params; {
	case args.spread:
	case self != nil && m.Class.Module == "pathlib":
		target = *self
	case len(params) > 0:
		name := cmp.Or(m.Target, params[0].Name)
		target = named[name]
		delete(named, name)
	}
	if m.Output != "" && !args.spread {
		a.write(m, args.pos, named[m.Output])
	}
	reading, writing := m.Effect == vm.Reads, m.Effect == vm.Writes
	if m.Effect == vm.Opens {
		reading, writing = a.modes(m, named, args.pos)
	}
	if target.unknown || slices.ContainsFunc(target.kinds, isPathKind) {
		a.unbounded(m, args.pos, target)
		return result, true
	}
	call := relations.Call{Name: m.Qualified(), Args: constantsOf(named)}
	for _, c := range target.constants {
		a.steps += 16
		if source, ok := c.(*opened); ok && reading {
			for _, r := range source.reads {
				r.consumed, call.Path, call.Opened = !m.Copies, r.call.Path, &r.call
				a.reads = append(a.reads, &read{pos: args.pos, call: call})
			}
		}
		name, ok := a.cleanPath(c, args.pos)
		if _, seen := a.outputs[name]; ok && writing && !seen {
			a.outputs[name] = args.pos
		}
		if ok && writing && slices.ContainsFunc(named["mode"].constants, isAppending) {
			_, err := a.files.lookup(name, false) // the VM must know that nothing is there
			a.failed(args.pos, err)
		}
		if ok && reading {
			call.Path, call.Opened = name, nil
			r := &read{pos: args.pos, call: call}
			file.reads, a.reads = append(file.reads, r), append(a.reads, r)
		}
	}
	if len(file.reads) > 0 && (m.Effect == vm.Opens || m.Returns == vm.StrType || m.Returns == vm.BytesType) {
		result.from = &origins{file.reads}
	}
	return result, true
}

// write notes the outputs of a member that also reads.
func (a *analysis) write(m *vm.Builtin, pos syntax.Pos, target value) {
	writer := *m.Member
	writer.Effect, writer.Output, writer.Target, writer.Params = vm.Writes, "", "", m.Output
	a.touch(&vm.Builtin{Member: &writer, Module: m.Module}, nil, &arguments{pos: pos, positional: []value{target}})
}

func isAppending(mode vm.Value) bool {
	text, _ := vm.AsStr(mode)
	return strings.Contains(text, "a")
}

func isPathKind(kind *vm.Type) bool { return kind == vm.StrType || kind.Module == "pathlib" }

func (a *analysis) modes(m *vm.Builtin, named map[string]value, pos syntax.Pos) (reading, writing bool) {
	mode, passed := named["mode"]
	if !passed {
		return true, false
	}
	if !mode.isData() {
		a.abstain(pos, job.CodeUnsupported, `pass a constant such as "r" or "w"`, "the mode of this %s() is not a constant", m)
	}
	for _, c := range mode.constants {
		text, _ := vm.AsStr(c)
		reading, writing = reading || !strings.ContainsAny(text, "wxa"), writing || strings.ContainsAny(text, "wxa+")
	}
	return reading, writing
}

func constantsOf(named map[string]value) map[string]vm.Value {
	constants := map[string]vm.Value{}
	for name, v := range named {
		if constants[name] = nil; v.isData() && len(v.constants) == 1 {
			constants[name] = v.constants[0]
		}
	}
	return constants
}

func (a *analysis) unbounded(m *vm.Builtin, pos syntax.Pos, operands ...value) {
	excused := slices.ContainsFunc(operands, func(v value) bool {
		return slices.ContainsFunc(v.constants, func(c vm.Value) bool { return c == refused{} })
	})
	if !a.uncalled && !a.narrowing && !excused {
		a.abstain(pos, job.CodeUnboundedPath, "build it from constants, sys.argv, or a glob or listing of a constant directory",
			"the path given to %s() cannot be known before the program runs", m)
	}
}

func (a *analysis) cleanPath(c vm.Value, pos syntax.Pos) (string, bool) {
	name, ok := vm.AsPath(c)
	clean := path.Clean(name)
	switch inner := slices.Contains(strings.Split(strings.TrimLeft(name, "./"), "/"), ".."); {
	case !ok:
	case strings.Contains(name, "://"):
		a.abstain(pos, job.CodeOutsidePath, "save the file in the working directory first", "%q is a URL, and a program has no network", name)
	case strings.HasPrefix(name, "~") || inner && !isLocal(clean):
		a.failed(pos, outside(name))
	case inner || name == "" || strings.ContainsRune(name, 0) || strings.HasSuffix(name, "/.") || strings.HasSuffix(name, "/"):
		// Cleaning such a path can change what it names, or whether it raises.
		a.abstain(pos, job.CodeUnboundedPath, "name the file directly", "the path %q is not supported", name)
	default:
		return clean, true
	}
	return "", false
}

// plan gives each read to its relation, and fills in the program's scans, inputs and outputs.
func (a *analysis) plan() {
	planned := map[[4]string]bool{}
	for _, r := range a.reads {
		if _, err := a.files.lookup(r.call.Path, true); a.exhausted() || a.failed(r.pos, err) || r.consumed {
			continue
		}
		a.requireDelivered(r)
		r.call.HandedTo = a.handedTo[r.key()]
		relation, claim, err := a.selectRelation(r.call)
		if a.failed(r.pos, err) {
			continue
		}
		if key := [4]string{relation.Name(), claim.Call, claim.Path, string(claim.Options)}; !planned[key] {
			planned[key] = true
			a.failed(r.pos, a.lower(relation, claim))
		}
	}
	a.program.Outputs = slices.Sorted(maps.Keys(a.outputs))
	if len(a.outputs) > 0 {
		a.checkOutputs()
	}
	a.program.Inputs = slices.SortedFunc(maps.Values(a.files.seen), func(x, y ir.Input) int { return cmp.Compare(x.Path, y.Path) })
	for i, input := range a.program.Inputs {
		a.program.Inputs[i].Real = a.files.real[input.Path]
	}
}

// selectRelation finds the one relation that claims a call.
func (a *analysis) selectRelation(call relations.Call) (relations.Relation, relations.Claim, error) {
	var chosen relations.Relation
	claim := relations.Claim{Call: call.Name, Path: call.Path}
	var refusal error = job.Declinef(job.Abstained, job.CodeUnsupported, "no relation reads %q with %s()", call.Path, call.Name).WithHint(seeReference)
	for _, relation := range a.relations {
		options, claimed, err := relation.Recognise(call)
		if !claimed && err == nil {
			continue
		}
		if chosen != nil {
			return nil, claim, job.Declinef(job.Rejected, job.CodeAmbiguous, "both the %s and the %s relation claim this %s()", chosen.Name(), relation.Name(), call.Name)
		}
		chosen, claim.Options, refusal = relation, options, err
	}
	return chosen, claim, refusal
}

func (a *analysis) lower(relation relations.Relation, claim relations.Claim) error {
	facts, err := relation.Facts(a.files, claim)
	if err != nil {
		return err
	}
	lowered, err := relation.Lower(claim, facts)
	if err != nil {
		return err
	}
	if lowered.Tree {
		if err := a.files.include(claim.Path, 0); err != nil {
			return err
		}
		a.trees = append(a.trees, cmp.Or(a.files.seen[claim.Path].SameAs, claim.Path)+"/")
	}
	a.program.Scans = append(a.program.Scans, lowered.Scan)
	if a.large.add(lowered); lowered.Chunked {
		a.chunked, a.singles = a.chunked+1, a.singles || lowered.Singles
	}
	for _, attribute := range lowered.Attributes {
		a.define(attribute)
	}
	return nil
}
