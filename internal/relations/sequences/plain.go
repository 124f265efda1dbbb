package sequences

import (
	"github.com/skilleffect/skilleffect/internal/relations/text"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// plainRecords is SimpleFastaParser or FastqGeneralIterator, which are generators of strings.
func plainRecords(t *vm.Thread, a vm.Args, f format) vm.Value {
	if _, isFile := a.At[0].(*text.File); !isFile && !f.fastq {
		a.Unsupported(t, 0)
	}
	g := &generator{format: f, args: a}
	if f.fastq {
		return g
	}
	return pairs{g}
}

// generator gives the title, the letters and any scores of each record. It opens its file when it is first asked.
type generator struct {
	format
	args   vm.Args
	parser *parser
	// spare is a record whose strings have been taken.
	spare *record
	over  bool
}

func (*generator) Type() *vm.Type { return vm.IteratorType }

func (g *generator) next(t *vm.Thread) *record {
	if g.over {
		return nil
	}
	// An exception ends a generator.
	if g.over = true; g.parser == nil {
		g.parser, g.spare = newParser(t, g.args, g.format), new(record)
	}
	r := g.parser.nextInto(t, g.spare)
	g.over = r == nil
	return r
}

func (g *generator) Next(t *vm.Thread) vm.Value {
	switch r := g.next(t); {
	case r == nil:
		return nil
	case g.fastq:
		return vm.Tuple{r.labelStr(t, descriptionLabel), r.seq.BoxedStr(t, vm.Loan{}), r.scores().BoxedStr(t, vm.Loan{})}
	default:
		return vm.NewPair(r.labelStr(t, descriptionLabel), r.seq.BoxedStr(t, vm.Loan{}))
	}
}

// pairs is the generator for FASTA.
type pairs struct{ *generator }

// NextPair implements vm.PairIterator.
func (p pairs) NextPair(t *vm.Thread) (title, letters vm.Value) { return p.LendPair(t, vm.Loan{}) }

// LendPair implements vm.PairLending.
func (p pairs) LendPair(t *vm.Thread, loan vm.Loan) (title, letters vm.Value) {
	if r := p.next(t); r != nil {
		return r.labelStr(t, descriptionLabel), r.seq.BoxedStr(t, loan)
	}
	return nil, nil
}
