package vm_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/skilleffect/skilleffect/internal/job"
)

const oracle = `
import sys, warnings
warnings.simplefilter("ignore")
for line in sys.stdin.read().split("\n"):
    try:
        print(repr(eval(line)))
    except Exception as e:
        print(type(e).__name__ + "!", repr(str(e)))
`

// TestAgainstCPython evaluates seeded expressions here and in the Python that SKILLEFFECT_PYTHON names.
func TestAgainstCPython(t *testing.T) {
	python := os.Getenv("SKILLEFFECT_PYTHON")
	if python == "" {
		t.Skip("SKILLEFFECT_PYTHON is not set")
	}
	for _, family := range []struct {
		name string
		next func(source) string
	}{
		{"arithmetic", source.arithmetic}, {"operands", source.operands}, {"format", source.format},
		{"percent", source.percent}, {"template", source.template}, {"slices", source.slices},
	} {
		t.Run(family.name, func(t *testing.T) {
			s, lines := source{rand.New(rand.NewPCG(1, 2))}, make([]string, 10_000)
			for i := range lines {
				lines[i] = family.next(s)
			}
			command := exec.CommandContext(t.Context(), python, "-X", "utf8", "-c", oracle)
			command.Stdin = strings.NewReader(strings.Join(lines, "\n"))
			answers, err := command.Output()
			if err != nil {
				t.Fatal(err)
			}
			compareAnswers(t, lines, strings.Split(string(answers), "\n"))
		})
	}
}

func compareAnswers(t *testing.T, lines, answers []string) {
	abstained, wrong := 0, 0
	for i, line := range lines {
		want := answers[i]
		program := "try:\n print(repr(" + line + "))\nexcept Exception as e:\n print(type(e).__name__ + '!'%s)\n"
		result, got := run(t.Context(), strings.Replace(program, "'!'%s", "'!', repr(str(e))", 1), 0)
		if result.Outcome == job.Abstained {
			// The class of an exception must be right even where its text is not reproduced.
			result, got = run(t.Context(), strings.Replace(program, "'!'%s", "'!'", 1), 0)
			want = strings.SplitAfter(want, "!")[0]
		}
		if result.Outcome == job.Abstained {
			abstained++
		} else if got != want+"\n" {
			t.Errorf("%s\n got %.200q %v\nwant %.200q", line, got, result.Diagnostics, want)
			if wrong++; wrong == 12 {
				t.FailNow()
			}
		}
	}
	if t.Logf("abstained on %d of %d", abstained, len(lines)); abstained > len(lines)/4 {
		t.Error("that is too many for the comparison to mean much")
	}
}

// source writes random expressions.
type source struct{ *rand.Rand }

func (s source) pick(options ...string) string { return options[s.IntN(len(options))] }

func (s source) word(words string) string { return s.pick(strings.Fields(words)...) }

func (s source) maybe(words string) string { return s.pick("", "", s.word(words)) }

func (s source) integer() string {
	return s.pick(
		strconv.Itoa(s.IntN(21)-10), strconv.Itoa(s.IntN(2e7)-1e7), strconv.FormatInt(int64(s.Uint64())>>s.IntN(40), 10),
		fmt.Sprintf("%s2**%s%+d", s.maybe("-"), s.word("31 32 53 62 63 64 100 1030"), s.IntN(5)-2), s.word("True False 0 -1"),
	)
}

func (s source) float() string {
	f := []float64{math.Float64frombits(s.Uint64()), s.NormFloat64() * math.Pow10(s.IntN(40)-20), float64(s.IntN(4000)-2000) / 8, float64(s.IntN(1e6)) / 1000}[s.IntN(4)]
	if math.IsNaN(f) || s.IntN(8) == 0 {
		return s.word("0.0 -0.0 1.0 -1.0 0.5 1e999 -1e999 1e999-1e999 1e16 1e15 1e-4 1e-5 -1e-9 5e-324 9007199254740992.0 9223372036854775808.0 999999.5")
	}
	return strconv.FormatFloat(f, 'e', -1, 64)
}

