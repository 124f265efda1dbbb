package registry

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/skilleffect/skilleffect/internal/vm"
)

var update = flag.Bool("update", false, "write docs/reference.md")

const preface = `# Reference

This page lists every module, class and argument that a program may use. Any other abstains.
A parameter that ends in ` + "`=`" + ` is optional. A listed call can still abstain on a value that it does not support.
[The language subset](python.md) covers statements and operators.

The page is made from the tables that the checker and the VM read. To make it again, run
` + "`go test ./internal/relations/registry -update`" + `.
`

func title(n *vm.Namespace) string {
	if n.Class == nil {
		return "Module " + n.Name
	}
	return "Class " + n.Class.String()
}

func entry(m *vm.Builtin) string {
	if m.Call == nil {
		return "`" + m.Name + "`"
	}
	return "`" + m.Name + "(" + m.Params + ")`"
}

func reference() string {
	var page strings.Builder
	page.WriteString(preface)
	// Modules come before classes.
	for _, n := range slices.SortedStableFunc(Library().All(), func(a, b *vm.Namespace) int {
		return cmp.Or(-cmp.Compare(title(a)[0], title(b)[0]), cmp.Compare(title(a), title(b)))
	}) {
		var entries []string
		if n.New != nil {
			entries = append(entries, "`"+n.Class.Name+"("+n.New.Params+")`")
		}
		inherits := false
		for _, m := range n.Members() {
			if m.Class == n.Class {
				entries = append(entries, entry(m))
			} else {
				inherits = true
			}
		}
		if inherits {
			var lacking []string
			for _, m := range Library().Class(n.Class.Base).Members() {
				if n.Member(m.Name) == nil {
					lacking = append(lacking, "`"+m.Name+"`")
				}
			}
			entries = append(entries, strings.TrimSuffix("all of `"+n.Class.Base.String()+"` but "+strings.Join(lacking, ", "), " but "))
		}
		if entries != nil {
			fmt.Fprintf(&page, "\n## %s\n\n- %s\n", title(n), strings.Join(entries, "\n- "))
		}
	}
	return page.String()
}

func TestReferenceIsCurrent(t *testing.T) {
	const name = "../../../docs/reference.md"
	if *update {
		if err := os.WriteFile(name, []byte(reference()), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if page, err := os.ReadFile(name); err != nil || string(page) != reference() {
		t.Errorf("docs/reference.md is out of date (%v); run go test ./internal/relations/registry -update", err)
	}
}
