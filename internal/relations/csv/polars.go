package csv

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/skilleffect/skilleffect/internal/formats/csv"
	"github.com/skilleffect/skilleffect/internal/lib/polars"
	"github.com/skilleffect/skilleffect/internal/relations"
	"github.com/skilleffect/skilleffect/internal/vm"
)

func polarsModule() vm.Module {
	reader := func(name, qualified, params string, returns *vm.Type) vm.Member {
		return vm.Member{
			Name: name, Params: params, Returns: returns, Effect: vm.Reads,
			Call: func(t *vm.Thread, args vm.Args) vm.Value { return callPolars(t, qualified, args) },
		}
	}
	return vm.Module{Name: "polars", Members: []vm.Member{
		reader("read_csv", readPolars, polarsParams+", columns=", polars.DataFrameType),
		reader("scan_csv", scanPolars, polarsParams, polars.LazyFrameType),
	}}
}

// polarsRead is one call of read_csv or scan_csv. It has a file and a lesson, as a read for pandas does.
type polarsRead struct {
	*read
	lazy  bool
	table *csv.Strict
}

func callPolars(t *vm.Thread, name string, args vm.Args) vm.Value {
	shared, witness := begin(t, name, args)
	r := &polarsRead{read: shared, lazy: name == scanPolars}
	open := func() *polars.Frame {
		polars.RequireFile(t, r.path)
		t.Check(r.file.acquire())
		defer r.file.release()
		r.throw(t, r.known.failure)
		r.throw(t, r.open(t))
		t.Defer(func() {
			t.Check(t.Engine().Prove())
			testify(witness, &r.table.Table, r.table.Account())
		})
		return r.frame(t)
	}
	if r.lazy {
		return polars.Deferring(t, open)
	}
	return open()
}

// heading returns the names of the columns, and where the rows start.
func (r *polarsRead) heading(t *vm.Thread, input *csv.Input, dialect *csv.Dialect) (names []string, start csv.Place, err error) {
	head, err := csv.OpenHead(t.Engine().Arena(), input, dialect, t.Program().Config.Window)
	if err != nil {
		return nil, start, err
	}
	defer head.Close()
	headed := r.options.Header != noHeader
	for skip, leading := r.options.SkipFirst, true; ; {
		var ok bool
		start = head.Place()
		if names, ok, err = head.Next(csv.Unlimited); err != nil {
			return nil, start, err
		}
		blank := len(names) == 1 && names[0] == ""
		switch {
		case !ok && leading && headed && r.options.Comment == "":
			t.RaiseInexact(polars.NoDataError, "empty CSV")
		case !ok, blank && !headed, blank && r.options.Comment != "":
			return nil, start, relations.Unsupported("start the file with its header", "%s has blank lines or nothing where its columns should be", r.path)
		case blank && leading:
		case blank && skip == 0, skip > 0 && r.options.Comment != "":
			return nil, start, relations.Unsupported("remove the lines above the header", "skip_rows= is not supported with comments, or up to a blank line")
		case skip > 0:
			skip, leading = skip-1, false
		case headed:
			return polarsNames(names, dialect.Quote), head.Place(), nil
		default:
			for i := range names {
				names[i] = fmt.Sprint("column_", i+1)
			}
			return names, start, nil
		}
	}
}

// polarsNames drops the outer quotes of each name, and numbers the repeats.
func polarsNames(names []string, quote byte) []string {
	seen := map[string]int{}
	for i, name := range names {
		if name != "" && name[0] == quote {
			name = name[1 : len(name)-1]
		}
		if names[i] = name; seen[name] > 0 {
			names[i] = fmt.Sprint(name, "_duplicated_", seen[name]-1)
		}
		seen[name]++
	}
	return names
}

// checkCompression makes sure that the name tells what polars would find from the first bytes.
func (r *polarsRead) checkCompression(input *csv.Input) error {
	var start [2]byte
	if _, err := input.File.ReadAt(start[:], 0); err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	other := slices.Contains([]string{"\x28\xb5", "x\x01", "x\x5e", "x\x9c", "x\xda"}, string(start[:]))
	if other || input.Gzip != (string(start[:]) == "\x1f\x8b") {
		return relations.Unsupported("name a gzip file .gz, and unpack any other", "the first bytes of %s do not fit its name", r.path)
	}
	return nil
}

func (r *polarsRead) open(t *vm.Thread) error {
	o, p, input := r.options, r.options.Polars, r.file.input(r.options)
	dialect := o.dialect()
	dialect.Strict, dialect.SkipFirst = true, 0
	if err := r.checkCompression(&input); err != nil {
		return err
	}
	names, start, err := r.heading(t, &input, &dialect)
	if _, invalid := errors.AsType[*csv.EncodingError](err); invalid {
		return relations.Unsupported("save the file as UTF-8", "%s: %v", r.path, err)
	} else if err != nil {
		return err
	}
	r.table = &csv.Strict{Lenient: p.Lenient}
	r.table.Input, r.table.Dialect, r.table.Window = input, dialect, t.Program().Config.Window
	r.table.Layout = csv.Layout{Start: start, Width: len(names), Limit: csv.Unlimited, ChunkRows: csv.Unlimited}
	if p.Truncate {
		r.table.Layout.Long = csv.CutLongRows
	}
	if err := r.plan(t, names); err != nil {
		return err
	}
	if p.NoTypes {
		p.Sample = 0
	}
	return r.table.Infer(t.Engine().Arena(), p.Sample, t.Context().Err)
}

