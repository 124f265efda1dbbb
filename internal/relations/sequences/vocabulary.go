package sequences

import (
	"github.com/skilleffect/skilleffect/internal/vm"
)

const (
	seqIO     = "Bio.SeqIO"
	fastaIO   = seqIO + ".FastaIO"
	qualityIO = seqIO + ".QualityIO"
)

var (
	seqType       = &vm.Type{Module: "Bio.Seq", Name: "Seq"}
	recordType    = &vm.Type{Module: "Bio.SeqRecord", Name: "SeqRecord"}
	perLetterType = &vm.Type{Module: "Bio.SeqRecord", Name: "_RestrictedDict", Base: vm.DictType}
	iteratorType  = &vm.Type{Module: seqIO + ".Interfaces", Name: "SequenceIterator", Vague: true}
	searchedType  = &vm.Type{Name: "str", Vague: true}
	indexType     = &vm.Type{Module: "Bio.File", Name: "_IndexedSeqFileDict"}
	indexViewType = &vm.Type{Module: "collections.abc", Name: "MappingView", Vague: true}

	streamModeError  = &vm.Type{Module: "Bio", Name: "StreamModeError", Base: vm.ValueError}
	invalidCharError = &vm.Type{Module: qualityIO, Name: "InvalidCharError", Base: vm.ValueError}
	translationError = &vm.Type{Module: "Bio.Data.CodonTable", Name: "TranslationError", Base: vm.ExceptionType}
	biopythonWarning = &vm.Type{Module: "Bio", Name: "BiopythonWarning", Base: vm.Warning}
)

// Vocabulary implements relations.Relation.
func (Relation) Vocabulary() vm.Vocabulary {
	class := func(c *vm.Type) vm.Member { return vm.Member{Name: c.Name, Value: c} }
	generator := func(name, params string, f format) []vm.Member {
		return []vm.Member{{Name: name, Params: params, Effect: vm.Reads, Call: func(t *vm.Thread, a vm.Args) vm.Value { return plainRecords(t, a, f) }}}
	}
	return vm.Vocabulary{
		Modules: []vm.Module{
			{Name: "Bio", Members: []vm.Member{class(streamModeError), class(biopythonWarning)}},
			{Name: "Bio.Data.CodonTable", Members: append(codeMembers(), class(translationError))},
			{Name: "Bio.Seq", Members: append(seqFunctions(), class(seqType))},
			{Name: "Bio.SeqRecord", Members: []vm.Member{class(recordType)}},
			{Name: "Bio.SeqUtils", Members: []vm.Member{
				{Name: "gc_fraction", Params: "seq, ambiguous=", Call: gcFraction},
				{Name: "seq3", Params: "seq", Returns: vm.StrType, Call: threeLetters},
				{Name: "GC_skew", Params: "seq, window=", Returns: vm.ListType, Call: gcSkew},
				{Name: "molecular_weight", Params: "seq, seq_type=", Returns: vm.FloatType, Call: molecularWeight},
			}},
			{Name: seqIO, Members: []vm.Member{
				{Name: "parse", Params: "handle, format", Returns: iteratorType, Effect: vm.Reads, Call: func(t *vm.Thread, a vm.Args) vm.Value { return parse(t, a) }},
				{Name: "read", Params: "handle, format", Returns: recordType, Effect: vm.Reads, Call: readOne},
				{Name: "index", Params: "filename, format", Returns: indexType, Effect: vm.Reads, Call: newIndex},
				{Name: "write", Params: "sequences, handle, format", Returns: vm.IntType, Effect: vm.Writes, Target: "handle", Call: write},
				{Name: "convert", Params: "in_file, in_format, out_file, out_format", Returns: vm.IntType, Effect: vm.Reads, Output: "out_file", Call: convert},
				{Name: "to_dict", Params: "sequences, key_function=", Returns: vm.DictType, Call: toDict},
			}},
			{Name: fastaIO, Members: generator("SimpleFastaParser", "handle", format{loose: true})},
			{Name: qualityIO, Members: generator("FastqGeneralIterator", "source", format{fastq: true})},
		},
		Classes: []vm.Class{seqClass(), recordClass(), perLetterClass(), indexClass(), codeClass(), {Type: iteratorType, Element: recordType}},
	}
}

func parse(t *vm.Thread, a vm.Args) *parser {
	f, err := parseFormat(a.At[1])
	t.Check(err)
	return newParser(t, a, f)
}

func readOne(t *vm.Thread, a vm.Args) vm.Value {
	p := parse(t, a)
	r := p.next(t)
	if r == nil {
		t.Raise(vm.ValueError, "No records found in handle")
	} else if p.next(t) != nil {
		t.Raise(vm.ValueError, "More than one record found in handle")
	}
	return r
}

// seqFunctions are the methods that Bio.Seq also has as functions, which give a str for a str.
func seqFunctions() []vm.Member {
	function := func(name, params string, apply func(t *vm.Thread, s *seq, a vm.Args) vm.Value) vm.Member {
		return vm.Member{Name: name, Params: params, Call: func(t *vm.Thread, a vm.Args) vm.Value {
			if s, ok := a.At[0].(*seq); ok {
				return apply(t, s, a)
			}
			return vm.Str(vm.ToStr(t, apply(t, newSeq(lettersOf(t, a.At[0])), a)))
		}}
	}
	members := []vm.Member{function("translate", "sequence, "+translateParams, func(t *vm.Thread, s *seq, a vm.Args) vm.Value {
		if a.At[0] != vm.Value(s) {
			return s.translate(t, a, 1, "")
		}
		a.At = append(a.At[:5:5], nil) // for a Seq, gap= is not passed on
		return s.translate(t, a, 1, "-")
	})}
	for _, name := range []string{"complement", "reverse_complement", "transcribe", "back_transcribe"} {
		members = append(members, function(name, "sequence, /", func(t *vm.Thread, s *seq, _ vm.Args) vm.Value { return vm.CallMethod(t, s, name) }))
	}
	return members
}
