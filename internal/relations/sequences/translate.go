package sequences

import (
	"slices"
	"strings"

	"github.com/skilleffect/skilleffect/internal/vm"
)

const translateParams = "table=, stop_symbol=, to_stop=, cds=, gap="

// standardCode has the amino acid of each codon, in the order TTT, TTC, TTA, TTG, TCT and so on.
const standardCode = "FFLLSSSSYY**CC*WLLLLPPPPHHQQRRRRIIIMTTTTNNKKSSRRVVVVAAAADDEEGGGG"

// geneticCode is one of NCBI's translation tables. Those in which a codon may or may not stop are left out.
type geneticCode struct {
	id    int
	names string
	// differences lists codons, each followed by its amino acid.
	differences, starts string
}

var geneticCodes = [...]geneticCode{
	{1, "Standard|SGC0", "", "TTG CTG ATG"},
	{2, "Vertebrate Mitochondrial|SGC1", "TGAW ATAM AGA* AGG*", "ATT ATC ATA ATG GTG"},
	{3, "Yeast Mitochondrial|SGC2", "TGAW CTTT CTCT CTAT CTGT ATAM", "ATA ATG GTG"},
	{4, "Mold Mitochondrial|Protozoan Mitochondrial|Coelenterate Mitochondrial|Mycoplasma|Spiroplasma|SGC3", "TGAW", "TTA TTG CTG ATT ATC ATA ATG GTG"},
	{5, "Invertebrate Mitochondrial|SGC4", "TGAW ATAM AGAS AGGS", "TTG ATT ATC ATA ATG GTG"},
	{6, "Ciliate Nuclear|Dasycladacean Nuclear|Hexamita Nuclear|SGC5", "TAAQ TAGQ", "ATG"},
	{9, "Echinoderm Mitochondrial|Flatworm Mitochondrial|SGC8", "TGAW AAAN AGAS AGGS", "ATG GTG"},
	{10, "Euplotid Nuclear|SGC9", "TGAC", "ATG"},
	{11, "Bacterial|Archaeal|Plant Plastid", "", "TTG CTG ATT ATC ATA ATG GTG"},
	{12, "Alternative Yeast Nuclear", "CTGS", "CTG ATG"},
	{13, "Ascidian Mitochondrial", "TGAW ATAM AGAG AGGG", "TTG ATA ATG GTG"},
	{14, "Alternative Flatworm Mitochondrial", "TAAY TGAW AAAN AGAS AGGS", "ATG"},
	{15, "Blepharisma Macronuclear", "TAGQ", "ATG"},
	{16, "Chlorophycean Mitochondrial", "TAGL", "ATG"},
	{21, "Trematode Mitochondrial", "TGAW ATAM AAAN AGAS AGGS", "ATG GTG"},
	{22, "Scenedesmus obliquus Mitochondrial", "TCA* TAGL", "ATG"},
	{23, "Thraustochytrium Mitochondrial", "TTA*", "ATT ATG GTG"},
	{24, "Pterobranchia Mitochondrial", "TGAW AGAS AGGK", "TTG CTG ATG GTG"},
	{25, "Candidate Division SR1|Gracilibacteria", "TGAG", "TTG ATG GTG"},
	{26, "Pachysolen tannophilus Nuclear", "CTGA", "CTG ATG"},
	{29, "Mesodinium Nuclear", "TAAY TAGY", "ATG"},
	{30, "Peritrich Nuclear", "TAAE TAGE", "ATG"},
	{32, "Balanophoraceae Plastid", "TAGW", "TTG CTG ATT ATC ATA ATG GTG"},
	{33, "Cephalodiscidae Mitochondrial", "TAAY TGAW AGAS AGGK", "TTG CTG ATG GTG"},
}

// nucleotides has each IUPAC letter at the index whose bits stand for T, C, A and G.
const nucleotides = "\x00TCYAWMHGKSBRDVN"

// codonTable is a genetic code in use.
type codonTable struct {
	*geneticCode
	// bits holds the place in nucleotides of each letter, and 0 for one that is none.
	bits [128]uint16
	// aminos is indexed by the bits of a codon, and filled as codons are met.
	aminos [1 << 12]byte
}

func findTable(t *vm.Thread, wanted vm.Value) *codonTable {
	i := slices.IndexFunc(geneticCodes[:], func(code geneticCode) bool {
		name, isName := wanted.(vm.Str)
		return wanted == vm.Int(code.id) || isName && strings.Contains(code.names, string(name)) && slices.Contains(strings.Split(code.names, "|"), string(name))
	})
	if i < 0 {
		t.Abstain("the translation table %s is not supported", vm.Repr(t, wanted))
	}
	return vm.Local(t, &geneticCodes[i], func() *codonTable {
		table := &codonTable{geneticCode: &geneticCodes[i]}
		for bits, c := range []byte(nucleotides) {
			table.bits[c], table.bits[c|0x20] = uint16(bits), uint16(bits)
		}
		table.bits['U'], table.bits['u'], table.bits['X'], table.bits['x'] = 1, 1, 15, 15
		return table
	})
}

