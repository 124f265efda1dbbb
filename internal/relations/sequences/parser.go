package sequences

import (
	"errors"
	"strings"

	"github.com/skilleffect/skilleffect/internal/formats/sequences"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/lib/pystr"
	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/relations/text"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// format is one of Biopython's ways to read a file.
type format struct {
	fastq bool
	// zero is the character for a quality of 0, if scores are to be decoded.
	zero byte
	// loose skips text before the first title and trims lines, and comments also drops those that start with ";".
	loose, comments bool
}

func parseFormat(name vm.Value) (format, error) {
	switch name, _ := vm.AsStr(name); name {
	case "fasta":
		return format{}, nil
	case "fasta-pearson":
		return format{loose: true, comments: true}, nil
	case "fastq", "fastq-sanger":
		return format{fastq: true, zero: '!'}, nil
	case "fastq-illumina":
		return format{fastq: true, zero: '@'}, nil
	default:
		return format{}, job.Declinef(job.Abstained, job.CodeUnsupported, "reading the sequence format %q is not supported", name).
			WithHint("the formats are fasta, fasta-pearson, fastq, fastq-sanger and fastq-illumina")
	}
}

// parser is one pass over a file, and the iterator that SeqIO.parse returns.
type parser struct {
	format
	loan    *text.Loan
	file    *store
	text    sequences.Text
	gzip    *inflated
	scanner *sequences.Scanner
	// ahead, if set, moves the scanner. It starts once, when alone records have shown that it is worth it.
	ahead *sequences.Ahead
	alone int64
	// origin is that of the records that are places: in the file, or in scratch if the file is compressed.
	origin *origin
	// covered sums the records and what came before them.
	covered int64
	// more says that a record follows, and stopped that an error or a with statement ended the pass.
	more, stopped, looksOn bool
}

func newParser(t *vm.Thread, a vm.Args, f format) *parser {
	loan := text.Borrow(t, a)
	if loan.Binary && f.loose && !f.comments {
		t.AbstainHint(`open it with "rt"`, "parsing a file that was opened in binary mode is not supported")
	} else if loan.Binary && f.fastq && f.zero == 0 {
		t.Raise(streamModeError, "Fastq files must be opened in text mode")
	} else if loan.Binary {
		t.Raise(streamModeError, "%s files must be opened in text mode.", map[bool]string{false: "Fasta", true: "Fastq"}[f.fastq])
	}
	options, _, err := Relation{}.Recognise(loan.Call)
	t.Check(err)
	p := &parser{format: f, loan: loan, file: sharedOf(t).file(t.FindScan(loan.Call.Name, loan.Call.Path, options))}
	p.origin = &origin{codec: loan.Codec, zero: f.zero}
	p.alone = batchLength(t.Program().Config)
	if valid := (validator{name: loan.Name, codec: loan.Codec}); text.IsGzip(loan.Call) {
		p.gzip = &inflated{store: p.file, validator: valid}
		p.text = p.gzip
	} else {
		p.text, p.origin.store = &plain{store: p.file, validator: valid}, p.file
	}
	if !f.fastq {
		p.start(t)
	}
	return p
}

func (p *parser) start(t *vm.Thread) {
	p.stopped = true
	p.file.passes++
	if p.gzip == nil {
		// An error in the first chunk is raised here and now, as it is for a gzip file opened as text.
		first, decoder := sequences.Span{End: min(chunk, p.file.size)}, p.loan.Codec
		decoder.Decode(t, asString(first.Append(nil, p.file)), false)
	}
	const mark = "\ufeff"
	if decoder := p.loan.Codec; strings.HasPrefix(asString(p.text.From(0, 1)), mark) {
		if decoded, _ := decoder.Decode(t, mark, false); decoded == "" {
			p.covered = int64(len(mark))
		}
	}
	p.scanner = sequences.NewScanner(p.text, p.covered)
	if p.scanner.Loose = p.loose; p.fastq {
		p.more = !p.scanner.AtEnd()
	} else {
		var err error
		p.more, err = p.scanner.StartFASTA()
		p.check(t, err)
		p.covered = p.scanner.Offset()
	}
	p.advanced(t)
}

func (p *parser) check(t *vm.Thread, err error) {
	if err == nil {
		return
	}
	if fault, ok := errors.AsType[sequences.Malformed](err); ok {
		t.Raise(vm.ValueError, "%s", fault)
	} else if errors.Is(err, sequences.ErrLeadingText) {
		t.RaiseInexact(vm.ValueError, "%v, which only the format 'fasta-pearson' skips", err)
	}
	t.Abstain("%s cannot be parsed: %v", p.loan.Name, err)
}

// advanced follows each step that succeeds.
func (p *parser) advanced(t *vm.Thread) {
	if p.stopped = false; !p.more {
		p.file.finished++
		p.file.finishedBytes += p.covered
	} else if !p.looksOn && !p.scanner.SeesNextLine() {
		// Biopython has decoded the next title already, however long it is.
		p.looksOn = true
		t.Defer(func() {
			if p.more && !p.stopped {
				p.scanner.SkipLine()
			}
		})
	}
}

func (*parser) Type() *vm.Type { return iteratorType }

func (p *parser) Enter(*vm.Thread) vm.Value { return p }

func (p *parser) Exit(*vm.Thread, *vm.Exception) bool {
	p.stopped = true
	return false
}

func (p *parser) Next(t *vm.Thread) vm.Value {
	if r := p.next(t); r != nil {
		return r
	}
	return nil
}

func (p *parser) next(t *vm.Thread) *record { return p.nextInto(t, nil) }

// nextInto is next, which fills spare if that is not nil.
func (p *parser) nextInto(t *vm.Thread, spare *record) *record {
	if p.stopped {
		t.Abstain("reading records after an error, or after the parser's with statement, is not supported")
	}
	if p.more || p.zero != 0 {
		p.loan.Check(t)
	}
	if p.scanner == nil {
		p.start(t)
	}
	if !p.more {
		p.text, p.gzip, *p.scanner = nil, nil, sequences.Scanner{BareReturn: p.scanner.BareReturn}
		return nil
	}
	if p.alone--; p.alone == 0 && p.file.size > 4*p.covered {
		p.runAhead(t)
	}
	if found := p.foundAhead(t); found != nil {
		return p.record(t, found, spare)
	}
	var found sequences.Record
	var scores sequences.Scores
	var err error
	if p.stopped = true; p.fastq {
		scores, p.more, err = p.scanner.NextFASTQ(&found)
	} else {
		p.more, err = p.scanner.NextFASTA(&found)
	}
	p.check(t, err)
	p.count(&found)
	// The scanner's bytes are good only until the text is next read.
	p.advanced(t)
	r := p.record(t, &found, spare)
	if p.fastq && (scores.Count != found.Length || scores.Low && p.zero == '@' || p.untitled(t, r)) {
		p.refuse(t, r, scores)
	}
	return r
}

// count adds a record to the witness.
func (p *parser) count(found *sequences.Record) {
	size := found.Quality.End - found.Start
	p.covered += size
	p.file.records++
	p.file.recordBytes += size
	p.file.letters += found.Length
}

// untitled reports whether a FASTQ record lacks the id that Biopython needs.
func (p *parser) untitled(t *vm.Thread, r *record) bool {
	if p.zero == 0 {
		return false
	}
	if r.own == nil {
		if c := p.origin.From(r.seq.start-int64(r.head)+1, 1)[0]; c > ' ' && c < 0x80 {
			return false
		}
	}
	return r.title(t) == ""
}

func (p *parser) refuse(t *vm.Thread, r *record, scores sequences.Scores) {
	switch p.stopped = true; {
	case p.untitled(t, r):
		t.Raise(vm.IndexError, "list index out of range")
	case scores.Count != r.length():
		t.Raise(vm.ValueError, "Lengths of sequence and quality values differs for %s (%d and %d).", r.title(t), r.length(), scores.Count)
	}
	t.RaiseInexact(invalidCharError, "a quality score of %s is not in the range of this format", r.title(t))
}

// record makes the object for what the scanner found.
func (p *parser) record(t *vm.Thread, found *sequences.Record, r *record) *record {
	var shift int64
	held := p.gzip != nil && !p.gzip.release(found.Quality.End)
	if p.gzip != nil && !held {
		p.origin.store, shift = p.file.scratch, p.gzip.shift
	}
	if r == nil {
		r = new(record)
	} else if r.own != nil {
		*r = record{}
	}
	if !held && !found.Untidy {
		r.place(p.origin, found, shift)
		return r
	}
	if found.Untidy {
		r.seq = *p.tidy(t, found.Letters)
	} else {
		r.seq = heldSeq(asString(lettersIn(t, p.text, found.Letters, found.Length)))
	}
	r.own = titled(p.origin.title(t, p.text, sequences.Span{Start: found.Start, End: found.Letters.Start}), &r.seq)
	if p.fastq {
		scores := heldSeq(asString(lettersIn(t, p.text, found.Quality, found.Length)))
		r.own.scores, r.own.zero = &scores, p.zero
	}
	return r
}

// tidy reads the letters of a loose format line by line, as Biopython does.
func (p *parser) tidy(t *vm.Thread, span sequences.Span) *seq {
	var out builder
	var line []byte
	flush := func() {
		if text := asString(line); !p.comments || !strings.HasPrefix(text, ";") {
			out.add(t, strings.ReplaceAll(pystr.Strip(text, pystr.Right), " ", ""))
		}
		line = line[:0]
	}
	for piece := range span.Pieces(p.text) {
		t.Reserve(mem.Bytes(len(line) + len(piece)))
		for _, c := range piece {
			if line = append(line, c); c == '\n' || c == '\r' {
				flush()
			}
		}
	}
	flush()
	return out.seq(t)
}
