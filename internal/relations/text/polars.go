package text

import (
	"github.com/skilleffect/skilleffect/internal/lib/files"
	"github.com/skilleffect/skilleffect/internal/lib/polars"
	"github.com/skilleffect/skilleffect/internal/relations"
	"github.com/skilleffect/skilleffect/internal/vm"
)

const (
	readLines = "polars.read_ndjson"
	scanLines = "polars.scan_ndjson"
)

// isFrameReader reports whether a call makes a frame of a JSON file.
func isFrameReader(call string) bool {
	return call == readJSON || call == readLines || call == scanLines
}

func polarsModule() vm.Module {
	return vm.Module{Name: "polars", Members: []vm.Member{
		{Name: "read_ndjson", Params: "source", Returns: polars.DataFrameType, Effect: vm.Reads, Call: readPolarsFrame},
		{Name: "scan_ndjson", Params: "source", Returns: polars.LazyFrameType, Effect: vm.Reads, Call: readPolarsFrame},
	}}
}

func readPolarsFrame(t *vm.Thread, a vm.Args) (frame vm.Value) {
	name, call := files.Arg(t, a, 0), a.Callee().Qualified()
	t.Check(polars.CheckPath(name))
	// polars has its own messages, and raises some only for what it collects, so no exception is passed on.
	raised := t.Try(func() {
		f := openFile(t, relations.Call{Name: call, Args: map[string]vm.Value{"newline": vm.Str("\n")}}, name)
		frame = polars.FrameOfLines(t, f, call == scanLines)
		f.close(t)
	})
	if raised != nil {
		t.AbstainHint("read the file with json", "%s cannot read %s: %s", a.Callee(), name, raised.Class.Name)
	}
	return frame
}
