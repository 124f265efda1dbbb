package conformance

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skilleffect/skilleffect/internal/job"
)

// In these, A and B are lists, X and Y elements, and I a small number.
var (
	listMakers = []string{
		`[json.loads(line) for line in open("rows.jsonl")]`,
		`[json.loads(line) for line in open("rows.jsonl") if line]`,
		`[{"n": i, "parts": [i], "sub": {"k": i}} for i in range(60)]`,
	}
	listSteps = []string{
		`A = B[I:]`, `A = B[::-1]`, `A = list(B)`, `A = B + A[:I]`, `A = [r for r in B if r["n"] % 3]`, `A = B`,
		`A = sorted(B, key=lambda r: r["n"] * 7 % 11)`, `A = sorted(B, key=lambda r: (r["n"] % 5, -r["sub"]["k"]))[:I]`,
		`A.sort(key=lambda r: r["n"] % 4, reverse=True)`, `A.reverse()`, `A.append(X)`, `A.extend(B[:I])`, `A.insert(I, X)`, `del A[:I // 9]`,
		`X = A[I]`, `X = A[-I]`, `X = A.pop(0)`, `X = A.pop()`, `X = max(A, key=lambda r: r["n"] % I)`, `X = {"n": I, "parts": [], "sub": {"k": 0}}`,
		`A[I] = X`, `A[I]["n"] += 100`, `A[I]["parts"].append(I)`, `A[I]["sub"] = X["sub"]`, `A[I], A[3] = A[3], A[I]`,
		`X["n"] += 1`, `X["parts"].append(0)`, `X["sub"]["k"] -= 1`, `part = X["parts"]`, `part = A[I]["parts"]`, `part.append(1)`,
		`for e in A: e["n"] += 1`, `for e in A: e["parts"].append(2)`, `for e in A[I:]: e["sub"]["k"] += e["n"]`, `for X in A[:I]: pass`,
		`for e in A: part = e["parts"] if e["n"] == I else part`, `for i in range(len(A)): A[i]["n"] -= A[i - 1]["n"] % 2`,
		`print(X is Y, X is A[I], A[I] is B[I], part is A[I]["parts"], X in A)`, `print(sum(r["n"] + r["sub"]["k"] for r in A), X)`,
	}
)

func randomListProgram(random *rand.Rand) string {
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	source := fmt.Sprintf("import json\na = %s\nb = %s\nx = y = b[0]\npart = []\n", pick(listMakers...), pick(listMakers...))
	for range 1 + random.IntN(7) {
		step := strings.NewReplacer("A", pick("a", "a", "b"), "B", pick("a", "b"), "X", pick("x", "y"), "Y", "y", "I", fmt.Sprint(1+random.IntN(45))).Replace(pick(listSteps...))
		source += "try:\n    " + step + "\nexcept (IndexError, ValueError):\n    print('none')\n"
	}
	return source + "print(a, b, x, y, part)\n"
}

// TestViewsAreLists runs programs that alias and change elements, with their lists in memory and as views.
func TestViewsAreLists(t *testing.T) {
	var rows strings.Builder
	for i := range 60 {
		fmt.Fprintf(&rows, `{"n": %d, "parts": [%[1]d], "sub": {"k": %[1]d}}`+"\n", i)
	}
	dir, random := t.TempDir(), rand.New(rand.NewPCG(5, 6))
	must(t, os.WriteFile(filepath.Join(dir, "rows.jsonl"), []byte(rows.String()), 0o600))
	for range 120 {
		source := randomListProgram(random)
		got := outcomes(t, dir, &job.Proposal{Version: job.Version, Name: "case.py", Source: source})
		if got[0].declined != "" || got[1] != got[0] {
			t.Fatalf("%s\nin memory: %v\nas views: %v", source, got[0], got[1])
		}
	}
}
