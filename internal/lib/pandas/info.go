package pandas

import (
	"fmt"
	"maps"
	"math"
	"runtime"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// Parsed marks a column that a reader made from text, all of whose rows are given.
// What info reports of its memory depends on that.
func (c *Column) Parsed(rows *engine.Rows) *Column {
	c.parsed = rows
	return c
}

// footprint bounds the bytes that pandas would report, where they depend on its history.
type footprint struct{ least, most int64 }

func (f *footprint) add(least, most int64) { f.least, f.most = f.least+least, f.most+most }

func (f footprint) text(t *vm.Thread, qualifier string) string {
	format := func(bytes int64) string {
		size, units := float64(bytes), []string{"bytes", "KB", "MB", "GB", "TB", "PB"}
		for size >= 1024 && len(units) > 1 {
			size, units = size/1024, units[1:]
		}
		return fmt.Sprintf("%.1f%s %s", size, qualifier, units[0])
	}
	if format(f.least) != format(f.most) {
		t.AbstainHint("pass memory_usage=False", "the memory that pandas would report for this frame is not known")
	}
	return format(f.least)
}

func textBytes(e *engine.Expr) *engine.Aggregate {
	return engine.IntSum(engine.MapRows("bytes of text", column.Int64, func(w *column.Writer, args []column.Vector, row int) {
		if args[0].Missing(row) {
			w.Int(0)
		} else {
			w.Int(int64(len(args[0].Text(row))))
		}
	}, e))
}

// addColumn counts a column as its array's nbytes does.
func (f *footprint) addColumn(t *vm.Thread, rows *engine.Rows, c *Column) {
	n := count(t, rows)
	switch d := c.Dtype(); {
	case d == Str:
		size := 8*n + fold(t, rows, textBytes(c.Expr)).Int
		f.add(size, size)
		f.addBitmap(t, rows, c)
	case numpyDtype(d) != 0:
		size := n * int64(numpyDtype(d).Size())
		f.add(size, size)
	case isTemporal(d):
		f.add(8*n, 8*n)
	default:
		t.AbstainHint("pass memory_usage=False", "the memory of a column of dtype %s is not known", d)
	}
}

// addBitmap counts Arrow's bit for each missing value. An array has the bits if a
// value is missing or if it was taken from another, and a slice keeps them.
func (f *footprint) addBitmap(t *vm.Thread, rows *engine.Rows, c *Column) {
	n := count(t, rows)
	bits, gaps := (n+7)/8, fold(t, rows, engine.Count(c.Expr)).Int < n
	if c.parsed != nil && rows.DerivesFrom(c.parsed) {
		r, even := vm.Range{Stop: n, Step: 1}, true
		if rows != c.parsed {
			r, even = progression(t, rows, ints(c.parsed.Position()), 1)
		}
		if even && r.Step == 1 && n == count(t, c.parsed) {
			if gaps {
				f.add(bits, bits)
			}
			return
		}
		gaps = gaps || !even || r.Step != 1
	}
	if gaps {
		f.add(bits, bits+1) // a slice may begin within a byte
	} else {
		f.add(0, bits+1)
	}
}

// searched notes that pandas may have built a hash table for some index, which info would count.
func searched(t *vm.Thread) *bool { return vm.Local(t, "searched", func() *bool { return new(bool) }) }

func (ix *Index) noteSearch(t *vm.Thread) {
	if ix.labels == nil && !ix.isDefault() {
		*searched(t) = true
	}
}

func (f *footprint) addIndex(t *vm.Thread, ix *Index) {
	const rangeBytes = 132
	if r, ok := ix.Range(t); ok && max(r.Start, r.Stop, -r.Start, -r.Stop) < 1<<30 {
		f.add(rangeBytes, rangeBytes)
		return
	}
	if level := ix.level(t); *searched(t) || !monotonic(t, ix.Rows, level, false) {
		f.add(0, math.MaxInt32)
	}
	f.addColumn(t, ix.Rows, ix.Levels[0])
}

func (ix *Index) summary(t *vm.Thread) string {
	name, n := ix.Type().Name, count(t, ix.Rows)
	ends := func(i int) string { return vm.ToStr(t, ix.GetItem(t, vm.Int(i))) }
	switch _, ranged := ix.Range(t); {
	case ranged:
		name = "RangeIndex"
	case name == "DatetimeIndex" && ix.frequency(t) == "" && !anyTrue(t, ix.Rows, ix.Levels[0].missing()):
		if stamp := ends; allWholeDays(t, ix.Rows, ix.Levels[0]) {
			ends = func(i int) string { return strings.TrimSuffix(stamp(i), " 00:00:00") }
		}
	case name != "Index":
		t.Abstain("info is not supported with this %s", name)
	}
	if n == 0 {
		return name + ": 0 entries"
	}
	return fmt.Sprintf("%s: %d entries, %s to %s", name, n, ends(0), ends(-1))
}

// ruled lays out a table under a header and its dashes. Every cell is padded, the last too.
func ruled(header []string, body [][]string) (lines []string) {
	rows := append([][]string{header, mapped(header, func(s string) string { return strings.Repeat("-", len(s)) })}, body...)
	widths := make([]int, len(header))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	for _, row := range rows {
		for i, cell := range row {
			row[i] = cell + strings.Repeat(" ", widths[i]-utf8.RuneCountInString(cell))
		}
		lines = append(lines, strings.Join(row, "  "))
	}
	return lines
}

// Past these sizes, info leaves out the list of columns, and their counts.
const (
	maxInfoColumns = 100
	maxInfoRows    = 1_690_785
)

func (c call) infoOfColumns(x table) []string {
	t, rows := c.t, x.index().Rows
	f, isFrame := x.(*DataFrame)
	columns, narrow := x.columns(), len(x.columns()) <= maxInfoColumns
	if c.arg("verbose") != nil && !c.flag("verbose", true) || c.arg("verbose") == nil && !narrow {
		if !isFrame {
			c.unsupported("verbose")
		}
		return []string{fmt.Sprintf("Columns: %d entries, %s to %s", len(columns), vm.ToStr(t, f.Labels.Values[0]), vm.ToStr(t, f.Labels.Values[len(columns)-1]))}
	}
	counted := !isFrame || narrow && count(t, rows) <= maxInfoRows
	if c.arg("show_counts") != nil {
		counted = c.flag("show_counts", true)
	}
	cells := func(number, label, present, dtype string) []string {
		row := []string{number, label, present, dtype}
		if !counted {
			row = slices.Delete(row, 2, 3)
		}
		if !isFrame {
			return row[2:]
		}
		return row
	}
	var body [][]string
	for i, s := range seriesIn(x) {
		body = append(body, cells(fmt.Sprint(" ", i), vm.ToStr(t, s.Name), fmt.Sprint(reductionOf(t, s, "count").present(), " non-null"), s.Values.Dtype().String()))
	}
	title := fmt.Sprintf("Data columns (total %d columns):", len(columns))
	if !isFrame {
		title = "Series name: " + vm.ToStr(t, x.(*Series).Name)
	}
	return append([]string{title}, ruled(cells(" # ", "Column", "Non-Null Count", "Dtype"), body)...)
}

func info(c call, x table) vm.Value {
	t, ix := c.t, x.index()
	if toFrame(x).Labels.requireFlat(t); len(x.columns()) == 0 {
		t.Abstain("info is not supported without columns")
	}
	var aggregates []*engine.Aggregate
	dtypes := map[string]int{}
	for _, values := range x.columns() {
		dtypes[values.Dtype().String()]++
		if aggregates = append(aggregates, engine.Count(values.present())); values.Dtype() == Str {
			aggregates = append(aggregates, textBytes(values.Expr))
		}
	}
	_, err := ix.Rows.Reduce(aggregates...)
	t.Check(err)
	lines := slices.Concat([]string{"<class 'pandas." + x.Type().Name + "'>", ix.summary(t)}, c.infoOfColumns(x))
	lines = append(lines, "dtypes: "+strings.Join(mapped(slices.Sorted(maps.Keys(dtypes)), func(name string) string { return fmt.Sprintf("%s(%d)", name, dtypes[name]) }), ", "))
	ending := ""
	if objects := dtypes["object"] > 0 || ix.Levels[0].Dtype() == numpy.Object; c.raw("memory_usage") != vm.False {
		if v := c.arg("memory_usage"); v != nil && v != vm.True && (v != vm.Str("deep") || objects) {
			c.unsupported("memory_usage")
		}
		var size footprint
		size.addIndex(t, ix)
		for _, values := range x.columns() {
			size.addColumn(t, ix.Rows, values)
		}
		qualifier := ""
		if objects {
			qualifier = "+"
		}
		lines, ending = append(lines, "memory usage: "+size.text(t, qualifier)), "\n"
	}
	runtime.KeepAlive(aggregates) // the engine remembers their results only while they are in use
	t.Print(strings.Join(lines, "\n") + ending)
	return vm.None
}

func (m *members) information() {
	m.onBoth("info", "verbose=, *, memory_usage=, show_counts=", vm.NoneType, info)
}
