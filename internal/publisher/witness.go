package publisher

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/skilleffect/skilleffect/internal/ir"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/relations"
)

func verifyWitness(known []relations.Relation, program *ir.Program, result job.Result) error {
	witness := result.Witness
	for i, w := range witness.Scans {
		if w.Scan < 0 || w.Scan >= len(program.Scans) || i > 0 && w.Scan <= witness.Scans[i-1].Scan {
			return fmt.Errorf("the witness has scan %d, which is unplanned, repeated or out of order", w.Scan)
		}
		scan := program.Scans[w.Scan]
		if err := verifyScan(known, scan, w, result.Outcome == job.Raised); err != nil {
			return fmt.Errorf("the %s scan of %s: %w", scan.Relation, scan.Path, err)
		}
	}
	for _, w := range witness.Filters {
		if w.Kept < 0 || w.Dropped < 0 || w.Read < 0 || w.Read-w.Kept != w.Dropped {
			return fmt.Errorf("a filter read %d rows, kept %d and dropped %d", w.Read, w.Kept, w.Dropped)
		}
	}
	for _, w := range witness.Groups {
		if w.Rows != w.SizeSum || w.Groups < 0 || w.Groups > w.Rows || w.Groups == 0 && w.Rows > 0 {
			return fmt.Errorf("%d rows made %d groups whose sizes sum to %d", w.Rows, w.Groups, w.SizeSum)
		}
	}
	for _, w := range witness.TopKs {
		if w.Length < 0 || w.Length != min(w.K, w.Rows) || int64(len(w.Keys)) > w.Length {
			return fmt.Errorf("the top %d of %d rows has length %d and %d keys", w.K, w.Rows, w.Length, len(w.Keys))
		}
		if !slices.IsSortedFunc(w.Keys, bytes.Compare) {
			return fmt.Errorf("the top %d of %d rows is out of order", w.K, w.Rows)
		}
	}
	return nil
}

func verifyScan(known []relations.Relation, scan ir.Scan, w job.ScanWitness, raised bool) error {
	if w.Rows < 0 {
		return fmt.Errorf("it counts %d rows", w.Rows)
	}
	var end int64
	for _, span := range w.Ranges {
		if span[0] < end || span[1] < span[0] {
			return fmt.Errorf("the range %v is reversed or overlaps another", span)
		}
		end = span[1]
	}
	for _, relation := range known {
		if relation.Name() == scan.Relation {
			return relation.Verify(scan, w, raised)
		}
	}
	return fmt.Errorf("this build has no relation %q", scan.Relation)
}
