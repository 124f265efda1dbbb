// Package generated makes tables, and programs that analyse them with pandas,
// numpy and scipy. The same random source always gives the same ones.
//
// A program's output is fully specified by the real libraries: its sorts are
// stable, and numbers that may differ in their last digits are printed on
// lines that start with "~".
package generated

import (
	_ "embed"
	"math/rand/v2"
	"os"
	"strings"
	"sync"
)

//go:embed grammar.txt
var grammarText string

var grammar = sync.OnceValue(func() map[string][]string {
	rules, name := map[string][]string{}, ""
	for line := range strings.Lines(grammarText) {
		switch line = strings.TrimSuffix(line, "\n"); {
		case line == "" || line[0] == '#':
		case line[0] == '\t':
			rules[name] = append(rules[name], strings.Split(line[1:], " ¦ ")...)
		default:
			name = strings.TrimSuffix(line, ":")
		}
	}
	return rules
})

// Program returns a program that reads a Table from the file "t.csv".
func Program(random *rand.Rand) string {
	body := expand(random, "$read\n"+strings.Repeat("$step\n", random.IntN(4))+"$show\n")
	if random.IntN(5) == 0 {
		body = "try:\n    " + strings.ReplaceAll(strings.TrimSpace(body), "\n", "\n    ") + "\nexcept Exception as e:\n    print(type(e).__name__, e)\n"
	}
	return "import numpy as np\nimport pandas as pd\nfrom scipy import stats\n" + body
}

func expand(random *rand.Rand, template string) string {
	return os.Expand(template, func(name string) string {
		if name == "nothing" {
			return ""
		}
		forms := grammar()[name]
		if forms == nil {
			panic("the grammar has no rule " + name)
		}
		return expand(random, pick(random, forms...))
	})
}

func pick[T any](random *rand.Rand, from ...T) T { return from[random.IntN(len(from))] }
