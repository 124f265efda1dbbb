package sequences

import (
	"encoding/binary"
	"math"

	"github.com/skilleffect/skilleffect/internal/vm"
)

// Weight implements vm.Packable.
func (s *seq) Weight() int { return 80 + len(s.held) }

// Pack implements vm.Packable.
func (s *seq) Pack(p *vm.Packer) vm.Loader {
	switch {
	case s.origin != nil:
		(&record{seq: *s}).packPlace(p)
	case s.view == nil:
		p.Text(s.held)
	default:
		return nil
	}
	return seqLoader{s.origin}
}

type seqLoader struct{ origin *origin }

func (l seqLoader) Load(t *vm.Thread, u *vm.Unpacker) vm.Value {
	if l.origin == nil {
		return newSeq(u.Text())
	}
	return &placeLoader(l).Load(t, u).(*record).seq
}

// Weight implements vm.Packable. Scores count for half of their list, since many programs never make it.
func (r *record) Weight() int {
	weight := 112
	if d := r.own; d != nil {
		weight += 128 + len(d.labels[descriptionLabel]) + len(d.seq.held)
	}
	if r.gap > 0 || r.own != nil && (r.own.scores != nil || r.own.letters != nil) {
		weight += 8 * int(r.length())
	}
	return weight
}

// Pack implements vm.Packable.
func (r *record) Pack(p *vm.Packer) vm.Loader {
	d := r.own
	if d == nil {
		return r.packPlace(p)
	}
	for _, label := range d.labels {
		p.Text(label)
	}
	p.Int(int64(d.zero))
	p.Value(d.seq)
	packOptional(p, d.scores)
	packOptional(p, d.letters)
	packOptional(p, d.annotations)
	return detailsLoader{}
}

func packOptional[V interface {
	*seq | *vm.Dict
	vm.Value
}](p *vm.Packer, v V) {
	if v == nil {
		p.Value(vm.None)
	} else {
		p.Value(v)
	}
}

type detailsLoader struct{}

func (detailsLoader) Load(_ *vm.Thread, u *vm.Unpacker) vm.Value {
	d := &details{labels: [...]string{u.Text(), u.Text(), u.Text()}, zero: byte(u.Int())}
	d.seq, _ = u.Value().(*seq)
	d.scores, _ = u.Value().(*seq)
	d.letters, _ = u.Value().(*vm.Dict)
	d.annotations, _ = u.Value().(*vm.Dict)
	return &record{own: d}
}

// A place is packed at one of two fixed widths, which is quicker to read than numbers that vary. The narrow one has
// the start in a word with a low bit of 0, and the rest in two bytes each. FASTA has a composition where FASTQ has the place of its scores.
const (
	narrowPlace = 8 + 7*2
	widePlace   = 8 + 7*8
)

func (r *record) packPlace(p *vm.Packer) vm.Loader {
	s, le := &r.seq, binary.LittleEndian
	a, c, g, t := uint64(s.bases[0]), uint64(s.bases[1]), uint64(s.bases[2]), uint64(s.bases[3])
	if r.gap > 0 {
		a, c, g, t = 0, uint64(r.gap), uint64(r.tail), 0
	}
	if max(s.size, r.tail, int64(r.head), int64(r.gap)) < math.MaxUint16 {
		data := p.Fixed(narrowPlace)[:narrowPlace]
		le.PutUint64(data, uint64(s.start)<<1)
		le.PutUint64(data[8:], a|c<<16|g<<32|t<<48)
		le.PutUint32(data[16:], uint32(s.size|s.length<<16))
		le.PutUint16(data[20:], uint16(r.head))
	} else {
		data := p.Fixed(widePlace)
		for i, n := range [...]uint64{uint64(s.start)<<1 | 1, a, c, g, t, uint64(s.size), uint64(s.length), uint64(r.head)} {
			le.PutUint64(data[8*i:], n)
		}
	}
	return placeLoader{s.origin}
}

type placeLoader struct{ origin *origin }

func (l placeLoader) Load(_ *vm.Thread, u *vm.Unpacker) vm.Value {
	r := &record{seq: seq{origin: l.origin}}
	l.Reload(r, u)
	return r
}

// Allows implements vm.Reloader. The Seq is part of the record, and none of its methods keeps it.
func (placeLoader) Allows(attribute string, kept bool) bool {
	return attribute == "" || indexOfLabel(attribute) >= 0 || attribute == "seq" && !kept
}

// Reload implements vm.Reloader.
func (placeLoader) Reload(v vm.Value, u *vm.Unpacker) {
	r, le := v.(*record), binary.LittleEndian
	s, data := &r.seq, u.Fixed(narrowPlace)[:narrowPlace]
	var a, c, g, t uint64
	if s.start, s.view = int64(le.Uint64(data)>>1), nil; data[0]&1 == 0 {
		at := func(i int) uint64 { return uint64(le.Uint16(data[8+2*i:])) }
		a, c, g, t, s.size, s.length, r.head = at(0), at(1), at(2), at(3), int64(at(4)), int64(at(5)), uint32(at(6))
	} else {
		var wide [widePlace]byte
		copy(wide[copy(wide[:], data):], u.Fixed(widePlace-narrowPlace))
		at := func(i int) uint64 { return le.Uint64(wide[8+8*i:]) }
		a, c, g, t, s.size, s.length, r.head = at(0), at(1), at(2), at(3), int64(at(4)), int64(at(5)), uint32(at(6))
	}
	if r.gap, r.tail = 0, 0; a == 0 {
		r.gap, r.tail, c, g = uint32(c), int64(g), 0, 0
	}
	s.bases[0], s.bases[1], s.bases[2], s.bases[3] = uint32(a), uint32(c), uint32(g), uint32(t)
}
