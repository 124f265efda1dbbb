package sequences

import (
	"github.com/skilleffect/skilleffect/internal/vm"
)

const qualityKey = "phred_quality"

// perLetter is letter_annotations: a dict whose values are as long as the sequence.
type perLetter struct {
	dict   *vm.Dict
	length int64
}

func (perLetter) Type() *vm.Type             { return perLetterType }
func (p perLetter) Plain() vm.Value          { return p.dict }
func (p perLetter) Repr(t *vm.Thread) string { return vm.Repr(t, p.dict) }

func (p perLetter) mustFit(t *vm.Thread, value vm.Value) {
	if class := value.Type(); class != vm.ListType && class != vm.TupleType && class != vm.StrType || int64(vm.Len(t, value)) != p.length {
		t.Abstain("a letter annotation must be a list, a tuple or a str as long as its sequence")
	}
}

func (p perLetter) SetItem(t *vm.Thread, key, value vm.Value) {
	p.mustFit(t, value)
	p.dict.Set(t, key, value)
}

func (p perLetter) update(t *vm.Thread, source *vm.Dict) {
	for key, value := range source.All() {
		p.SetItem(t, key, value)
	}
}

func (p perLetter) replace(t *vm.Thread, source *vm.Dict) {
	p.dict.Clear()
	p.update(t, source)
}

func perLetterClass() vm.Class {
	return vm.Class{Type: perLetterType, Members: []vm.Member{{Name: "update", Params: "new_dict", Returns: vm.NoneType, Call: func(t *vm.Thread, a vm.Args) vm.Value {
		source, ok := a.At[0].(*vm.Dict)
		if !ok {
			a.Unsupported(t, 0)
		}
		a.Self.(perLetter).update(t, source)
		return vm.None
	}}}}
}

func (r *record) letterAnnotations(t *vm.Thread) perLetter {
	d := r.details(t)
	if r.own = d; d.letters == nil {
		d.letters = new(vm.Dict)
		if d.scores != nil {
			t.Reserve(vm.ValueSize.Times(d.scores.length))
			scores := make([]vm.Value, d.scores.length)
			for i, c := range asBytes(d.scores.Str(t)) {
				scores[i] = vm.Int(c - d.zero)
			}
			d.letters.Set(t, vm.Str(qualityKey), vm.NewList(scores...))
		}
		d.scores = nil
		r.Adopt(d.letters)
	}
	return perLetter{d.letters, d.seq.length}
}

func (r *record) annotations(t *vm.Thread) vm.Value {
	if r.own = r.details(t); r.own.annotations == nil {
		r.own.annotations = r.Adopt(new(vm.Dict)).(*vm.Dict)
	}
	return r.own.annotations
}

// derived returns a record of other letters. Part says which of r's letter annotations
// go with them, and is nil for the same objects.
func (r *record) derived(t *vm.Thread, s *seq, part *vm.Slice) *record {
	d := *r.details(t)
	if d.annotations != nil && d.annotations.Len() > 0 {
		t.Abstain("deriving a record from one with annotations is not supported")
	}
	if d.seq, d.annotations = s, nil; d.scores != nil && part != nil {
		d.scores = d.scores.GetItem(t, part).(*seq)
	} else if d.scores != nil || d.letters != nil {
		d.scores, d.letters = nil, new(vm.Dict)
		for key, value := range r.letterAnnotations(t).dict.All() {
			if part != nil {
				value = vm.GetItem(t, value, part)
			}
			perLetter{d.letters, s.length}.SetItem(t, key, value)
		}
	}
	return &record{own: &d}
}

func (r *record) GetItem(t *vm.Thread, key vm.Value) vm.Value {
	item := r.sequence().GetItem(t, key)
	if s, ok := item.(*seq); ok {
		return r.derived(t, s, key.(*vm.Slice))
	}
	return item
}

