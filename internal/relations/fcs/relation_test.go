package fcs

import (
	"fmt"
	"strings"
	"testing"

	"github.com/skilleffect/skilleffect/internal/ir"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/lib/builtins"
	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/relations"
	"github.com/skilleffect/skilleffect/internal/relations/relationstest"
	"github.com/skilleffect/skilleffect/internal/vm"
)

func program(body string) relationstest.Job {
	return relationstest.Job{
		Relation: Relation{}, Library: vm.NewLibrary(builtins.Vocabulary(), numpy.Vocabulary(), Relation{}.Vocabulary()),
		Call:   relations.Call{Name: "flowio.flowdata.FlowData", Path: "a.fcs"},
		Source: "import flowio\nf = flowio.FlowData('a.fcs')\n" + body,
	}
}

// sample has two 16-bit channels, which hold 1 and 2 in every event.
func sample(events int) []byte {
	text := fmt.Sprintf("/$MODE/L/$DATATYPE/I/$BYTEORD/1,2/$PAR/2/$TOT/%d/$P1N/A/$P1B/16/$P1R/256/$P2N/B/$P2B/16/$P2R/256/$P2G/2/", events)
	start := wholeHeader + len(text)
	return fmt.Appendf(nil, "FCS2.0    %8d%8d%8d%8d%16s%s%s", wholeHeader, start-1, start, start+4*events-1, "", text, strings.Repeat("\x01\x00\x02\x00", events))
}

func TestOnlyTheEventsThatAreUsedAreDecoded(t *testing.T) {
	for body, want := range map[string]struct {
		output string
		values int64
	}{
		"print(f.pnn_labels, len(f.events), f.as_array().shape)": {"['A', 'B'] 200000 (100000, 2)\n", 0},
		"print((f.as_array() * 3)[:, 1].sum())":                  {"300000.0\n", 100_000},
		"print(sum(f.events[1::2]))":                             {"200000\n", 100_000},
	} {
		if o := program(body).Run(t, sample(100_000)); o.Output != want.output || o.Witness.Scans[0].Rows != want.values {
			t.Errorf("%s gave %q from %d values, want %+v", body, o.Output, o.Witness.Scans[0].Rows, want)
		}
	}
}

func TestEachClauseOfThePostconditionCanFail(t *testing.T) {
	j := program("print(sum(f.events))")
	o := j.Run(t, sample(10))
	for want, spoil := range map[string]func(*ir.Scan, *job.ScanWitness){
		"absent":            func(s *ir.Scan, _ *job.ScanWitness) { s.Facts = []byte(`{"absent":true}`) },
		"bytes of metadata": func(_ *ir.Scan, w *job.ScanWitness) { w.Counts[metadataBytes] = 10 },
		"no data set":       func(_ *ir.Scan, w *job.ScanWitness) { w.Counts[setsCount] = 0 },
		"of a file":         func(_ *ir.Scan, w *job.ScanWitness) { w.Counts[dataEnd]++ },
		"read up to":        func(_ *ir.Scan, w *job.ScanWitness) { w.Counts[furthestRead]++ },
		"values came":       func(_ *ir.Scan, w *job.ScanWitness) { w.Rows = 41 },
	} {
		if got := j.Refusal(o, spoil); !strings.Contains(got, want) {
			t.Errorf("want a refusal with %q, got %q", want, got)
		}
	}
}

// FuzzFlowData requires that any file is read, raises or abstains, with a witness that holds.
func FuzzFlowData(f *testing.F) {
	f.Add(sample(3))
	f.Add([]byte(strings.Replace(string(sample(3)), "$P1B/16", "$P1B/32", 1)))
	f.Add([]byte(strings.Replace(string(sample(4)), "TYPE/I", "TYPE/F", 1)))
	j := program("print(f.channels, list(f.events[::-2]), f.as_array().tolist())")
	f.Fuzz(func(t *testing.T, data []byte) { j.Run(t, data) })
}