const (
	stop    = '*'
	invalid = '!'
	// maybeStop is an ambiguous codon that stands for both stops and amino acids.
	maybeStop = '?'
)

// lookup returns the amino acid of three letters, or stop or invalid.
func (table *codonTable) lookup(codon string) byte {
	key := table.bits[codon[0]&0x7f]<<8 | table.bits[codon[1]&0x7f]<<4 | table.bits[codon[2]&0x7f]
	if table.aminos[key] == 0 {
		table.aminos[key] = table.resolve(key)
	}
	if amino := table.aminos[key]; amino != maybeStop {
		return amino
	} else if strings.ContainsAny(codon[:3], "Xx") {
		return invalid // Biopython expands an X, but does not count it as a letter
	}
	return 'X'
}

// resolve returns the narrowest letter that covers every reading of a codon.
func (table *codonTable) resolve(key uint16) byte {
	var found []byte
	for i := range len(standardCode) {
		bits := uint16(1<<(8+i/16) | 1<<(4+i/4%4) | 1<<(i%4))
		if key&bits != bits {
			continue
		}
		amino, codon := standardCode[i], string([]byte{"TCAG"[i/16], "TCAG"[i/4%4], "TCAG"[i%4]})
		for difference := range strings.FieldsSeq(table.differences) {
			if difference[:3] == codon {
				amino = difference[3]
			}
		}
		found = append(found, amino)
	}
	slices.Sort(found)
	switch all := string(slices.Compact(found)); {
	case all == "":
		return invalid
	case len(all) == 1:
		return all[0]
	case all[0] == stop:
		return maybeStop
	case all == "DN":
		return 'B'
	case all == "EQ":
		return 'Z'
	case all == "IL":
		return 'J'
	}
	return 'X'
}

// checkCoding raises unless s is a start codon, whole codons and a stop.
func (table *codonTable) checkCoding(t *vm.Thread, s *seq) {
	first, last := strings.ToUpper(s.read(t, 0, min(3, s.length))), strings.ToUpper(s.read(t, max(s.length-3, 0), s.length))
	if strings.Trim(first, "ACGT") != "" && strings.Trim(first, "ACGU") != "" {
		t.Abstain("translating with cds=True from the codon %s is not supported", first)
	}
	switch {
	case !slices.Contains(strings.Fields(table.starts), strings.ReplaceAll(first, "U", "T")):
		t.Raise(translationError, "First codon '%s' is not a start codon", first)
	case s.length%3 != 0:
		t.Raise(translationError, "Sequence length %d is not a multiple of three", s.length)
	case !table.stops(t, last):
		t.Raise(translationError, "Final codon '%s' is not a stop codon", last)
	}
}

// stops reports whether a codon is a stop.
func (table *codonTable) stops(t *vm.Thread, codon string) bool {
	if table.lookup(codon) != stop {
		return false
	}
	if upper := strings.ToUpper(codon); strings.Contains(upper, "T") && strings.Contains(upper, "U") {
		t.Abstain("a stop codon with both T and U is not supported")
	}
	return true
}

// translate takes the arguments of translateParams from position first on.
func (s *seq) translate(t *vm.Thread, a vm.Args, first int, gap string) *seq {
	table, stopSymbol := findTable(t, a.Or(first, vm.Int(1))), mustBeASCII(t, a.Str(t, first+1, "*"))
	toStop, coding := vm.Truth(t, a.Or(first+2, vm.False)), vm.Truth(t, a.Or(first+3, vm.False))
	if a.At[first+4] == vm.None {
		gap = ""
	} else if gap = mustBeASCII(t, a.Str(t, first+4, gap)); len(gap) > 1 {
		a.Unsupported(t, first+4)
	}
	var out builder
	start, end := int64(0), s.length-s.length%3
	if coding {
		table.checkCoding(t, s)
		start, end = 3, end-3
		out.add(t, "M")
	}
	aminos := make([]byte, 0, min(end, pieceLength)/3)
	for piece := range s.prepared().pieces(t, start, end) {
		for aminos = aminos[:0]; piece != ""; piece = piece[3:] {
			switch codon, amino := piece[:3], table.lookup(piece); {
			case amino != invalid && (amino != stop || !table.stops(t, codon)):
				aminos = append(aminos, amino)
			case amino == invalid && strings.ToUpper(codon) == gap+gap+gap:
				aminos = append(aminos, gap...)
			case amino == invalid:
				t.Raise(translationError, "Codon '%s' is invalid", strings.ToUpper(codon))
			case coding:
				t.Raise(translationError, "Extra in frame stop codon '%s' found.", strings.ToUpper(codon))
			case toStop:
				out.add(t, asString(aminos))
				return out.seq(t)
			default:
				aminos = append(aminos, stopSymbol...)
			}
		}
		out.add(t, asString(aminos))
	}
	return out.seq(t)
}
