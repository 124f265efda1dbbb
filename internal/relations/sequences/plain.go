package sequences

import (
	"github.com/skilleffect/skilleffect/internal/asciiset"
	"github.com/skilleffect/skilleffect/internal/formats/sequences"
	"github.com/skilleffect/skilleffect/internal/lib/pystr"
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
		return vm.Tuple{r.titleStr(t), r.seq.str(t), r.scores().str(t)}
	default:
		return vm.NewPair(r.titleStr(t), r.seq.str(t))
	}
}

// pairs is the generator for FASTA.
type pairs struct{ *generator }

// NextPair implements vm.PairIterator.
func (p pairs) NextPair(t *vm.Thread) (title, letters vm.Value) {
	if r := p.next(t); r != nil {
		return r.titleStr(t), r.seq.str(t)
	}
	return nil, nil
}

// titleStr is title as a str, which is copied only once if it is ASCII and lies in one window.
func (r *record) titleStr(t *vm.Thread) vm.Value {
	if size := int64(r.head); r.own == nil {
		if line := r.seq.origin.From(r.seq.start-size, size); int64(len(line)) >= size && pystr.IsASCII(asString(line[:size])) {
			return t.Word(pystr.Strip(asString(line[1:size]), pystr.Right))
		}
	}
	return vm.Str(r.title(t))
}

// str is Str, in one allocation.
func (s *seq) str(t *vm.Thread) vm.Value {
	if s.origin == nil {
		return vm.Str(s.Str(t))
	}
	return t.Fill(vm.StrType, int(s.length)+asciiset.Slack, func(room []byte) []byte {
		for piece := range s.span().Pieces(s.origin.store) {
			room = sequences.AppendLetters(room, piece)
		}
		return room
	})
}
