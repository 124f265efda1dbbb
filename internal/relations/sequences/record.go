package sequences

import (
	"strings"
	"unicode/utf8"

	"github.com/skilleffect/skilleffect/internal/formats/sequences"
	"github.com/skilleffect/skilleffect/internal/lib/pystr"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// record is a SeqRecord. As it comes from a file it is only a place: head bytes of
// title before its letters, and tail bytes of scores gap bytes after them.
type record struct {
	vm.Stamp
	seq       seq
	head, gap uint32
	tail      int64
	// own, once set, stands in for the place.
	own *details
}

// place makes r, which has no details, the record that was found, moved by shift.
func (r *record) place(o *origin, found *sequences.Record, shift int64) {
	s := &r.seq
	s.origin, s.view, s.start, s.size, s.length = o, nil, found.Letters.Start+shift, found.Letters.End-found.Letters.Start, found.Length
	s.bases.count(found)
	r.head, r.gap, r.tail = uint32(found.Letters.Start-found.Start), uint32(found.Quality.Start-found.Letters.End), found.Quality.End-found.Quality.Start
}

// The text attributes of a record.
const (
	idLabel = iota
	nameLabel
	descriptionLabel
)

var labelNames = [...]string{"id", "name", "description"}

type details struct {
	labels [len(labelNames)]string
	seq    *seq
	// scores are the characters of the quality lines, until letters is made from them.
	scores *seq
	zero   byte
	// letters and annotations are made on first use.
	letters, annotations *vm.Dict
}

func firstWord(title string) string {
	for i := range len(title) {
		if c := title[i]; c == ' ' && i > 0 {
			return title[:i]
		} else if c <= ' ' || c >= utf8.RuneSelf {
			break
		}
	}
	for word := range pystr.Split(title, "", 1) {
		return word
	}
	return ""
}

func titled(title string, s *seq) *details {
	id := firstWord(title)
	return &details{labels: [...]string{id, id, title}, seq: s}
}

func untitled(s *seq) *details {
	return &details{labels: [...]string{"<unknown id>", "<unknown name>", "<unknown description>"}, seq: s}
}

func (r *record) title(t *vm.Thread) string {
	if r.own != nil {
		return r.own.labels[descriptionLabel]
	}
	o := r.seq.origin
	return o.title(t, o.store, sequences.Span{Start: r.seq.start - int64(r.head), End: r.seq.start})
}

func (r *record) label(t *vm.Thread, which int) string {
	switch {
	case r.own != nil:
		return r.own.labels[which]
	case which == descriptionLabel:
		return r.title(t)
	}
	return strings.Clone(firstWord(r.title(t)))
}

// glimpseTitle is title, but may be good only until the file is next read.
func (r *record) glimpseTitle(t *vm.Thread) string {
	if size := int64(r.head); r.own == nil {
		if line := r.seq.origin.From(r.seq.start-size, size); int64(len(line)) >= size && pystr.IsASCII(asString(line[:size])) {
			return pystr.Strip(asString(line[1:size]), pystr.Right)
		}
	}
	return r.title(t)
}

// labelStr is label as a str, which is copied only once.
func (r *record) labelStr(t *vm.Thread, which int) vm.Value {
	switch {
	case r.own != nil:
		return vm.Str(r.own.labels[which])
	case which == descriptionLabel:
		return t.Word(r.glimpseTitle(t))
	}
	return t.Word(firstWord(r.glimpseTitle(t)))
}

func (r *record) sequence() *seq {
	if r.own != nil {
		return r.own.seq
	}
	return &r.seq
}

func (r *record) length() int64 { return r.sequence().length }

// scores is nil for a record that has none, or has turned them into a list.
func (r *record) scores() *seq {
	switch {
	case r.own != nil:
		return r.own.scores
	case r.gap == 0:
		return nil
	}
	return &seq{origin: r.seq.origin, start: r.seq.start + r.seq.size + int64(r.gap), size: r.tail, length: r.seq.length}
}

// details is the record's contents. The caller may change them only if it then makes them the record's own.
func (r *record) details(t *vm.Thread) *details {
	if r.own != nil {
		return r.own
	}
	d := titled(r.title(t), &r.seq)
	d.scores, d.zero = r.scores(), r.seq.origin.zero
	return d
}

func (*record) Type() *vm.Type                  { return recordType }
func (*record) Truth(*vm.Thread) bool           { return true }
func (r *record) Len(*vm.Thread) int            { return int(r.length()) }
func (r *record) Iter(t *vm.Thread) vm.Iterator { return r.sequence().Iter(t) }

func (r *record) Contains(t *vm.Thread, item vm.Value) bool { return r.sequence().Contains(t, item) }

func (*record) Compare(t *vm.Thread, _ vm.Op, _ vm.Value) vm.Value {
	return t.AbstainHint("compare their ids or their sequences", "Biopython does not compare a SeqRecord")
}

func (r *record) SetAttr(t *vm.Thread, name string, value vm.Value) bool {
	d := *r.details(t)
	switch v := value.(type) {
	case vm.Str:
		which := indexOfLabel(name)
		if which < 0 {
			return false
		}
		d.labels[which] = string(v)
	case *seq:
		if name != "seq" {
			return false
		}
		if annotated := d.scores != nil || d.letters != nil && d.letters.Len() > 0; annotated && v.length != d.seq.length {
			t.Raise(vm.ValueError, "You must empty the letter annotations first!")
		} else if !annotated {
			d.letters = nil
		}
		d.seq = v
	case *vm.Dict:
		if name != "letter_annotations" {
			return false
		}
		r.Changing(r)
		r.letterAnnotations(t).replace(t, v)
		return true
	default:
		return false
	}
	r.Changing(r)
	r.own = &d
	return true
}

func indexOfLabel(name string) int {
	for which, label := range labelNames {
		if label == name {
			return which
		}
	}
	return -1
}

func (r *record) Repr(t *vm.Thread) string {
	d := r.details(t)
	text := "SeqRecord(seq=" + d.seq.Repr(t)
	for which, name := range labelNames {
		text += ", " + name + "=" + vm.Repr(t, vm.Str(d.labels[which]))
	}
	return text + ", dbxrefs=[])"
}

func (r *record) Str(t *vm.Thread) string {
	d, lines := r.details(t), []string{}
	for which, heading := range []string{"ID: ", "Name: ", "Description: "} {
		if d.labels[which] != "" {
			lines = append(lines, heading+d.labels[which])
		}
	}
	lines = append(lines, "Number of features: 0")
	if d.annotations != nil {
		for key := range vm.Iterate(t, d.annotations) {
			lines = append(lines, "/"+vm.Format(t, key, "")+"="+vm.ToStr(t, d.annotations.Get(t, key)))
		}
	}
	if d.scores != nil {
		lines = append(lines, "Per letter annotation for: "+qualityKey)
	} else if d.letters != nil && d.letters.Len() > 0 {
		lines = append(lines, "Per letter annotation for: "+vm.ToStr(t, vm.CallMethod(t, vm.Str(", "), "join", d.letters)))
	}
	return strings.Join(append(lines, d.seq.Repr(t)), "\n")
}
