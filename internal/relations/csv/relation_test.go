package csv

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/skilleffect/skilleffect/internal/formats/csv"
	"github.com/skilleffect/skilleffect/internal/ir"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/lib/pandas"
	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/relations"
	"github.com/skilleffect/skilleffect/internal/vm"
)

const fileName = "t.csv"

func oneFile(text string) fs.FS { return fstest.MapFS{fileName: {Data: []byte(text)}} }

func mustLower(t *testing.T, inputs fs.FS, args keywords) ir.Scan {
	t.Helper()
	lowered, err := lower(inputs, fileName, args)
	if err != nil {
		t.Fatal(err)
	}
	return lowered.Scan
}

// printDtypes relies on the types of the first n columns, and reads no rows.
func printDtypes(n int) func(*vm.Thread, *pandas.DataFrame) {
	return func(t *vm.Thread, frame *pandas.DataFrame) {
		for _, c := range frame.Columns[:n] {
			t.Print(c.Dtype().String() + " ")
		}
	}
}

func describe(result job.Result) string {
	text := string(result.Outcome)
	for _, d := range result.Diagnostics {
		text += ": " + d.Cause + "; " + d.Hint
	}
	return text
}

// What lies past the sample is found before anything is final, and costs one restart.
func TestWhatLiesPastTheSample(t *testing.T) {
	const rows = csv.SmallFile/9 + 1000
	body := "a,b,c,d\n" + strings.Repeat("1,2,,abc\n", rows)
	for _, c := range []struct {
		name, last string
		args       keywords
		used       int
		restarts   int
		want       string
	}{
		{name: "nothing", last: "1,2,,x", used: 2, want: "int64 int64 published"},
		{name: "two wrong guesses", last: "1.5,,,x", used: 2, restarts: 1, want: "float64 float64 published"},
		{name: "a wrong guess that is not used", last: "1,x,,x", used: 1, want: "int64 published"},
		{name: "a value in a blank column", last: "1,2,x,x", used: 3, restarts: 1, want: "int64 int64 str published"},
		{name: "text in the second chunk", last: "x,2,,x", used: 1, restarts: 1, want: "object published"},
		{name: "text in the only chunk", last: "x,2,,x", args: keywords{"low_memory": vm.Bool(false)}, used: 1, restarts: 1, want: "str published"},
		{name: "a huge integer that is used", last: "9999999999999999999,2,,x\n1.5,2,,x", used: 1, restarts: 1, want: "do not fit int64"},
		{name: "a long row", last: "1,2,3,4,5", restarts: 1, want: fmt.Sprintf("Expected 4 fields in line %d, saw 5", rows+2)},
		{name: "an open quote", last: `1,2,3,"`, restarts: 1, want: fmt.Sprint("EOF inside string starting at row ", rows+1)},
		{name: "a bad byte", last: "1,2,3,\xe9x", restarts: 1, want: fmt.Sprintf("byte 0xe9 in position %d: invalid continuation", (len(body)+6)%(256<<10))},
		{name: "a gap in declared integers", last: "1,,,x", args: keywords{"usecols": vm.Tuple{vm.Int(0), vm.Int(1)}, "dtype": vm.Str("int64")}, restarts: 1, want: "NA values in column 1"},
		{name: "a long record", last: "1,2,3," + strings.Repeat("x", 1<<20), want: "does not fit a window of 256 KiB"},
	} {
		t.Run(c.name, func(t *testing.T) {
			inputs := oneFile(body + c.last)
			scan := mustLower(t, inputs, c.args)
			result, staged := run(t, inputs, scan, c.args, printDtypes(c.used))
			if got := staged.stdout.String() + describe(result); !strings.Contains(got, c.want) || staged.restarts != c.restarts {
				t.Fatalf("got %q after %d restarts, want %q after %d", got, staged.restarts, c.want, c.restarts)
			}
			if short := result.Shortage != nil && result.Shortage.Capacity == job.CapacityWindow; short != (c.name == "a long record") {
				t.Errorf("shortage %+v", result.Shortage)
			}
			for _, w := range result.Witness.Scans {
				if err := (Relation{}).Verify(scan, w, result.Outcome == job.Raised); err != nil {
					t.Error(err)
				}
			}
		})
	}
}

func TestHints(t *testing.T) {
	for text, want := range map[string]string{
		"a;b\n1;2\n1,5;2\n":          `sep=";"`,
		"Sales\nQ1\na,b,c\n1,2,3\n":  "skiprows=2",
		"a,b,c\n1,2,3\n1,2,3,4\n":    `on_bad_lines="skip"`,
		"a\ncaf\xe9\n":               `encoding="cp1252"`,
		"\xff\xfea\x00\n\x001\x00\n": `encoding="utf-16"`,
	} {
		result, _ := run(t, oneFile(text), mustLower(t, oneFile(text), nil), nil, printDtypes(0))
		if got := describe(result); result.Outcome != job.Raised || !strings.Contains(got, want) {
			t.Errorf("%q gave %q, want a hint of %s", text, got, want)
		}
	}
}

