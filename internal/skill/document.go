package skill

import (
	"slices"
	"sort"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/util"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/syntax"
)

// line is a line of the skill, less the indent characters that Markdown or a prompt put before code.
type line struct {
	number, indent int
	text           string
}

// document is a skill's Python blocks, and all its other lines. Those include the front matter.
type document struct {
	examples [][]line
	prose    []line
}

func parse(raw []byte) (*document, error) {
	if mem.Bytes(len(raw)) > MaxBytes {
		return nil, overLimit("the skill is larger than the limit of %v", MaxBytes)
	}
	decoded, _, err := transform.String(unicode.BOMOverride(unicode.UTF8.NewDecoder()), string(raw))
	if err != nil || strings.ContainsRune(decoded, 0) {
		return nil, job.Declinef(job.Rejected, job.CodeSyntax, "the skill is not text").WithHint("name its SKILL.md, saved as UTF-8")
	}
	source := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(decoded)
	lines := strings.Split(source, "\n")
	starts := make([]int, len(lines)+1)
	for i, text := range lines {
		starts[i+1] = starts[i] + len(text) + 1
		if nesting(text) > maxNesting {
			return nil, overLimit("line %d nests quotes and lists more than %d deep", i+1, maxNesting)
		}
	}
	var d document
	inExample := map[int]bool{}
	markdown := []byte(source)
	_ = ast.Walk(blockParser().Parse(markdown), func(node ast.Node, entering bool) (ast.WalkStatus, error) { // the walker never fails
		code, ok := node.(*ast.CodeBlock)
		if !ok || !entering {
			return ast.WalkContinue, nil
		}
		var block []line
		for _, segment := range code.Value.Segments() {
			number, text := sort.SearchInts(starts, segment.Start+1), strings.TrimSuffix(segment.Str(markdown), "\n")
			block = append(block, line{number, max(0, len(lines[number-1])-len(text)), text})
		}
		language, _ := code.Language(markdown)
		if program := dedent(withoutPrompts(block)); len(program) > 0 && isPython(language, program) {
			d.examples = append(d.examples, program)
			for _, l := range block {
				inExample[l.number] = true
			}
		}
		return ast.WalkContinue, nil
	})
	if len(d.examples) > maxExamples {
		return nil, overLimit("the skill has %d examples and the limit is %d", len(d.examples), maxExamples)
	}
	for i, text := range lines {
		if !inExample[i+1] && text != "" {
			d.prose = append(d.prose, line{number: i + 1, text: text})
		}
	}
	return &d, nil
}

// blockParser finds code blocks. It leaves out HTML, since skills wrap examples in tags of their own.
func blockParser() parser.Parser {
	var blocks []util.PrioritizedValue[parser.BlockParser]
	for priority, block := range []parser.BlockParser{
		parser.NewSetextHeadingParser(), parser.NewThematicBreakParser(), parser.NewListParser(), parser.NewListItemParser(), parser.NewCodeBlockParser(),
		parser.NewATXHeadingParser(), parser.NewFencedCodeBlockParser(), parser.NewBlockquoteParser(), parser.NewParagraphParser(),
	} {
		blocks = append(blocks, util.Prioritized(block, priority))
	}
	return parser.New(parser.WithDefaultParsers(false), parser.WithBlockParsers(blocks...))
}

// nesting is at least the number of quotes and list items that a line opens.
func nesting(text string) int {
	rest := strings.TrimLeft(text, "> \t-+*.)0123456789")
	markers := text[:len(text)-len(rest)]
	return strings.Count(markers, ">") + len(strings.Fields(markers))
}

// isPython takes a block without a language for Python only if it parses and imports something.
func isPython(language string, block []line) bool {
	if language != "" {
		name, _, _ := strings.Cut(strings.Trim(strings.ToLower(language), "{.}"), ":")
		return slices.Contains([]string{"python", "python3", "py", "py3", "pycon"}, name)
	}
	module, err := syntax.Parse(join(block), syntax.DefaultLimits())
	return err == nil && len(importsOf(module.Body)) > 0
}

// withoutPrompts keeps only what was typed, if the block is an interactive session.
func withoutPrompts(block []line) []line {
	first := slices.IndexFunc(block, func(l line) bool { return strings.TrimSpace(l.text) != "" })
	if first < 0 || !strings.HasPrefix(strings.TrimSpace(block[first].text), ">>> ") {
		return block
	}
	var typed []line
	for _, l := range block {
		if text := strings.TrimLeft(l.text, " \t"); strings.HasPrefix(text, ">>> ") || strings.HasPrefix(text, "... ") {
			typed = append(typed, l.cut(len(l.text)-len(text)+len(">>> ")))
		}
	}
	return typed
}

// dedent removes the indent that all lines share. A block of blank lines gives none.
func dedent(block []line) []line {
	shared := -1
	for _, l := range block {
		if rest := strings.TrimLeft(l.text, " \t"); rest != "" && (shared < 0 || len(l.text)-len(rest) < shared) {
			shared = len(l.text) - len(rest)
		}
	}
	if shared < 0 {
		return nil
	}
	flush := make([]line, len(block))
	for i, l := range block {
		flush[i] = l.cut(min(shared, len(l.text)))
	}
	return flush
}

func (l line) cut(width int) line { return line{l.number, l.indent + width, l.text[width:]} }

func join(lines []line) string {
	var source strings.Builder
	for _, l := range lines {
		source.WriteString(l.text + "\n")
	}
	return source.String()
}
