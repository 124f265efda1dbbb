package sequences

import (
	"math"
	"unsafe"

	"github.com/skilleffect/skilleffect/internal/arena"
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

// A place is packed as ten numbers of one width, which is quicker to read than numbers that vary.
// FASTA has a composition where FASTQ has the place of its scores.
type packedPlace[T uint16 | int64] struct {
	start              [3]T
	size, length, head T
	rest               [4]T
}

func (r *record) packPlace(p *vm.Packer) vm.Loader {
	if max(r.seq.size, r.tail, int64(r.head)) < math.MaxUint16 && r.seq.start < 1<<48 {
		packPlace[uint16](p, r)
	} else {
		packPlace[int64](p, r)
	}
	return placeLoader{r.seq.origin}
}

func packPlace[T uint16 | int64](p *vm.Packer, r *record) {
	s := &r.seq
	place := [1]packedPlace[T]{{
		start: [3]T{T(s.start & 0xffff), T(s.start >> 16 & 0xffff), T(s.start >> 32)}, size: T(s.size), length: T(s.length), head: T(r.head),
		rest: [4]T{T(s.bases[0]), T(s.bases[1]), T(s.bases[2]), T(s.bases[3])},
	}}
	if r.gap > 0 {
		place[0].rest = [4]T{0, T(r.gap), T(r.tail)}
	}
	p.Text(asString(arena.Raw(place[:])))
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
	if data := u.Bytes(); len(data) == int(unsafe.Sizeof(packedPlace[uint16]{})) {
		loadPlace[uint16](v.(*record), data)
	} else {
		loadPlace[int64](v.(*record), data)
	}
}

func loadPlace[T uint16 | int64](r *record, data []byte) {
	var aligned [1]packedPlace[T]
	copy(arena.Raw(aligned[:]), data)
	place, s := &aligned[0], &r.seq
	s.start, s.view = int64(place.start[0])|int64(place.start[1])<<16|int64(place.start[2])<<32, nil
	s.size, s.length, r.head = int64(place.size), int64(place.length), uint32(place.head)
	if rest := &place.rest; rest[0] == 0 {
		r.gap, r.tail, s.bases = uint32(rest[1]), int64(rest[2]), composition{}
	} else {
		s.bases[0], s.bases[1], s.bases[2], s.bases[3] = uint32(rest[0]), uint32(rest[1]), uint32(rest[2]), uint32(rest[3])
	}
}
