package pandas_test

import (
	"strconv"
	"testing"
	"unicode/utf8"

	"github.com/skilleffect/skilleffect/internal/job"
)

// Any text is answered, raises or abstains.
func FuzzQuery(f *testing.F) {
	for _, seed := range []string{"amount > @k & `status` in [1, 2]", "not 1 < id.abs() <= -3 | region == 'a", "total = id // 0", "`", "@", "__quoted_0", "(id,)[0]"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, expression string) {
		if !utf8.ValidString(expression) {
			t.Skip()
		}
		for _, method := range []string{"query", "eval"} {
			result, _ := run(t, &source{rows: 20}, "k = 3\nprint(df."+method+"("+strconv.Quote(expression)+"))")
			if result.Outcome == job.Failed {
				t.Fatalf("%s(%q): %v", method, expression, result.Diagnostics)
			}
		}
	})
}
