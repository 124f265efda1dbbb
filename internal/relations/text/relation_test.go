package text

import (
	"context"
	"encoding/json"
	"errors"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"pgregory.net/rapid"

	"github.com/skilleffect/skilleffect/internal/ir"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/relations"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// scanned plans a read of data and lets use run on the open file.
func scanned(t rapid.TB, data string, use func(t *vm.Thread, f *File)) (ir.Scan, job.ScanWitness) {
	inputs := fstest.MapFS{"in.txt": {Data: []byte(data)}}
	call := relations.Call{Name: builtinOpen, Path: "in.txt"}
	options, _, recogniseErr := Relation{}.Recognise(call)
	claim := relations.Claim{Call: call.Name, Path: call.Path, Options: options}
	found, factsErr := Relation{}.Facts(inputs, claim)
	lowered, lowerErr := Relation{}.Lower(claim, found)
	if err := errors.Join(recogniseErr, factsErr, lowerErr); err != nil {
		t.Fatal(err)
	}
	env := &vm.Env{Program: &ir.Program{Scans: []ir.Scan{lowered.Scan}}, Library: vm.NewLibrary(), Inputs: inputs}
	result := vm.RunFunc(context.Background(), env, func(t *vm.Thread) { use(t, openFile(t, call, call.Path)) })
	if result.Outcome != job.Published {
		t.Fatalf("%s: %v", result.Outcome, result.Diagnostics)
	}
	return lowered.Scan, result.Witness.Scans[0]
}

func TestLinesDoNotDependOnChunks(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		edge := rapid.SampledFrom([]int{0, chunk - 4, window - 4}).Draw(t, "edge")
		data := strings.Repeat("x", edge) + rapid.StringOfN(rapid.RuneFrom([]rune("\r\n\ré€😀a")), 0, 12, -1).Draw(t, "text")
		var lines []string
		scan, witness := scanned(t, data, func(t *vm.Thread, f *File) {
			for line := range vm.Iterate(t, f) {
				lines = append(lines, string(line.(vm.Str)))
			}
		})
		want := slices.Collect(strings.Lines(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(data)))
		if err := (Relation{}).Verify(scan, witness, false); err != nil || !slices.Equal(lines, want) {
			t.Fatalf("got %d lines, want %d; postcondition: %v", len(lines), len(want), err)
		}
	})
}

func TestStreamingStaysInsideItsBound(t *testing.T) {
	live := func() mem.Bytes {
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return mem.Bytes(stats.HeapAlloc)
	}
	var held mem.Bytes
	data := strings.Repeat("é line\r\n", 500_000)
	scan, _ := scanned(t, data, func(t *vm.Thread, f *File) {
		before := live()
		for range 400_000 {
			f.Next(t)
		}
		held = live() - before
		runtime.KeepAlive(f)
	})
	runtime.KeepAlive(data)
	if bound := (Relation{}).Bound(scan, ir.Config{}).Heap; held <= 0 || held > bound || bound > 256*mem.KiB {
		t.Errorf("the open file holds %v, and its bound is %v", held, bound)
	}
}

func TestPostconditionCatchesFaults(t *testing.T) {
	for want, tamper := range map[string]func(*ir.Scan, *job.ScanWitness){
		"not one run":     func(_ *ir.Scan, w *job.ScanWitness) { w.Ranges = [][2]int64{{0, 2}, {4, 8}} },
		"from the start":  func(_ *ir.Scan, w *job.ScanWitness) { w.Ranges[0][0] = 1 },
		"a file that has": func(_ *ir.Scan, w *job.ScanWitness) { w.Ranges[0][1]++ },
		"the end was met": func(_ *ir.Scan, w *job.ScanWitness) { w.Ranges[0][1]-- },
		"passes met":      func(_ *ir.Scan, w *job.ScanWitness) { w.Counts[finishedCount]++ },
		"do not fit":      func(_ *ir.Scan, w *job.ScanWitness) { w.Counts[fetchedCount]++ },
		"were delivered":  func(_ *ir.Scan, w *job.ScanWitness) { w.Counts[deliveredCount]-- },
		"lines came from": func(_ *ir.Scan, w *job.ScanWitness) { w.Rows = 9 },
		"as JSON records": func(_ *ir.Scan, w *job.ScanWitness) { w.Counts["viewed"]++ },
		"absent was read": func(s *ir.Scan, _ *job.ScanWitness) { s.Facts = json.RawMessage(`{"absent":true}`) },
	} {
		scan, witness := scanned(t, "one\ntwo\n", func(t *vm.Thread, f *File) { vm.Collect(t, f) })
		tamper(&scan, &witness)
		if err := (Relation{}).Verify(scan, witness, false); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error that says %q", err, want)
		}
	}
}

func TestOnlyAnUnreadFileGoesToAParser(t *testing.T) {
	scanned(t, "a\nb\n", func(thread *vm.Thread, f *File) {
		if call := f.Consume(thread); call.Name != builtinOpen || call.Path != "in.txt" {
			t.Errorf("the opening call is %+v", call)
		}
		if thread.Protect(func() { f.Next(thread) }) == nil {
			t.Error("a file was read after its parser")
		}
		f.consumed = false
		f.Next(thread)
		if thread.Protect(func() { f.Consume(thread) }) == nil {
			t.Error("a parser took a file that had been read from")
		}
	})
}
