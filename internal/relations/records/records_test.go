package records

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/skilleffect/skilleffect/internal/fileio"
	"github.com/skilleffect/skilleffect/internal/ir"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/lib/json"
	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// viewing runs use with no more arena than the bound allows, and returns nil if the file was refused.
func viewing(t *testing.T, data string, threads int, use func(*vm.Thread, *Input)) *job.ScanWitness {
	t.Helper()
	scratch := fileio.OpenScratch(t.TempDir(), mem.GiB)
	defer scratch.Close()
	var witness *job.ScanWitness
	program := &ir.Program{Config: ir.Config{Threads: threads, Window: 64 * mem.KiB, Arena: Windows(int64(len(data)))}}
	result := vm.RunFunc(t.Context(), &vm.Env{Program: program, Library: vm.NewLibrary(), Scratch: scratch, Staging: noOutput{}}, func(thread *vm.Thread) {
		if witness = nil; thread.Learned(refusedKey("in")) == nil {
			witness = &job.ScanWitness{Counts: map[string]int64{}}
			use(thread, &Input{Path: "in", File: strings.NewReader(data), Size: int64(len(data)), Witness: witness})
		}
	})
	if result.Outcome != job.Published {
		t.Fatalf("%s: %v", result.Outcome, result.Diagnostics)
	}
	return witness
}

type noOutput struct{ vm.Staging }

func (noOutput) Reset() error { return nil }

const rows = 30000

func joined(between string) string {
	lines := make([]string, rows)
	for i := range lines {
		lines[i] = fmt.Sprintf(`{"n": %d, "text": "%s", "list": [%d]}`, i, strings.Repeat("é", i%23), i)
	}
	return strings.Join(lines, between)
}

func TestManyCursorsShareTheBlocks(t *testing.T) {
	data := joined("\r\n\n") + "\n"
	for threads := 1; threads <= 2; threads++ {
		witness := viewing(t, data, threads, func(thread *vm.Thread, in *Input) {
			check := func(row vm.Value, want int) {
				if got := vm.GetItem(thread, row, vm.Str("n")); got != vm.Int(want) {
					t.Fatalf("row %d has n = %v", want, got)
				}
			}
			var lists []*vm.List
			for range maxBlocks + 1 {
				lists = append(lists, Lines(thread, in, 0, in.Size, true, false))
			}
			var kept []vm.Value
			for i := range rows {
				if row := lists[0].At(thread, i); i%1000 == 0 {
					kept = append(kept, row)
					for j, list := range lists[1:] {
						check(list.At(thread, (i+j*4001)%rows), (i+j*4001)%rows)
					}
				} else {
					check(row, i)
				}
			}
			for i, row := range kept {
				check(row, i*1000)
			}
		})
		if err := Verify(*witness, math.MaxInt64); err != nil || witness.Counts[recordsCount] != rows*(maxBlocks+1) {
			t.Errorf("%v: %v", witness.Counts, err)
		}
	}
}

func TestLargeDocuments(t *testing.T) {
	array := "[" + joined(",\n") + "]"
	for _, data := range []string{" " + array + "\n", `{"a": 1.5, "deep": {"rows": ` + array + `, "b": []}, "again": ` + array + "}"} {
		witness := viewing(t, data, 2, func(thread *vm.Thread, in *Input) {
			if !vm.Equal(thread, Document(thread, in, 0), json.DecoderOf(thread).Accepted(strings.TrimSpace(data))) {
				t.Error("the view differs from the decoded document")
			}
		})
		if err := Verify(*witness, math.MaxInt64); err != nil {
			t.Error(err)
		}
	}
	for _, data := range []string{array + "]", array[:len(array)-1], array[:len(array)-1] + ",]", `{"a": ` + array, `{"a": ` + array + ",}", `{1: ` + array + "}"} {
		if viewing(t, data, 2, func(thread *vm.Thread, in *Input) { Document(thread, in, 0) }) != nil {
			t.Errorf("a document that ends in %q was accepted", data[len(data)-8:])
		}
	}
}

func TestPostconditionCatchesFaults(t *testing.T) {
	for _, count := range []string{viewedCount, checkedCount, recordsCount, blanksCount} {
		for _, change := range []int64{-100, 100} {
			witness := viewing(t, "1\n\n2\n", 1, func(thread *vm.Thread, in *Input) { Lines(thread, in, 0, in.Size, true, false) })
			if err := Verify(*witness, math.MaxInt64); err != nil {
				t.Fatal(err)
			}
			if witness.Counts[count] += change; Verify(*witness, math.MaxInt64) == nil {
				t.Errorf("%s was changed by %d, and passed", count, change)
			}
		}
	}
}

func TestComparingALengthReadsNoFurtherThanItMust(t *testing.T) {
	viewing(t, joined("\n")+"\n", 1, func(thread *vm.Thread, in *Input) {
		list := Lines(thread, in, 0, in.Size, false, false)
		if !vm.LongerThan(thread, list, 5) || in.Witness.Counts[checkedCount] > in.Size/4 {
			t.Errorf("%d bytes of %d were read", in.Witness.Counts[checkedCount], in.Size)
		}
		if !vm.LongerThan(thread, list, rows-1) || vm.LongerThan(thread, list, rows) {
			t.Errorf("the length is not %d", rows)
		}
	})
}
