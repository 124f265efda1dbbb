package vm_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/vm"
)

func native(name string, f func(t *vm.Thread)) vm.Member {
	return vm.Member{Name: name, Call: func(t *vm.Thread, _ vm.Args) vm.Value {
		f(t)
		return vm.None
	}}
}

func expect(t *testing.T, result job.Result, outcome job.Outcome, code job.Code, cause string) {
	t.Helper()
	if result.Outcome != outcome || len(result.Diagnostics) != 1 || result.Diagnostics[0].Code != code || !strings.Contains(result.Diagnostics[0].Cause, cause) {
		t.Fatalf("got %s %v, want %s with %s: ...%s...", result.Outcome, result.Diagnostics, outcome, code, cause)
	}
}

func TestTraceback(t *testing.T) {
	result, stdout := run(t.Context(), `def price(row):
    return row['price']
print('before')
try:
    1 / 0
except ZeroDivisionError:
    price({})
`, 0)
	want := `Traceback (most recent call last):
  File "job.py", line 5, in <module>
    1 / 0
ZeroDivisionError: division by zero

During handling of the above exception, another exception occurred:

Traceback (most recent call last):
  File "job.py", line 7, in <module>
    price({})
  File "job.py", line 2, in price
    return row['price']
KeyError: 'price'
`
	expect(t, result, job.Raised, job.CodeRaised, "KeyError: 'price'")
	if diff := cmp.Diff(want, result.Traceback); diff != "" || stdout != "before\n" || result.Diagnostics[0].Line != 2 {
		t.Errorf("stdout %q, diagnostic %v, traceback:\n%s", stdout, result.Diagnostics, diff)
	}
}

func TestEndings(t *testing.T) {
	for _, test := range []struct {
		source  string
		outcome job.Outcome
		code    job.Code
		cause   string
	}{
		{"exit(1)", job.Raised, job.CodeRaised, "SystemExit: 1"},
		{"raise SystemExit('no rows')", job.Raised, job.CodeRaised, "no rows"},
		{"exit(2)", job.Abstained, job.CodeUnsupported, "exit status 2"},
		{"x = (", job.Rejected, job.CodeSyntax, "never closed"},
		{"def f(): f()\nf()", job.Raised, job.CodeRaised, "RecursionError"},
		{"def f(): yield from f()\nlist(f())", job.Raised, job.CodeRaised, "RecursionError"},
		{"x = []\nfor _ in range(10**5): x = [x]\nprint(x)", job.Abstained, job.CodeUnsupported, "nested"},
		{"x = y = ()\nfor _ in range(10**5): x, y = (x,), (y,)\nx == y", job.Abstained, job.CodeUnsupported, "nested"},
		{"x = ()\nfor _ in range(10**5): x = (x,)\n{x}", job.Abstained, job.CodeUnsupported, "nested"},
		{"x = [1]\nfor _ in range(10**5): x = map(abs, x)\nlist(x)", job.Abstained, job.CodeUnsupported, "nested"},
		{"x = [1]\nfor _ in range(10**4): x = (v for v in x)\nlist(x)", job.Raised, job.CodeRaised, "RecursionError"},
		{"e = ValueError()\nfor _ in range(10**5): e = ValueError(e)\nraise e", job.Abstained, job.CodeUnsupported, "nested"},
		{"2 ** 10**12", job.Abstained, job.CodeUnsupported, "bits"},
	} {
		t.Run(test.source, func(t *testing.T) {
			result, _ := run(t.Context(), test.source, 0)
			expect(t, result, test.outcome, test.code, test.cause)
		})
	}
}

func TestStopsPassEveryHandler(t *testing.T) {
	const source = "def g():\n try:\n  yield stop()\n except BaseException:\n  seen()\n finally:\n  seen()\ntry:\n list(g())\nexcept:\n seen()\nfinally:\n seen()"
	for code, stop := range map[job.Code]func(*vm.Thread){
		job.CodeUnsupported:    func(t *vm.Thread) { t.Abstain("no") },
		job.CodeCapacity:       func(t *vm.Thread) { t.Reserve(mem.Unbounded) },
		job.CodeInternal:       func(*vm.Thread) { _ = vm.None.(vm.Int) },
		job.CodeInfrastructure: func(t *vm.Thread) { t.Check(errors.New("disk error")) },
	} {
		result, _ := run(t.Context(), source, 0, native("stop", stop), native("seen", func(*vm.Thread) { t.Errorf("a handler saw %s", code) }))
		if len(result.Diagnostics) != 1 || result.Diagnostics[0].Code != code || result.Diagnostics[0].Line != 3 {
			t.Errorf("got %v, want %s on line 3", result.Diagnostics, code)
		}
	}
}

func TestTimeLimit(t *testing.T) {
	for _, source := range []string{
		"while True: pass", "sum(range(10**18))", "[0 for _ in range(10**18) if False]", "1.5 in range(10**18)",
		"def f(n): return n and f(n-1) + f(n-1)\nf(200)", "x = y = ()\nfor _ in range(200): x, y = (x, x), (y, y)\nx == y",
	} {
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
		result, _ := run(ctx, source, 0)
		cancel()
		expect(t, result, job.Failed, job.CodeTimeout, "time limit")
	}
}

