// Package textwrap is the vocabulary of Python's textwrap module.
package textwrap

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/skilleffect/skilleffect/internal/lib/builtins"
	"github.com/skilleffect/skilleffect/internal/lib/pyre"
	"github.com/skilleffect/skilleffect/internal/lib/pystr"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// Vocabulary lists the audited names.
func Vocabulary() vm.Vocabulary {
	const params = "text, width=, *, initial_indent=, subsequent_indent="
	return vm.Vocabulary{Modules: []vm.Module{{Name: "textwrap", Members: []vm.Member{
		{Name: "wrap", Params: params, Returns: vm.ListType, Call: wrap},
		{Name: "fill", Params: params, Returns: vm.StrType, Call: func(t *vm.Thread, a vm.Args) vm.Value {
			return vm.CallMethod(t, vm.Str("\n"), "join", wrap(t, a))
		}},
		{Name: "shorten", Params: "text, width, *, placeholder=", Returns: vm.StrType, Call: shorten},
		{Name: "indent", Params: "text, prefix", Returns: vm.StrType, Call: indent},
	}}}}
}

const blanks = "\t\n\v\f\r"

// breakable matches a run of spaces, a dash between words, or a word up to where it may be broken.
const breakable = ` +|(?<=[\w!"'&.,?])--+(?=\w)|[^ ]+?(?:-(?:(?<=L{2}-)|(?<=L-L-))(?=L-?L)|(?= |\Z)|(?<=[\w!"'&.,?])(?=--+\w))`

type patternKey struct{}

// chunksOf cuts a text whose only whitespace is spaces at each place where a line may end.
func chunksOf(t *vm.Thread, text string) (chunks []string) {
	source := strings.ReplaceAll(breakable, "L", `(?:(?!\d)\w)`)
	if !strings.Contains(text, "-") {
		source = ` +|[^ ]+`
	}
	patterns := vm.Local(t, patternKey{}, func() map[string]*pyre.Pattern { return map[string]*pyre.Pattern{} })
	if patterns[source] == nil {
		pattern, err := pyre.Compile(source, 0)
		t.Check(err)
		patterns[source] = pattern
	}
	for next := patterns[source].Scan(text); ; t.Reserve(vm.ValueSize) {
		spans, err := next()
		if err != nil {
			t.Abstain("wrapping this text is not supported: %v", err)
		} else if spans == nil {
			return chunks
		}
		chunks = append(chunks, text[spans[0]:spans[1]])
	}
}

func length(text string) int { return utf8.RuneCountInString(text) }

func isBlank(chunk string) bool { return pystr.Strip(chunk, pystr.Left) == "" }

// fit takes the chunks of one line from the front, cutting one that fits no line, and leaves out a blank one at its end.
func fit(chunks []string, width int) (line, rest []string) {
	used := 0
	exceeds := func(chunk string, room int) bool { return pystr.Offset(chunk, room) < len(chunk) }
	for len(chunks) > 0 && !exceeds(chunks[0], width-used) {
		line, used, chunks = append(line, chunks[0]), used+length(chunks[0]), chunks[1:]
	}
	if len(chunks) > 0 && exceeds(chunks[0], width) {
		part := chunks[0][:pystr.Offset(chunks[0], width-used)]
		if hyphen := strings.LastIndexByte(part, '-'); hyphen > 0 && strings.Trim(part[:hyphen], "-") != "" {
			part = part[:hyphen+1]
		}
		line, chunks[0] = append(line, part), chunks[0][len(part):]
	}
	if len(line) > 0 && isBlank(line[len(line)-1]) {
		line = line[:len(line)-1]
	}
	return line, chunks
}

func wrap(t *vm.Thread, a vm.Args) vm.Value {
	text, width, prefix, later := a.Str(t, 0, ""), a.Int(t, 1, 70), a.Str(t, 2, ""), a.Str(t, 3, "")
	if width <= max(length(prefix), length(later)) {
		a.Unsupported(t, 1)
	}
	if strings.Contains(text, "\t") {
		text = vm.ToStr(t, vm.CallMethod(t, vm.Str(text), "expandtabs"))
	}
	for _, blank := range blanks {
		text = strings.ReplaceAll(text, string(blank), " ")
	}
	lines := vm.NewList()
	for chunks := chunksOf(t, text); len(chunks) > 0; t.Tick() {
		if lines.Len() > 0 && isBlank(chunks[0]) {
			chunks = chunks[1:]
		}
		var line []string
		if line, chunks = fit(chunks, width-length(prefix)); len(line) > 0 {
			lines.Append(t, vm.Str(prefix+strings.Join(line, "")))
			prefix = later
		}
	}
	return lines
}

func shorten(t *vm.Thread, a vm.Args) vm.Value {
	text, width, placeholder := strings.Join(strings.FieldsFunc(a.Str(t, 0, ""), pystr.Space), " "), a.Int(t, 1, 0), a.Str(t, 2, " [...]")
	if width < max(length(placeholder), 1) {
		a.Unsupported(t, 1)
	}
	if length(text) <= width {
		return vm.Str(text)
	}
	line, _ := fit(chunksOf(t, text), width)
	for i, last := range slices.Backward(line) {
		if kept := strings.Join(line[:i+1], "") + placeholder; !isBlank(last) && length(kept) <= width {
			return vm.Str(kept)
		}
	}
	return vm.Str(pystr.Strip(placeholder, pystr.Left))
}

func indent(t *vm.Thread, a vm.Args) vm.Value {
	var out builtins.Text
	for line := range pystr.Lines(a.Str(t, 0, ""), true) {
		if !isBlank(line) {
			out.Add(t, a.Str(t, 1, ""))
		}
		out.Add(t, line)
	}
	return vm.Str(out.String())
}
