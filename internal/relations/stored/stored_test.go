package stored

import (
	"strings"
	"testing"

	"github.com/skilleffect/skilleffect/internal/ir"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/mem"
)

const someArrays = `{"needs":{"room_bytes":1000000,"decoded_bytes":400000000}}`

func TestEachClauseOfThePostconditionCanFail(t *testing.T) {
	for _, c := range []struct {
		facts                               string
		rows, wanted, chunks, absent, bytes int64
		want                                string
	}{
		{someArrays, 10, 10, 3, 1, 80, ""},
		{someArrays, 0, 0, 0, 0, 0, ""},
		{someArrays, 9, 10, 3, 1, 80, "9 items were delivered of the 10"},
		{someArrays, 10, 10, 3, 4, 80, "4 of 3 chunks were absent"},
		{someArrays, 10, 10, 0, 0, 0, "came from no chunk"},
		{`{}`, 10, 10, 3, 1, 80, "has no array"},
		{someArrays, 10, 10, 3, 1, 1, "2 chunks cannot decode to 1 bytes"},
		{someArrays, 10, 10, 3, 3, 80, "0 chunks cannot decode to 80 bytes"},
	} {
		counts := map[string]int64{wantedCount: c.wanted, chunkCount: c.chunks, absentCount: c.absent, bytesCount: c.bytes}
		err := Obligations("x").Verify(ir.Scan{Facts: []byte(c.facts)}, job.ScanWitness{Rows: c.rows, Counts: counts}, false)
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v gives %v", c, err)
		}
	}
}

func TestTheBoundFollowsTheChunksAndNotTheArray(t *testing.T) {
	bound := func(facts string) mem.Bytes {
		return Obligations("x").Bound(ir.Scan{Facts: []byte(facts)}, ir.Config{Window: 256 * mem.KiB, Threads: 2}).Windows
	}
	usual := bound(someArrays)
	if larger := bound(strings.Replace(someArrays, "400000000", "4000000000", 1)); larger != usual {
		t.Errorf("ten times the array needs %v, and not %v", larger, usual)
	}
	if coarser := bound(strings.Replace(someArrays, "1000000", "9000000", 1)); coarser <= usual {
		t.Errorf("larger chunks need %v, no more than %v", coarser, usual)
	}
	if bound("[") != mem.Unbounded {
		t.Error("facts that cannot be read have a bound")
	}
}
