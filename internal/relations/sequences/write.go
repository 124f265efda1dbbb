package sequences

import (
	"strings"

	"github.com/skilleffect/skilleffect/internal/asciiset"
	"github.com/skilleffect/skilleffect/internal/lib/builtins"
	"github.com/skilleffect/skilleffect/internal/relations/text"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// lineWidth is where FASTA output wraps.
const lineWidth = 60

// writerFor returns the function that writes one record in a format.
func writerFor(t *vm.Thread, format string, write func(string)) func(*record) {
	switch format {
	case "fasta", "fasta-2line":
		return func(r *record) { writeFASTA(t, r.details(t), format == "fasta", write) }
	case "fastq", "fastq-sanger":
		return func(r *record) { writeFASTQ(t, r.details(t), write) }
	}
	t.AbstainHint("the formats are fasta, fasta-2line and fastq", "writing the sequence format %q is not supported", format)
	return nil
}

func (d *details) titleLine() string {
	clean := func(label string) string { return strings.ReplaceAll(strings.ReplaceAll(label, "\n", " "), "\r", " ") }
	id, description := clean(d.labels[idLabel]), clean(d.labels[descriptionLabel])
	switch {
	case description == "":
		return id + "\n"
	case firstWord(description) == id:
		return description + "\n"
	}
	return id + " " + description + "\n"
}

func (d *details) mustBeWritable(t *vm.Thread) {
	blank := d.labels[descriptionLabel] != "" && firstWord(d.labels[descriptionLabel]) == ""
	if blank || d.seq.origin == nil && d.seq.tally(asciiset.Of("\r\n")) > 0 {
		t.Abstain("writing a record with a blank description, or a line break in its sequence, is not supported")
	}
}

func writeFASTA(t *vm.Thread, d *details, wrapped bool, write func(string)) {
	d.mustBeWritable(t)
	write(">" + d.titleLine())
	for piece := range d.seq.pieces(t, 0, d.seq.length) {
		if !wrapped {
			write(piece)
			continue
		}
		lines := make([]byte, 0, len(piece)+len(piece)/lineWidth+1)
		for at := 0; at < len(piece); at += lineWidth {
			lines = append(append(lines, piece[at:min(at+lineWidth, len(piece))]...), '\n')
		}
		write(asString(lines))
	}
	if !wrapped {
		write("\n")
	}
}

func writeFASTQ(t *vm.Thread, d *details, write func(string)) {
	d.mustBeWritable(t)
	var scores []byte
	switch {
	case d.scores != nil:
		scores = []byte(d.scores.Str(t))
		for i := range scores {
			scores[i] -= d.zero - '!'
		}
	case d.letters == nil || d.letters.Len() == 0:
		t.Raise(vm.ValueError, "No suitable quality scores found in letter_annotations of SeqRecord (id=%s).", d.labels[idLabel])
	default:
		scores = encodeScores(t, d.letters.Get(t, vm.Str(qualityKey)), d.seq.length)
	}
	write("@" + d.titleLine() + d.seq.Str(t) + "\n+\n" + asString(scores) + "\n")
}

func encodeScores(t *vm.Thread, list vm.Value, length int64) (scores []byte) {
	const unsupported = "FASTQ can be written only from a phred_quality with one integer from 0 to 93 for each letter"
	if list == nil || int64(vm.Len(t, list)) != length {
		t.Abstain(unsupported)
	}
	for item := range vm.Iterate(t, list) {
		score, ok := item.(vm.Int)
		if !ok || score < 0 || score > '~'-'!' {
			t.Abstain(unsupported)
		}
		scores = append(scores, byte(score)+'!')
	}
	return scores
}

// Format implements vm.Formatter.
func (r *record) Format(t *vm.Thread, spec string) string {
	if spec == "" {
		return r.Str(t)
	}
	var out builtins.Text
	writerFor(t, spec, func(text string) { out.Add(t, text) })(r)
	return out.String()
}

// write is SeqIO.write.
func write(t *vm.Thread, a vm.Args) vm.Value {
	var emit func(string)
	writeOne, records, handle := writerFor(t, a.Str(t, 2, ""), func(text string) { emit(text) }), a.At[0], a.At[1]
	name, isPath := vm.AsPath(handle)
	if isPath {
		handle = text.Create(t, name)
	} else if handle.Type() != builtins.TextFileType {
		a.Unsupported(t, 1)
	}
	emit = builtins.Writer(t, handle)
	if _, single := records.(*record); single {
		records = vm.Tuple{records}
	}
	var count vm.Int
	raised := t.Try(func() {
		emit("")
		for item := range vm.Iterate(t, records) {
			r, ok := item.(*record)
			if !ok {
				t.Abstain("SeqIO.write of %s is not supported", item.Type())
			}
			writeOne(r)
			count++
		}
	})
	if isPath {
		vm.CallMethod(t, handle, "close")
	}
	if raised != nil {
		t.Throw(raised)
	}
	return count
}

// convert is SeqIO.convert. Biopython has shortcuts for some pairs of formats, which check less, so no exception is passed on.
func convert(t *vm.Thread, a vm.Args) (count vm.Value) {
	if from := a.Str(t, 1, ""); from != "fasta" && from != "fastq" {
		a.Unsupported(t, 1)
	}
	raised := t.Try(func() { count = vm.Call(t, t.Library().Module(seqIO).Member("write"), parse(t, a), a.At[2], a.At[3]) })
	if raised != nil {
		t.AbstainHint("use SeqIO.parse and SeqIO.write", "SeqIO.convert() is not supported where those raise %s", raised.Class.Name)
	}
	return count
}
