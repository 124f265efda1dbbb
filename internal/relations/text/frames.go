package text

import (
	"path"
	"strings"

	"github.com/skilleffect/skilleffect/internal/lib/files"
	"github.com/skilleffect/skilleffect/internal/lib/json"
	"github.com/skilleffect/skilleffect/internal/lib/pandas"
	"github.com/skilleffect/skilleffect/internal/relations"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// inflates reports whether a call reads a file through gzip.
func inflates(call, name string) bool {
	return call == gzipOpen || isFrameReader(call) && strings.EqualFold(path.Ext(name), ".gz")
}

// readFrame is pandas.read_json.
func readFrame(t *vm.Thread, a vm.Args) vm.Value {
	const hint = "read the file with json"
	name := files.Arg(t, a, 0)
	if a.Has(1) && a.At[1] != vm.Str("records") {
		a.Unsupported(t, 1)
	}
	if a.At[2] != nil && a.At[2].Type() != vm.BoolType {
		a.Unsupported(t, 2)
	}
	switch strings.ToLower(path.Ext(strings.TrimSuffix(strings.ToLower(name), ".gz"))) {
	case ".tar", ".zip", ".bz2", ".xz", ".zst":
		t.AbstainHint("unpack it first", "%s is compressed in a way that is not supported", name)
	}
	// pandas' parser accepts more than JSON and has its own messages, so no exception is passed on.
	reading := func(read func(f *File)) {
		raised := t.Try(func() {
			f := openFile(t, relations.Call{Name: readJSON, Args: map[string]vm.Value{"newline": vm.Str("\n"), "encoding": a.At[3]}}, name)
			read(f)
			f.close(t)
		})
		if raised != nil {
			t.AbstainHint(hint, "read_json cannot read %s: %s", name, raised.Class.Name)
		}
	}
	if a.Bool(t, 4, false) {
		return pandas.FrameOfJSON(t, func(into *pandas.Fields) (objects bool) {
			reading(func(f *File) { objects = json.UjsonLines(t, f, into) })
			return objects
		}, a.Bool(t, 2, true))
	}
	var records *vm.List
	reading(func(f *File) {
		records = json.UjsonArray(t, func(n int) string { return f.reader(t).some(t, n) })
	})
	if records == nil {
		t.AbstainHint("pass lines=True, or "+hint, "%s is not one array of objects", name)
	}
	return pandas.FrameOfJSON(t, func(into *pandas.Fields) bool {
		for record := range vm.Iterate(t, records) {
			json.AddFields(record.(*vm.Dict), into)
			into.EndRow()
		}
		return true
	}, a.Bool(t, 2, true))
}
