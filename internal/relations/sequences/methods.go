package sequences

import (
	"slices"
	"strings"
	"sync"

	"github.com/skilleffect/skilleffect/internal/asciiset"
	"github.com/skilleffect/skilleffect/internal/vm"
)

const (
	capitals = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	smalls   = "abcdefghijklmnopqrstuvwxyz"
	// bases are those that have a complement other than themselves.
	bases = "ACGTUMKRYVBHDacgtumkryvbhd"
	// byteSpaces are what a Seq strips by default. A str has more.
	byteSpaces = " \t\n\r\v\f"
)

// change is a method that maps each letter of from to the one in its place in to.
type change struct {
	name, from, to string
	reversed       bool
}

var changes = [...]change{
	{"upper", smalls, capitals, false},
	{"lower", capitals, smalls, false},
	{"transcribe", "Tt", "Uu", false},
	{"back_transcribe", "Uu", "Tt", false},
	{"complement", bases, "TGCAAKMYRBVDHtgcaakmyrbvdh", false},
	{"complement_rna", bases, "UGCAAKMYRBVDHugcaakmyrbvdh", false},
	{"reverse_complement", bases, "TGCAAKMYRBVDHtgcaakmyrbvdh", true},
	{"reverse_complement_rna", bases, "UGCAAKMYRBVDHugcaakmyrbvdh", true},
}

func (c change) method() vm.Member {
	table := sync.OnceValue(func() *letterTable {
		table := new(letterTable)
		for i := range table {
			table[i] = byte(i)
		}
		for i := range len(c.from) {
			table[c.from[i]] = c.to[i]
		}
		return table
	})
	return seqMethod(c.name, "", seqType, func(t *vm.Thread, s *seq, _ vm.Args) vm.Value { return s.changed(t, table(), c.reversed) })
}

func seqMethod(name, params string, returns *vm.Type, call func(t *vm.Thread, s *seq, a vm.Args) vm.Value) vm.Member {
	return vm.Member{Name: name, Params: params, Returns: returns, Call: func(t *vm.Thread, a vm.Args) vm.Value { return call(t, a.Self.(*seq), a) }}
}

func seqClass() vm.Class {
	onlyCase := func(name, wanted, other string) vm.Member {
		return seqMethod(name, "", vm.BoolType, func(_ *vm.Thread, s *seq, _ vm.Args) vm.Value {
			return vm.Bool(s.tally(asciiset.Of(other)) == 0 && s.tally(asciiset.Of(wanted)) > 0)
		})
	}
	members := slices.Concat(searchMethods(), []vm.Member{
		onlyCase("isupper", capitals, smalls), onlyCase("islower", smalls, capitals),
		stripper("strip", true, true), stripper("lstrip", true, false), stripper("rstrip", false, true),
		seqMethod("split", "sep, maxsplit=", vm.ListType, split),
		seqMethod("replace", "old, new", seqType, replace),
		seqMethod("join", "other", seqType, join),
		seqMethod("translate", translateParams, seqType, func(t *vm.Thread, s *seq, a vm.Args) vm.Value { return s.translate(t, a, 0, "-") }),
	})
	for _, c := range changes {
		members = append(members, c.method())
	}
	return vm.Class{Type: seqType, Members: members, Element: vm.StrType, New: &vm.Member{
		Name: "Seq", Params: "data", Returns: seqType, Call: func(t *vm.Thread, a vm.Args) vm.Value {
			s := asSeq(t, a.At[0])
			if s == nil {
				return a.Unsupported(t, 0)
			}
			other := *s
			return &other
		},
	}}
}

func stripper(name string, left, right bool) vm.Member {
	return seqMethod(name, "chars=", seqType, func(t *vm.Thread, s *seq, a vm.Args) vm.Value {
		unwanted := byteSpaces
		if a.Has(0) {
			unwanted = lettersOf(t, a.At[0])
		}
		start, end := int64(0), s.length
		for more := left; more && start < end; {
			piece := s.read(t, start, min(start+pieceLength, end))
			rest := strings.TrimLeft(piece, unwanted)
			start, more = start+int64(len(piece)-len(rest)), rest == ""
		}
		for more := right; more && start < end; {
			piece := s.read(t, max(end-pieceLength, start), end)
			rest := strings.TrimRight(piece, unwanted)
			end, more = end-int64(len(piece)-len(rest)), rest == ""
		}
		return s.slice(t, start, 1, end-start)
	})
}

// between calls visit with the bounds of each part that sep divides s into, making at most limit cuts if that is not negative.
func (s *seq) between(t *vm.Thread, sep string, limit int, visit func(start, end int64)) {
	if sep == "" {
		t.Abstain("an empty separator in a Seq is not supported")
	}
	start := int64(0)
	s.matches(t, sep, 0, s.length, int64(len(sep)), func(at int64) bool {
		if limit == 0 {
			return false
		}
		t.Tick()
		visit(start, at)
		start, limit = at+int64(len(sep)), limit-1
		return true
	})
	visit(start, s.length)
}

func split(t *vm.Thread, s *seq, a vm.Args) vm.Value {
	parts := new(vm.List)
	s.between(t, lettersOf(t, a.At[0]), a.Int(t, 1, -1), func(start, end int64) { parts.Append(t, s.slice(t, start, 1, end-start)) })
	return parts
}

func replace(t *vm.Thread, s *seq, a vm.Args) vm.Value {
	var out builder
	old, with := lettersOf(t, a.At[0]), lettersOf(t, a.At[1])
	s.prepared().between(t, old, -1, func(start, end int64) {
		if start > 0 {
			out.add(t, with)
		}
		for piece := range s.pieces(t, start, end) {
			out.add(t, piece)
		}
	})
	return out.seq(t)
}

func join(t *vm.Thread, s *seq, a vm.Args) vm.Value {
	parts, isList := a.At[0].(*vm.List)
	if !isList {
		t.AbstainHint("pass a list", "Seq.join of %s is not supported", a.At[0].Type())
	}
	texts := new(vm.List)
	for part := range vm.Iterate(t, parts) {
		texts.Append(t, vm.Str(lettersOf(t, part)))
	}
	return newSeq(vm.ToStr(t, vm.CallMethod(t, vm.Str(s.Str(t)), "join", texts)))
}
