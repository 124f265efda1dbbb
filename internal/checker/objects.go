package checker

import (
	"slices"
	"strings"

	"github.com/skilleffect/skilleffect/internal/ir"
	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/syntax"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// objects is the most heap that a relation asks for, for a loop over the rows of one of the scans.
func (c *Checker) objects(scans []ir.Scan) (most mem.Bytes) {
	for _, relation := range c.relations {
		for _, scan := range scans {
			if scan.Relation == relation.Name() {
				most = max(most, relation.Bound(scan, least).Objects)
			}
		}
	}
	return most
}

// keepers name containers that cannot spill, and what spills through the arena.
// A Counter is not among them: most have few keys, and one with many runs short early.
var keepers = []string{
	"dict", "set", "frozenset", "defaultdict", "OrderedDict", "deque",
	"median", "median_low", "median_high", "quantiles", "numpy", "pandas", "polars", "scipy",
}

// streams guesses whether a program keeps little in the heap and in the arena. A wrong guess costs only time.
func streams(module *syntax.Module) bool {
	keeps, topOnly := false, vm.TopOnly(module)
	for _, stmt := range module.Body {
		syntax.Walk(stmt, func(node syntax.Node) bool {
			keeps = keeps || isKeeper(node, topOnly)
			return !keeps
		})
	}
	return !keeps
}

func isKeeper(node syntax.Node, topOnly map[syntax.Pos]bool) bool {
	imported := func(module string) bool {
		top, _, _ := strings.Cut(module, ".")
		return slices.Contains(keepers, top)
	}
	switch n := node.(type) {
	case *syntax.DictComp, *syntax.SetComp:
		return true
	case *syntax.Dict:
		return len(n.Keys) == 0
	case *syntax.Import:
		return slices.ContainsFunc(n.Names, func(alias *syntax.Alias) bool { return imported(alias.Name) })
	case *syntax.ImportFrom:
		return imported(n.Module)
	case *syntax.Name:
		return slices.Contains(keepers, n.ID)
	case *syntax.Attribute:
		return slices.Contains(keepers, n.Attr) || n.Attr == "sort" && !topOnly[n.AttrPos]
	case *syntax.Call:
		return isName(n.Func, "sorted") && !topOnly[n.Pos]
	}
	return false
}

func isName(e syntax.Expr, id string) bool {
	name, ok := e.(*syntax.Name)
	return ok && name.ID == id
}
