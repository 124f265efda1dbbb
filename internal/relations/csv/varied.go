package csv

import (
	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/formats/csv"
	"github.com/skilleffect/skilleffect/internal/mem"
)

const (
	// largeFile is the size from which the columns of a file are unlikely to stay in memory.
	largeFile = 16 << 20
	// A glance covers at most so many records after the heading, and so many bytes.
	glanceRecords = 384
	glanceBytes   = 32 << 10
	// fewValues fit the hash table of a first attempt.
	fewValues = 4096
)

// variedFields glances at the first records of a file, and returns the fields that seem to have many distinct values.
func variedFields(a *arena.Arena, in *csv.Input, o *options, h heading) (varied []int) {
	dialect := o.dialect()
	head, err := csv.OpenHead(a, in, &dialect, 64*mem.KiB)
	if err != nil {
		return nil
	}
	defer head.Close()
	var records [][]string
	for len(records) < glanceRecords {
		inRows := head.Place().Offset >= h.start.Offset
		record, ok, err := head.Next(h.start.Offset + glanceBytes)
		if !ok || err != nil {
			break
		}
		if inRows && len(record) == len(h.header) {
			records = append(records, record)
		}
	}
	seen := make(map[string]int, len(records))
	for field := range h.header {
		// Neighbours count as one, since a file may be sorted by a key.
		for i, record := range records {
			if i == 0 || record[field] != records[i-1][field] {
				seen[record[field]]++
			}
		}
		if seemsVaried(seen) {
			varied = append(varied, field)
		}
		clear(seen)
	}
	return varied
}

// seemsVaried judges a sample by how often each value came. Chao's estimate of
// the values that it missed rests on those that came once and twice.
func seemsVaried(seen map[string]int) bool {
	var came [4]int
	for _, times := range seen {
		came[min(times, 3)]++
	}
	if came[1] == len(seen) {
		return len(seen) > 6
	}
	return len(seen)+came[1]*(came[1]-1)/(2*came[2]+2) > fewValues
}
