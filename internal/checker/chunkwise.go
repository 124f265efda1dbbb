package checker

import (
	"slices"

	"github.com/skilleffect/skilleffect/internal/syntax"
)

var (
	// sums keep to the chunks unless they must add in numpy's order.
	sums = []string{"sum", "mean", "nansum", "nanmean"}
	// unordered reductions never need numpy's order.
	unordered = []string{"min", "max", "amin", "amax", "nanmin", "nanmax", "ptp", "any", "all", "count_nonzero"}
	// tests give bools, item by item.
	tests = []string{"isnan", "isfinite", "isinf"}
	// harmless methods read no items of a stored array, or only those of a result.
	harmless = []string{
		"open", "open_array", "open_group", "open_consolidated", "load", "File", "array", "asarray", "astype", "abs", "prod",
		"tolist", "item", "dump", "dumps", "format", "join", "write", "get", "keys", "items", "asdict",
	}
)

// reducesByChunk guesses whether a program takes stored arrays only chunk by chunk, so that it
// needs no cache of them. Singles says that some hold float32. A wrong guess costs one attempt.
func reducesByChunk(module *syntax.Module, singles bool) bool {
	byChunk := true
	for _, stmt := range module.Body {
		syntax.Walk(stmt, func(node syntax.Node) bool {
			if subscript, ok := node.(*syntax.Subscript); ok {
				byChunk = byChunk && takesFixedBox(subscript)
			} else if name, _ := methodCall(node); name != "" {
				singles = singles && !holds(node, isConversion)
				byChunk = byChunk && callKeepsToChunks(node.(*syntax.Call), name, singles)
			}
			return byChunk
		})
	}
	return byChunk
}

func callKeepsToChunks(call *syntax.Call, name string, singles bool) bool {
	axis := keyword(call, "axis")
	switch {
	case axis != nil && holds(axis, isZero):
		return false
	case slices.Contains(sums, name):
		return holds(call, isTest) || axis == nil && (!singles || keyword(call, "dtype") != nil)
	}
	return slices.Contains(unordered, name) || slices.Contains(tests, name) || slices.Contains(harmless, name)
}

// takesFixedBox reports whether a subscript is a box with constant sides, a member by name or a length.
func takesFixedBox(subscript *syntax.Subscript) bool {
	if of, ok := subscript.Value.(*syntax.Attribute); ok && slices.Contains([]string{"shape", "chunks", "argv"}, of.Attr) {
		return true
	}
	keys := []syntax.Expr{subscript.Slice}
	if tuple, ok := subscript.Slice.(*syntax.Tuple); ok {
		keys = tuple.Elts
	}
	return !slices.ContainsFunc(keys, func(key syntax.Expr) bool {
		if constant, ok := key.(*syntax.Constant); ok {
			_, place := constant.Value.(int64)
			return place
		}
		_, slice := key.(*syntax.Slice)
		return !slice || holds(key, isVariable)
	})
}

func isVariable(node syntax.Node) bool {
	_, ok := node.(*syntax.Name)
	return ok
}

func keyword(call *syntax.Call, name string) syntax.Expr {
	if i := slices.IndexFunc(call.Keywords, func(k *syntax.Keyword) bool { return k.Arg == name }); i >= 0 {
		return call.Keywords[i].Value
	}
	return nil
}

func isZero(node syntax.Node) bool {
	constant, ok := node.(*syntax.Constant)
	return ok && constant.Value == int64(0)
}

func isConversion(node syntax.Node) bool {
	name, _ := methodCall(node)
	return name == "astype"
}

func isTest(node syntax.Node) bool {
	_, compares := node.(*syntax.Compare)
	name, _ := methodCall(node)
	return compares || slices.Contains(tests, name)
}