// relabel gives d the labels that the id=, name= and description= from position first on ask for.
func (r *record) relabel(t *vm.Thread, d *details, a vm.Args, first int) {
	d.labels = untitled(nil).labels
	for which := range d.labels {
		if text, ok := vm.AsStr(a.Or(first+which, vm.False)); ok {
			d.labels[which] = text
		} else if a.Bool(t, first+which, false) {
			d.labels[which] = r.label(t, which)
		}
	}
}

func reverseComplement(t *vm.Thread, r *record, a vm.Args) vm.Value {
	other := r.derived(t, vm.CallMethod(t, r.sequence(), "reverse_complement").(*seq), &vm.Slice{Start: vm.None, Stop: vm.None, Step: vm.Int(-1)})
	r.relabel(t, other.own, a, 0)
	return other
}

func translateRecord(t *vm.Thread, r *record, a vm.Args) vm.Value {
	if r.own != nil && r.own.annotations != nil && r.own.annotations.Len() > 0 {
		t.Abstain("translating a record with annotations is not supported")
	}
	d := &details{seq: r.sequence().translate(t, a, 0, ""), annotations: new(vm.Dict)}
	d.annotations.Set(t, vm.Str("molecule_type"), vm.Str("protein"))
	r.relabel(t, d, a, 5)
	return &record{own: d}
}

func newRecord(t *vm.Thread, a vm.Args) vm.Value {
	s, ok := a.At[0].(*seq)
	if !ok {
		a.Unsupported(t, 0)
	}
	r := &record{own: untitled(s)}
	for which, fallback := range r.own.labels {
		r.own.labels[which] = a.Str(t, 1+which, fallback)
	}
	if r.own.annotations, ok = a.Or(4, vm.None).(*vm.Dict); !ok && a.Has(4) {
		a.Unsupported(t, 4)
	}
	if a.Has(5) && !r.SetAttr(t, "letter_annotations", a.At[5]) {
		a.Unsupported(t, 5)
	}
	return r
}

func recordClass() vm.Class {
	method := func(name, params string, returns *vm.Type, call func(t *vm.Thread, r *record, a vm.Args) vm.Value) vm.Member {
		return vm.Member{Name: name, Params: params, Returns: returns, Call: func(t *vm.Thread, a vm.Args) vm.Value { return call(t, a.Self.(*record), a) }}
	}
	const labelParams = "id=, name=, description="
	members := []vm.Member{
		{Name: "seq", Returns: seqType, Get: func(_ *vm.Thread, self vm.Value) vm.Value { return self.(*record).sequence() }},
		{Name: "letter_annotations", Returns: perLetterType, Get: func(t *vm.Thread, self vm.Value) vm.Value { return self.(*record).letterAnnotations(t) }},
		{Name: "annotations", Returns: vm.DictType, Get: func(t *vm.Thread, self vm.Value) vm.Value { return self.(*record).annotations(t) }},
		method("count", "sub, start=, end=", vm.IntType, func(t *vm.Thread, r *record, a vm.Args) vm.Value { return r.sequence().count(t, a, false) }),
		method("format", "format", vm.StrType, func(t *vm.Thread, r *record, a vm.Args) vm.Value { return vm.Str(r.Format(t, a.Str(t, 0, ""))) }),
		method("reverse_complement", labelParams, recordType, reverseComplement),
		method("translate", translateParams+", "+labelParams, recordType, translateRecord),
	}
	for which, name := range labelNames {
		members = append(members, vm.Member{Name: name, Returns: vm.StrType, Get: func(t *vm.Thread, self vm.Value) vm.Value {
			return self.(*record).labelStr(t, which)
		}})
	}
	for _, name := range []string{"upper", "lower"} {
		members = append(members, method(name, "", recordType, func(t *vm.Thread, r *record, _ vm.Args) vm.Value {
			return r.derived(t, vm.CallMethod(t, r.sequence(), name).(*seq), nil)
		}))
	}
	return vm.Class{Type: recordType, Members: members, Element: vm.StrType, New: &vm.Member{
		Name: "SeqRecord", Params: "seq, " + labelParams + ", *, annotations=, letter_annotations=", Returns: recordType, Call: newRecord,
	}}
}