func TestHeapCapacity(t *testing.T) {
	for _, source := range []string{
		"'x' * 10**12", "[0] * 10**18", "list(range(10**9))", "f'{1:1000000000}'", "'%1000000000d' % 1", "{i: i for i in range(10**9)}",
		"s = 'x'\nwhile True: s += s", "x = None\nwhile True: x = (x, 1)", "x = ['a' * 1000] * 1000\nrepr([x] * 1000)",
		"def g():\n yield 1\nheld = []\nwhile True:\n held.append(g())\n next(held[-1])",
	} {
		runtime.GC()
		result, _ := run(t.Context(), source, 4*mem.MiB)
		expect(t, result, job.Failed, job.CodeCapacity, "capacity is 4 MiB")
		if s := result.Shortage; s == nil || s.Capacity != job.CapacityHeap || s.Needed <= 4*mem.MiB {
			t.Errorf("%s: shortage %+v", source, s)
		}
	}
}

func TestGarbageIsNotCounted(t *testing.T) {
	before := runtime.NumGoroutine()
	runtime.GC()
	result, stdout := run(t.Context(), "def g():\n yield 1\n yield 2\nprint(sum(next(g()) + len('x' * 10000) for _ in range(5000)))", 4*mem.MiB)
	if result.Outcome != job.Published || stdout != "50005000\n" {
		t.Errorf("got %v, %q", result, stdout)
	}
	if after := runtime.NumGoroutine(); after > before+2 {
		t.Errorf("%d goroutines became %d", before, after)
	}
}

func TestRestartKeepsWhatWasLearned(t *testing.T) {
	read := native("read", func(t *vm.Thread) {
		if t.Learned("bad") != nil {
			t.Raise(vm.ValueError, "bad row")
		}
		t.Defer(func() {
			t.Learn("bad", true)
			t.Restart()
		})
	})
	result, stdout := run(t.Context(), "print('a' * 20000)\ntry:\n read()\n print('b')\n {}['k']\nexcept ValueError as e:\n print(e)", 0, read)
	if result.Outcome != job.Published || stdout != strings.Repeat("a", 20000)+"\nbad row\n" {
		t.Errorf("got %v and %d bytes", result, len(stdout))
	}
	result, _ = run(t.Context(), "again()", 0, native("again", func(t *vm.Thread) { t.Restart() }))
	expect(t, result, job.Abstained, job.CodeUnsupported, "restarted")
}

func TestProbe(t *testing.T) {
	probe := func(f func(t *vm.Thread) vm.Value) vm.Value {
		return vm.Probe(t.Context(), &vm.Env{Library: library()}, f)
	}
	if got := probe(func(t *vm.Thread) vm.Value { return vm.CallMethod(t, vm.Str("a.csv"), "upper") }); got != vm.Str("A.CSV") {
		t.Errorf("got %v", got)
	}
	for name, f := range map[string]func(*vm.Thread) vm.Value{
		"raises":   func(t *vm.Thread) vm.Value { return vm.Binary(t, vm.Mod, vm.Int(1), vm.Int(0)) },
		"is large": func(t *vm.Thread) vm.Value { return vm.Binary(t, vm.Mul, vm.Str("x"), vm.Int(1e9)) },
		"is slow":  func(t *vm.Thread) vm.Value { return vm.Bool(vm.Contains(t, vm.Range{Stop: 1e18, Step: 1}, vm.None)) },
		"prints":   func(t *vm.Thread) vm.Value { t.Print("x"); return vm.None },
		"panics":   func(*vm.Thread) vm.Value { return vm.None.(vm.Int) },
	} {
		if got := probe(f); got != nil {
			t.Errorf("a probe that %s gave %v", name, got)
		}
	}
}

func TestDictAgreesWithAList(t *testing.T) {
	vm.Probe(t.Context(), &vm.Env{}, func(th *vm.Thread) vm.Value {
		defer func() {
			if thrown := recover(); thrown != nil {
				t.Error(thrown)
			}
		}()
		random := rand.New(rand.NewPCG(3, 4))
		d, model := new(vm.Dict), []vm.Value{}
		for step := range 20_000 {
			key := vm.Value(vm.Int(random.IntN(4 + step/200)))
			if last, _ := d.Last(); last != nil && random.IntN(8) == 0 {
				key = last
			}
			i := slices.Index(model, key)
			switch found := d.Get(th, vm.Float(key.(vm.Int))) != nil; {
			case found != (i >= 0):
				t.Fatalf("step %d: found %v is %v", step, key, found)
			case found:
				d.Delete(th, key)
				model = slices.Delete(model, i, i+1)
			default:
				d.Set(th, key, vm.None)
				model = append(model, key)
			}
			if step%97 == 0 {
				d = d.Copy(th)
				if got := vm.Collect(th, d); !slices.Equal(got, model) {
					t.Fatalf("step %d: got %v, want %v", step, got, model)
				}
			}
		}
		return nil
	})
}

func FuzzFormats(f *testing.F) {
	for _, seed := range []string{"*^+#012,.3f", "%(k)-*.*s", "{0[1].x!r:{}}", "{", "%"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, format string) {
		text := vm.Member{Name: "text", Value: vm.Str(strings.ToValidUTF8(format, "?"))}
		for _, use := range []string{"format(-1.5, text)", "format(7, text)", "text % (1, 2.5)", "text % {'k': 1}", "text.format([1, 2], 3, k='a')"} {
			if result, _ := run(t.Context(), use, 4*mem.MiB, text); result.Outcome == job.Failed && result.Shortage == nil {
				t.Errorf("%s: %v", use, result.Diagnostics)
			}
		}
	})
}
