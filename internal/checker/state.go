package checker

import (
	"slices"

	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/relations"
	"github.com/skilleffect/skilleffect/internal/syntax"
)

// A plan that will keep or spill much of a large table gets more state, since scratch is read and written
// in larger pieces and fewer rounds. Whether it will is a guess from the program's words, and changes no result.
const (
	ampleState = 12 * mem.MiB
	// ampleBound is the bound past which the state is not raised.
	ampleBound = 26 * mem.MiB
)

// largeTables is what is known of the inputs that would not fit the state if they were kept.
type largeTables struct {
	columns []string
	// varied are the columns that seem to have many distinct values.
	varied []string
	count  int
}

func (l *largeTables) add(lowered relations.Lowered) {
	if lowered.Large {
		l.columns, l.varied, l.count = append(l.columns, lowered.Attributes...), append(l.varied, lowered.Varied...), l.count+1
	}
}

// keptBy reports whether a program seems to keep or spill columns of the tables.
func (l *largeTables) keptBy(module *syntax.Module) (kept bool) {
	if l.count == 0 {
		return false
	}
	// A sort of which only the first rows are taken is a top-k.
	topK := map[syntax.Expr]bool{}
	for _, stmt := range module.Body {
		syntax.Walk(stmt, func(node syntax.Node) bool {
			if loop, ok := node.(*syntax.For); ok {
				name, _ := methodCall(loop.Iter)
				kept = kept || name == "groupby"
			}
			name, receiver := methodCall(node)
			if name == "head" {
				topK[receiver] = true
			} else if name != "" {
				call := node.(*syntax.Call)
				kept = kept || l.keptByCall(call, name, receiver, topK[call])
			}
			return !kept
		})
	}
	return kept
}

func (l *largeTables) keptByCall(call *syntax.Call, name string, receiver syntax.Expr, topK bool) bool {
	switch name {
	case "median", "quantile", "percentile", "describe", "corr", "cov", "rank", "transform", "duplicated", "drop_duplicates":
		return true
	case "merge", "join":
		return l.count > 1
	case "groupby", "group_by", "pivot_table":
		return argumentsName(call, l.varied)
	case "value_counts", "unique", "nunique", "n_unique", "mode":
		_, whole := receiver.(*syntax.Name)
		return whole || names(receiver, l.varied)
	case "sort_values", "sort":
		return !topK && !ofGroups(receiver) && (argumentsName(call, l.columns) || names(receiver, l.columns))
	}
	return false
}

// methodCall returns an empty name for any other node.
func methodCall(node syntax.Node) (name string, receiver syntax.Expr) {
	if call, ok := node.(*syntax.Call); ok {
		if method, ok := call.Func.(*syntax.Attribute); ok {
			return method.Attr, method.Value
		}
	}
	return "", nil
}

// maxGlance is how many nodes of an expression are looked at, so that a long chain of calls costs no more than its length.
const maxGlance = 64

// holds reports whether test is true of one of the first nodes of e.
func holds(e syntax.Node, test func(syntax.Node) bool) (found bool) {
	seen := 0
	syntax.Walk(e, func(node syntax.Node) bool {
		seen++
		found = found || seen <= maxGlance && test(node)
		return !found && seen < maxGlance
	})
	return found
}

func ofGroups(e syntax.Expr) bool {
	return holds(e, func(node syntax.Node) bool {
		name, _ := methodCall(node)
		return name == "groupby" || name == "group_by" || name == "value_counts"
	})
}

func names(e syntax.Node, columns []string) bool {
	return holds(e, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.Constant:
			text, ok := n.Value.(string)
			return ok && slices.Contains(columns, text)
		case *syntax.Attribute:
			return slices.Contains(columns, n.Attr)
		}
		return false
	})
}

func argumentsName(call *syntax.Call, columns []string) bool {
	return slices.ContainsFunc(call.Args, func(e syntax.Expr) bool { return names(e, columns) }) ||
		slices.ContainsFunc(call.Keywords, func(k *syntax.Keyword) bool { return k.Arg != "values" && names(k.Value, columns) })
}