func TestEachClauseOfThePostconditionCanFail(t *testing.T) {
	inputs := oneFile("a,b\n1,2\n\n3,4\n")
	scan := mustLower(t, inputs, nil)
	result, _ := run(t, inputs, scan, nil, printDtypes(2))
	honest := result.Witness.Scans[0]
	if err := (Relation{}).Verify(scan, honest, false); err != nil || honest.Rows != 2 {
		t.Fatalf("%+v: %v", honest, err)
	}
	for want, tamper := range map[string]func(*ir.Scan, *job.ScanWitness){
		"that raised gave":      func(_ *ir.Scan, w *job.ScanWitness) { w.Counts[refusedCount] = 1 },
		"not there":             func(s *ir.Scan, _ *job.ScanWitness) { *s = mustLower(t, fstest.MapFS{}, nil) },
		"not one run":           func(_ *ir.Scan, w *job.ScanWitness) { w.Ranges = [][2]int64{{0, 4}, {8, 13}} },
		"from the start":        func(_ *ir.Scan, w *job.ScanWitness) { w.Ranges[0][0]++ },
		"12 bytes of 13":        func(_ *ir.Scan, w *job.ScanWitness) { w.Ranges[0][1]-- },
		"14 bytes of 13":        func(_ *ir.Scan, w *job.ScanWitness) { w.Ranges[0][1]++ },
		"the rows end at":       func(_ *ir.Scan, w *job.ScanWitness) { w.Counts[textBytes]-- },
		"do not make":           func(_ *ir.Scan, w *job.ScanWitness) { w.Counts[pieceBytes]-- },
		"were delivered":        func(_ *ir.Scan, w *job.ScanWitness) { w.Rows-- },
		"cannot come from":      func(_ *ir.Scan, w *job.ScanWitness) { w.Rows, w.Counts[recordCount] = 99, 99 },
		"not what nrows= allow": func(_ *ir.Scan, w *job.ScanWitness) { w.Counts[limitCount] = 2 },
		"2 rows are not what":   func(s *ir.Scan, _ *job.ScanWitness) { *s = mustLower(t, inputs, keywords{"nrows": vm.Int(1)}) },
	} {
		s, w := scan, honest
		w.Ranges, w.Counts = slices.Clone(w.Ranges), maps.Clone(w.Counts)
		tamper(&s, &w)
		if err := (Relation{}).Verify(s, w, false); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestOnlyOpenArgumentsMayDifferFromTheCheckedOnes(t *testing.T) {
	inputs, actual := oneFile("a;b\n1;2.5\n"), keywords{"sep": vm.Str(";"), "nrows": vm.Int(1)}
	scan := mustLower(t, inputs, keywords{"sep": nil, "nrows": nil})
	result, staged := run(t, inputs, scan, actual, printDtypes(2))
	if got := staged.stdout.String(); got != "int64 float64 " {
		t.Fatalf("got %q, %s", got, describe(result))
	}
	if err := (Relation{}).Verify(scan, result.Witness.Scans[0], false); err != nil {
		t.Error(err)
	}
	scan = mustLower(t, inputs, keywords{"sep": nil, "nrows": vm.Int(2)})
	if result, _ = run(t, inputs, scan, actual, printDtypes(0)); result.Outcome != job.Abstained {
		t.Errorf("got %s", describe(result))
	}
}

func TestRecognise(t *testing.T) {
	if _, claimed, _ := (Relation{}).Recognise(relations.Call{Name: "pandas.read_excel", Path: fileName}); claimed {
		t.Error("claimed another reader")
	}
	for _, param := range vm.ParseSignature(params).Params[1:] {
		call := relations.Call{Name: readCSV, Path: fileName, Args: keywords{param.Name: vm.Bytes("x")}}
		if _, _, err := (Relation{}).Recognise(call); err == nil || !strings.Contains(err.Error(), param.Name+"=") {
			t.Errorf("%s=b'x' gave %v", param.Name, err)
		}
	}
	for _, call := range []relations.Call{
		{Path: "t.csv.zip"}, {Path: "https://example.com/t.csv"}, {Path: "~/t.csv"},
		{Args: keywords{"sep": vm.Str("::")}}, {Args: keywords{"sep": vm.None}}, {Args: keywords{"comment": vm.Str(",")}},
		{Args: keywords{"skiprows": vm.Range{Stop: 1 << 40, Step: 1}}},
		{Args: keywords{"skipfooter": vm.Int(1), "nrows": vm.Int(1)}},
	} {
		call.Name = readCSV
		_, _, err := Relation{}.Recognise(call)
		if decline := new(job.Decline); !errors.As(err, &decline) || decline.Outcome != job.Abstained {
			t.Errorf("%+v gave %v", call, err)
		}
	}
}

// countingFS counts the bytes that are read at offsets.
type countingFS struct {
	fs.FS
	read int
}

type countingFile struct {
	fs.File
	fs *countingFS
}

func (c *countingFS) Open(name string) (fs.File, error) {
	f, err := c.FS.Open(name)
	return countingFile{f, c}, err
}

func (f countingFile) ReadAt(p []byte, offset int64) (int, error) {
	f.fs.read += len(p)
	return f.File.(io.ReaderAt).ReadAt(p, offset)
}

func TestFactsReadOnlyTheHeaderAndTheBoundIgnoresSize(t *testing.T) {
	inputs := &countingFS{FS: oneFile("\uFEFFa,a,\n" + strings.Repeat("1,2,3\n", 100_000))}
	lowered, err := lower(inputs, fileName, nil)
	if want := []string{"a", "a.1", "Unnamed: 2"}; err != nil || !slices.Equal(lowered.Attributes, want) || inputs.read > 4096 {
		t.Fatalf("got %q and %v from %d bytes", lowered.Attributes, err, inputs.read)
	}
	config := ir.Config{Window: 256 * mem.KiB, Threads: 2}
	bound := Relation{}.Bound(lowered.Scan, config)
	lowered.Scan.Facts = json.RawMessage(`{"size":1000000000000}`)
	if huge := (Relation{}).Bound(lowered.Scan, config); huge != bound || bound.Windows > 2*mem.MiB {
		t.Errorf("the bound is %+v, and %+v for a terabyte", bound, huge)
	}
}
