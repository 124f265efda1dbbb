package sequences

import (
	"strings"

	"github.com/skilleffect/skilleffect/internal/lib/builtins"
	"github.com/skilleffect/skilleffect/internal/vm"
)

var (
	codeType  = &vm.Type{Module: "Bio.Data.CodonTable", Name: "NCBICodonTableDNA"}
	codesType = &vm.Type{Module: "Bio.Data.CodonTable", Name: "dict", Vague: true}
)

// shownCode is a genetic code as Bio.Data.CodonTable has it.
type shownCode struct {
	forward       *vm.Dict
	starts, stops *vm.List
}

func (*shownCode) Type() *vm.Type { return codeType }

type shownCodeKey int

func showCode(t *vm.Thread, wanted vm.Value) vm.Value {
	table := findTable(t, wanted)
	return vm.Local(t, shownCodeKey(table.id), func() *shownCode {
		const bases = "TCAG"
		code := &shownCode{new(vm.Dict), vm.NewList(), vm.NewList()}
		for i := range len(standardCode) {
			codon := string([]byte{bases[i/16], bases[i/4%4], bases[i%4]})
			if amino := table.lookup(codon); amino == stop {
				code.stops.Append(t, vm.Str(codon))
			} else {
				code.forward.Set(t, vm.Str(codon), vm.Str(rune(amino)))
			}
		}
		for codon := range strings.FieldsSeq(table.starts) {
			code.starts.Append(t, vm.Str(codon))
		}
		return code
	})
}

// codes is a dict of the genetic codes that can only be indexed, by keys of one class.
type codes struct{ key *vm.Type }

func (codes) Type() *vm.Type { return codesType }

func (c codes) GetItem(t *vm.Thread, key vm.Value) vm.Value {
	if key.Type() != c.key {
		t.Abstain("the translation table %s is not supported", vm.Repr(t, key))
	}
	return showCode(t, key)
}

func codeMembers() []vm.Member {
	return []vm.Member{
		{Name: "standard_dna_table", Returns: codeType, Get: func(t *vm.Thread, _ vm.Value) vm.Value { return showCode(t, vm.Int(1)) }},
		{Name: "unambiguous_dna_by_id", Value: codes{vm.IntType}},
		{Name: "unambiguous_dna_by_name", Value: codes{vm.StrType}},
	}
}

func codeClass() vm.Class {
	return vm.Class{Type: codeType, Members: []vm.Member{
		{Name: "forward_table", Returns: vm.DictType, Get: func(_ *vm.Thread, self vm.Value) vm.Value { return self.(*shownCode).forward }},
		{Name: "start_codons", Returns: vm.ListType, Get: func(_ *vm.Thread, self vm.Value) vm.Value { return self.(*shownCode).starts }},
		{Name: "stop_codons", Returns: vm.ListType, Get: func(_ *vm.Thread, self vm.Value) vm.Value { return self.(*shownCode).stops }},
	}}
}

// threeLetters is SeqUtils.seq3.
func threeLetters(t *vm.Thread, a vm.Args) vm.Value {
	const names = "AlaAsxCysAspGluPheGlyHisIleXleLysLeuMetAsnPylProGlnArgSerThrSecValTrpXaaTyrGlx"
	if _, isSeq := a.At[0].(*seq); !isSeq {
		a.Str(t, 0, "")
	}
	var out builtins.Text
	for _, letter := range vm.ToStr(t, a.At[0]) {
		switch {
		case letter == stop:
			out.Add(t, "Ter")
		case letter >= 'A' && letter <= 'Z':
			out.Add(t, names[3*(letter-'A'):][:3])
		default:
			out.Add(t, "Xaa")
		}
	}
	return vm.Str(out.String())
}