// checkNames refuses arguments that name columns in a way that is not reproduced.
func (r *polarsRead) checkNames(t *vm.Thread, names []string) error {
	o, p := r.options, r.options.Polars
	if len(slices.Compact(slices.Sorted(slices.Values(names)))) != len(names) {
		return relations.Unsupported("name each column once", "%s has two columns of one name", r.path)
	}
	for _, l := range o.UseCols {
		if l.IsNumber && (l.Number >= int64(len(names)) || p.dtypes != nil) || o.Header == noHeader {
			return relations.Unsupported("select the columns after reading", "columns= is not supported with these arguments")
		} else if !l.IsNumber && !slices.Contains(names, l.Text) {
			polars.NotFound(t, l.Text, names)
		}
	}
	for _, name := range slices.Concat(slices.Sorted(maps.Keys(p.NullsIn)), slices.Sorted(maps.Keys(p.dtypes))) {
		if !slices.Contains(names, name) {
			return relations.Unsupported("name only columns of the file", "%s has no column %q", r.path, name)
		}
	}
	return nil
}

// plan chooses the fields, which keep the order of the file.
func (r *polarsRead) plan(t *vm.Thread, names []string) error {
	o, p := r.options, r.options.Polars
	if len(o.Names) > len(names) || o.Names != nil && (o.UseCols != nil || p.dtypes != nil || p.NullsIn != nil) {
		return relations.Unsupported("rename the columns after reading", "new_columns= is not supported with these arguments")
	}
	for i, l := range o.Names {
		names[i] = l.Text
	}
	for i, name := range names {
		if o.UseCols != nil && !slices.Contains(o.UseCols, label{Text: name}) && !slices.Contains(o.UseCols, numbered(i)) {
			continue
		}
		f := csv.StrictField{Name: name, At: i, Missing: p.Nulls}
		if word, ok := p.NullsIn[name]; ok {
			f.Missing = []string{word}
		}
		if d, ok := p.dtypes[name]; ok {
			if f.Kind = strictKind(d); d != polars.Int64 {
				f.Low, f.High = d.Range()
			}
		} else if p.Dates {
			f.Kind = csv.StrictTextOrTime
		}
		r.table.Fields = append(r.table.Fields, f)
	}
	return r.checkNames(t, names)
}

func (r *polarsRead) frame(t *vm.Thread) *polars.Frame {
	p, fields := r.options.Polars, r.table.Fields
	var likely []int
	for i, f := range fields[:min(len(fields), affordable/(len(t.Program().Source)+1))] {
		// A lazy query may never read such a column, and so not raise for it.
		if !r.lazy && mentions(t.Program().Source, f.Name) {
			likely = append(likely, i)
		}
	}
	rows, exprs := t.Engine().Source(&guarded{r.table, r.file, r.fail}, len(fields), likely)
	columns := make([]polars.Column, len(fields))
	for i, f := range fields {
		d, ok := p.dtypes[f.Name]
		if !ok {
			d = strictDtypes()[f.Kind]
		}
		if columns[i] = polars.NewColumn(f.Name, d, exprs[i]); !r.lazy {
			r.table.Type(i) // read_csv raises for a misfit in any column
		}
	}
	if p.Rows != csv.Unlimited {
		rows = rows.Slice(0, p.Rows)
	}
	return polars.NewFrame(rows, columns, r.lazy)
}

// certain reports whether read_csv itself raises a ComputeError for what a scan met.
func (r *polarsRead) certain(err error) bool {
	p := r.options.Polars
	_, misfit := errors.AsType[*csv.MisfitError](err)
	_, long := errors.AsType[*csv.SyntaxError](err)
	_, invalid := errors.AsType[*csv.EncodingError](err)
	whole := r.options.UseCols == nil && !p.Lenient && !p.Truncate && r.options.Comment == ""
	return !r.lazy && p.Rows == csv.Unlimited && (misfit || whole && (long || invalid))
}

// fail starts the program again if the read should have raised.
func (r *polarsRead) fail(t *vm.Thread, err error) {
	if r.certain(err) {
		r.known.failure = err
		t.Restart()
	}
	r.throw(t, err)
}

func (r *polarsRead) throw(t *vm.Thread, err error) {
	hint := ""
	if _, ok := errors.AsType[*csv.MisfitError](err); ok {
		hint = "pass infer_schema_length=None, schema_overrides= or null_values="
	} else if _, ok := errors.AsType[*csv.SyntaxError](err); ok {
		hint = "pass the right separator= and skip_rows=, or truncate_ragged_lines=True"
	} else if _, ok := errors.AsType[*csv.EncodingError](err); ok {
		hint = "save the file as UTF-8"
	}
	switch {
	case hint == "":
		r.read.throw(t, err)
	case r.certain(err):
		exception := vm.NewException(polars.ComputeError, "%v", err)
		exception.Inexact, exception.Hint = true, hint
		t.Throw(exception)
	default:
		t.AbstainHint(hint, "%s: %v, for which polars may or may not raise", r.path, err)
	}
}
