package sequences

import (
	"strings"

	"github.com/skilleffect/skilleffect/internal/asciiset"
	"github.com/skilleffect/skilleffect/internal/lib/builtins"
	"github.com/skilleffect/skilleffect/internal/lib/pystr"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// subject returns the letters of a first argument that is a Seq, a SeqRecord or a str.
func subject(t *vm.Thread, a vm.Args) *seq {
	if r, ok := a.At[0].(*record); ok {
		return r.sequence()
	}
	s := asSeq(t, a.At[0])
	if s == nil {
		a.Unsupported(t, 0)
	}
	return s
}

var (
	strongBases = asciiset.Of("CGScgs")
	weakBases   = asciiset.Of("ATWUatwu")
)

func gcFraction(t *vm.Thread, a vm.Args) vm.Value {
	s := subject(t, a)
	strong, length := s.tally(strongBases), s.length
	gc := float64(strong)
	switch a.Str(t, 1, "remove") {
	case "ignore":
	case "remove":
		length = strong + s.tally(weakBases)
	case "weighted":
		var shares vm.Tuple
		for i, share := range []float64{2. / 3, 1. / 3, 1. / 3, .5, .5, .5, .5, 2. / 3, .5, .5} {
			letter := "BDHKMNRVXY"[i : i+1]
			shares = append(shares, vm.Float(float64(s.tally(asciiset.Of(letter+strings.ToLower(letter))))*share))
		}
		gc += vm.ToFloat(t, builtins.Sum(t, shares, vm.Int(0)))
	default:
		a.Unsupported(t, 1)
	}
	if length == 0 {
		return vm.Int(0)
	}
	return vm.Float(gc / float64(length))
}

func gcSkew(t *vm.Thread, a vm.Args) vm.Value {
	s, width, skews := subject(t, a), int64(a.Int(t, 1, 100)), new(vm.List)
	if width < 1 {
		a.Unsupported(t, 1)
	}
	for start := int64(0); start < s.length; start += min(width, s.length) {
		part := s.slice(t, start, 1, min(width, s.length-start))
		g, c := part.tally(asciiset.Of("Gg")), part.tally(asciiset.Of("Cc"))
		skews.Append(t, vm.Float(float64(g-c)/float64(max(g+c, 1))))
	}
	return skews
}

// weights has the average mass of each nucleotide or amino acid, in daltons.
func weights(kind string) (letters string, masses []float64) {
	switch kind {
	case "DNA":
		return "ACGT", []float64{331.2218, 307.1971, 347.2212, 322.2085}
	case "RNA":
		return "ACGU", []float64{347.2212, 323.1965, 363.2206, 324.1813}
	case "protein":
		return "ACDEFGHIKLMNOPQRSTUVWY", []float64{
			89.0932, 121.1582, 133.1027, 147.1293, 165.1891, 75.0666, 155.1546, 131.1729, 146.1876, 131.1729, 149.2113,
			132.1179, 255.3134, 115.1305, 146.1445, 174.201, 105.0926, 119.1192, 168.0532, 117.1463, 204.2252, 181.1885,
		}
	}
	return "", nil
}

func molecularWeight(t *vm.Thread, a vm.Args) vm.Value {
	const water = 18.0153
	kind, count := a.Str(t, 1, "DNA"), 0
	letters, masses := weights(kind)
	if masses == nil {
		a.Unsupported(t, 1)
	}
	source := subject(t, a).Iter(t)
	total := builtins.Sum(t, vm.NewIterator(vm.IteratorType, func() vm.Value {
		for item := source.Next(t); item != nil; item = source.Next(t) {
			letter := strings.ToUpper(string(item.(vm.Str)))
			if i := strings.Index(letters, letter); i >= 0 {
				count++
				return vm.Float(masses[i])
			} else if !pystr.IsSpace(letter) {
				t.Raise(vm.ValueError, "'%s' is not a valid unambiguous letter for %s", vm.Repr(t, vm.Str(letter)), kind)
			}
		}
		return nil
	}), vm.Int(0))
	return vm.Float(vm.ToFloat(t, total) - float64(float64(count-1)*water))
}
