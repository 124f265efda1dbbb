package engine

import (
	"encoding/binary"
	"math/bits"

	"github.com/skilleffect/skilleffect/internal/column"
)

const (
	// A slot holds a hash and one more than its row, or zeros.
	slotBytes = 16
	// pieceSlots are written at a time, and probeSlots read.
	pieceSlots = 4096
	probeSlots = 16
)

// Directory finds a row by its hash, nearly always with one small read of scratch.
// It is a table with linear probing, whose hashes ascend so that it is written in one pass.
type Directory struct {
	session *Session
	// homes is how many slots a hash can start at. Pieces has the offsets of these and of any overflow.
	homes  uint64
	pieces []int64
	probed [probeSlots * slotBytes]byte
	// Repeat is the first row whose hash an earlier row has, or 0, and Original is that row.
	Repeat, Original int64
}

// NewDirectory takes the hashes of the rows, which must be well spread, from a builder of Int64.
func (s *Session) NewDirectory(hashes *Builder) (*Directory, error) {
	count := hashes.Len()
	rows := s.Range(count)
	keys, err := rows.Attach(hashes)
	if err != nil {
		return nil, err
	}
	d := &Directory{session: s, homes: uint64(count + count/3 + 1)}
	piece := make([]byte, pieceSlots*slotBytes)
	// reach writes the pieces before that of a slot.
	reach := func(slot uint64) error {
		for uint64(len(d.pieces)) < slot/pieceSlots {
			offset, err := s.spill(piece)
			if err != nil {
				return err
			}
			d.pieces = append(d.pieces, offset)
			clear(piece)
		}
		return nil
	}
	var free uint64
	var lastHash, lastRow int64
	err = rows.Sort(SortKey{Expr: keys}).Scan([]*Expr{keys, rows.Position()}, func(b *column.Batch) error {
		for i, hash := range b.Columns[0].Ints[:b.Len] {
			row := b.Columns[1].Ints[i]
			if free > 0 && hash == lastHash {
				if d.Repeat == 0 || row < d.Repeat {
					d.Repeat, d.Original = row, lastRow
				}
				continue
			}
			slot := max(d.home(hash), free)
			if err := reach(slot); err != nil {
				return err
			}
			entry := piece[slot%pieceSlots*slotBytes:]
			binary.LittleEndian.PutUint64(entry, uint64(hash))
			binary.LittleEndian.PutUint64(entry[8:], uint64(row+1))
			free, lastHash, lastRow = slot+1, hash, row
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return d, reach(free + pieceSlots - 1)
}

func (d *Directory) home(hash int64) uint64 {
	slot, _ := bits.Mul64(uint64(hash)^1<<63, d.homes)
	return slot
}

// Find returns the first row that has a hash, or -1.
func (d *Directory) Find(hash int64) (int64, error) {
	for slot := d.home(hash); slot/pieceSlots < uint64(len(d.pieces)); {
		n := min(probeSlots, pieceSlots-slot%pieceSlots)
		entries := d.probed[:n*slotBytes]
		if err := d.session.unspill(entries, d.pieces[slot/pieceSlots]+int64(slot%pieceSlots*slotBytes)); err != nil {
			return -1, err
		}
		for slot += n; len(entries) > 0; entries = entries[slotBytes:] {
			switch found, row := int64(binary.LittleEndian.Uint64(entries)), int64(binary.LittleEndian.Uint64(entries[8:]))-1; {
			case row < 0 || found > hash:
				return -1, nil
			case found == hash:
				return row, nil
			}
		}
	}
	return -1, nil
}
