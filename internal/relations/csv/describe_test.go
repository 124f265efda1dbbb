package csv

import (
	"testing"

	"github.com/skilleffect/skilleffect/internal/relations"
	"github.com/skilleffect/skilleffect/internal/syntax"
)

func FuzzDescribe(f *testing.F) {
	for _, head := range []string{"a,b\n1,2\n", "\xff\xfea\x00", "t;;\n\"a\nb\";1,5;\n", "\n", "x"} {
		f.Add([]byte(head), true)
	}
	f.Fuzz(func(t *testing.T, head []byte, whole bool) {
		for _, description := range (Relation{}).Describe(relations.Sample{Path: "a.csv", Head: head, Whole: whole}) {
			if _, err := syntax.Parse(description.Program, syntax.DefaultLimits()); err != nil {
				t.Fatalf("%v in\n%s", err, description.Program)
			}
		}
	})
}