func (s source) number() string { return "(" + s.pick(s.integer(), s.float()) + ")" }

func (s source) text() string {
	return s.word(`'' 'a' 'abc' 'héllo' '日本語テキスト' "it's" '"\'\\' '\t\n\x00\x7f\x85\xa0\xad' '\u200b\U0001f600\U000e0001'`)
}

func (s source) any() string {
	return s.pick(s.text(), s.word("0 2 -1 1.5 True None b'a' [] [1,2] [1,'a'] () (1,2) (1.0,) {} {1:2} {'a':[1]} {1} set() frozenset([1]) range(3) {1:2}.keys() {1:2}.values()"),
		s.word("0 1 2.0 [1] (1,) ([],) None"))
}

func (s source) arithmetic() string {
	switch s.IntN(8) {
	case 0:
		return s.number() + s.word("** << >>") + "(" + strconv.Itoa(s.IntN(90)-10) + ")"
	case 1:
		return s.word("- + ~ abs") + s.number()
	case 2:
		return "(" + s.float() + ")**(" + s.pick(s.float(), "0.5", "2", "1/3") + ")"
	}
	return s.number() + s.word("+ - * / // % / // % & | ^ == != < <= > >=") + s.number()
}

func (s source) operands() string {
	x, y := "("+s.any()+")", "("+s.any()+")"
	return s.pick(x+s.word("+ - * / // % ** @ & | ^ << == != < >=")+y, x+" in "+y, x+"["+y+"]", s.word("- ~ len bool")+x, "{"+x+":1,"+y+":2}")
}

func (s source) format() string {
	spec := s.maybe("< > ^ = *< 0= 0> é^ *= 0<") + s.maybe("+ - + _") + s.pick("", "", "", "", "z", " ") + s.maybe("#") + s.maybe("0") +
		s.maybe("1 5 8 9 12 20") + s.maybe(", , _") + s.maybe(".0 .1 .2 .3 .6 .17 .25") + s.pick("", s.word("d f f e g G E F % n x X o b c s r"))
	return "format(" + s.pick(s.number(), s.number(), s.number(), s.text(), s.any()) + ", '" + spec + "')"
}

func (s source) percent() string {
	field := func() string {
		return "%" + s.pick("", "", "", "", "", "(k)") + s.maybe("- + # 0") + s.pick("", "", " ", "0") + s.maybe("1 6 14 14 *") + s.maybe(". .0 .2 .9") + s.word("s s r a d d i f f e g G x X o c % ld y")
	}
	one := s.pick(s.number(), s.number(), s.any())
	return "'é" + field() + s.pick("", "", "", "%%", field()) + "' % " + s.pick("("+one+")", "("+one+",)", "(-7,"+one+")", "{'k':"+one+"}")
}

func (s source) template() string {
	field := func() string {
		return s.pick("{"+s.pick("", s.word("0 1 2 5 k z k[0] k[a] 2[1] 00"))+s.maybe("!r !s !a")+s.maybe(": :>8 :.2f :{} :{1} :^{w}.{w} :,")+"}", s.word("{{ }} x {} {0} x {} é }"))
	}
	return "'" + field() + field() + "'.format(" + s.word("-3 12 2.5 -0.125 True") + ", 7, " + s.text() + ", k=" + s.any() + ", w=4)"
}

func (s source) slices() string {
	bound := func() string { return s.pick("", strconv.Itoa(s.IntN(17)-8), s.word("None 0 1 -1 2**70 -2**70 True")) }
	sequence := s.pick(s.text(), s.word("[0,1,2,3,4] (0,1,2) b'abcd' range(7) range(9,-4,-3) [] ('é'*70+'abc')"))
	if s.IntN(4) == 0 {
		return sequence + "[" + strconv.Itoa(s.IntN(17)-8) + "]"
	}
	return sequence + "[" + bound() + ":" + bound() + ":" + bound() + "]"
}
