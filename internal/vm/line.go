package vm

import (
	"unsafe"

	"github.com/skilleffect/skilleffect/internal/lib/pystr"
	"github.com/skilleffect/skilleffect/internal/syntax"
)

// maxLent is the longest text that is worth a buffer that is used again.
const maxLent = 128 << 10

// Line stands for a str in a variable that is Parsed. Its text is good until it is filled again.
type Line struct {
	buffer   []byte
	from, to int
}

// Type implements Value.
func (*Line) Type() *Type { return StrType }

// Text is the str that l stands for.
func (l *Line) Text() string {
	return unsafe.String(unsafe.SliceData(l.buffer), len(l.buffer))[l.from:l.to]
}

// Line returns a copy of text, which may be a view of a buffer, as the loan's value.
func (l Loan) Line(t *Thread, text string) Value {
	if l.Use == Examined {
		return l.Fill(t, len(text), func(room []byte) []byte { return append(room, text...) })
	} else if l.Use != Parsed || len(text) > maxLent {
		return t.Word(text)
	}
	line, ok := (*l.variable).(*Line)
	if !ok {
		if line, t.spareLine = t.spareLine, nil; line == nil {
			line = new(Line)
		}
	}
	line.buffer = append(line.buffer[:0], text...)
	line.from, line.to = 0, len(text)
	return line
}

// lineSite is a variable, perhaps stripped: line, line.strip() or line.rstrip("\n").
type lineSite struct {
	name *syntax.Name
	side pystr.Side
	// chars is "" for white space.
	chars string
}

func lineSiteOf(node syntax.Expr) (site lineSite) {
	if receiver, args := methodCall(node, "strip lstrip rstrip"); receiver != nil {
		if len(args) == 1 {
			if constant, ok := args[0].(*syntax.Constant); ok {
				site.chars, _ = constant.Value.(string)
			}
		}
		if len(args) > 0 && site.chars == "" {
			return lineSite{}
		}
		switch node.(*syntax.Call).Func.(*syntax.Attribute).Attr {
		case "lstrip":
			site.side = pystr.Left
		case "rstrip":
			site.side = pystr.Right
		default:
			site.side = pystr.Both
		}
		node = receiver
	}
	site.name, _ = node.(*syntax.Name)
	return site
}

func (s *lineSite) strip(text string, side pystr.Side) string {
	if s.chars != "" {
		return pystr.StripChars(text, s.chars, side)
	}
	return pystr.Strip(text, side)
}

// text is the site's value, unless its variable holds something other than a str. Borrowed says that it must not be kept.
func (s *lineSite) text(t *Thread, f *frame) (text string, borrowed, ok bool) {
	switch v := (*t.slot(f, s.name.Sym)).(type) {
	case *Line:
		text, borrowed = v.Text(), true
	case Str:
		text = string(v)
	default:
		return "", false, false
	}
	if s.side != 0 {
		text = s.strip(text, s.side)
	}
	return text, borrowed, true
}

// blankTest lets "if line.strip()" leave a line on loan.
func (c *compiler) blankTest(node syntax.Expr, general condition) condition {
	t, site := c.t, lineSiteOf(node)
	if site.name == nil || c.useOf(site.name) != Parsed {
		return general
	}
	return func(f *frame) bool {
		if text, _, ok := site.text(t, f); ok {
			return text != ""
		}
		return general(f)
	}
}

// stripping lets "line = line.strip()" leave a line on loan.
func (c *compiler) stripping(target, source syntax.Expr, general statement) statement {
	t, site := c.t, lineSiteOf(source)
	if c.useOf(target) != Parsed || !sameName(target, site.name) {
		return general
	}
	return func(f *frame) flow {
		line, ok := (*t.slot(f, site.name.Sym)).(*Line)
		if !ok {
			return general(f)
		}
		line.from = line.to - len(site.strip(line.Text(), site.side&pystr.Left))
		line.to = line.from + len(site.strip(line.Text(), site.side&pystr.Right))
		return flowNext
	}
}

// parsedLine returns the variable in what looks like json.loads(line) or loads(line.strip()), or nil.
func parsedLine(node syntax.Expr) syntax.Expr {
	call, ok := node.(*syntax.Call)
	if !ok || len(call.Args) != 1 || len(call.Keywords) > 0 {
		return nil
	}
	if root, member := calleeOf(call.Func); root == nil || member != "loads" && (member != "" || root.ID != "loads") {
		return nil
	}
	if name := lineSiteOf(call.Args[0]).name; name != nil {
		return name
	}
	return nil
}

// calleeOf takes apart "name" and "name.member".
func calleeOf(node syntax.Expr) (root *syntax.Name, member string) {
	if attribute, ok := node.(*syntax.Attribute); ok {
		node, member = attribute.Value, attribute.Attr
	}
	root, _ = node.(*syntax.Name)
	return root, member
}

// builtinAt returns the library's function that root.member, or root alone, is, or nil.
func builtinAt(root Value, member string) *Builtin {
	if module, ok := root.(*Namespace); ok {
		return module.Member(member)
	}
	builtin, _ := root.(*Builtin)
	return choose(member == "", builtin, nil)
}

// Parser is a function of one str, which it must copy if it is borrowed. It does not raise, and returns nil to leave the call to Call.
type Parser func(text string, borrowed bool, loan Loan) Value

// ParserOf returns a function's Parser, or nil.
func ParserOf(t *Thread, function Value) Parser {
	if builtin, _ := function.(*Builtin); builtin != nil && builtin.Parse != nil {
		return builtin.Parse(t)
	}
	return nil
}

// borrowing is an expression whose value may be on loan.
type borrowing func(f *frame, loan Loan) Value

// borrowing compiles an expression whose value goes straight to whoever asked for a loan.
func (c *compiler) borrowing(node syntax.Expr) borrowing {
	if parsedLine(node) == nil {
		value := c.expr(node)
		return func(f *frame, _ Loan) Value { return value(f) }
	}
	c.enter(node)
	defer c.leave()
	call := node.(*syntax.Call)
	t, general, site := c.t, c.call(call), lineSiteOf(call.Args[0])
	root, member := calleeOf(call.Func)
	var module *Namespace
	var builtin *Builtin
	var parse Parser
	return func(f *frame, loan Loan) Value {
		v := *t.slot(f, root.Sym)
		if now, _ := v.(*Namespace); now == nil || now != module {
			if found := builtinAt(v, member); found != builtin {
				builtin, parse = found, ParserOf(t, found)
			}
			module = now
		}
		if parse != nil {
			if text, borrowed, ok := site.text(t, f); ok {
				t.pos = call.Pos
				if v := parse(text, borrowed, loan); v != nil {
					return v
				}
			}
		}
		return general(f)
	}
}

// parsing compiles a call that parsedLine has found, whose value goes to no variable.
func (c *compiler) parsing(n *syntax.Call) expression {
	parse, loan := c.borrowing(n), Loan{}
	if !c.t.uses.glancing[n] {
		return func(f *frame) Value { return parse(f, loan) }
	}
	loan = Loan{Subscripted, new(Value)}
	return func(f *frame) Value {
		*loan.variable = parse(f, loan)
		return *loan.variable
	}
}

// LineSource is an iterator that can give its strs, none of them empty, without making them.
type LineSource interface {
	// HasLines reports whether NextLine may be used.
	HasLines() bool
	// NextLine returns text that is good until the source is next used, or "" at the end.
	NextLine(t *Thread) string
}

// Lines returns an iterator as a LineSource, or nil.
func Lines(it Iterator) LineSource {
	if source, ok := it.(LineSource); ok && source.HasLines() {
		return source
	}
	return nil
}

// ParsedLines is a LineSource that may have parsed its lines already.
type ParsedLines interface {
	// Parses reports whether NextParsed gives what a function would.
	Parses(function *Builtin) bool
	// NextParsed returns the value of the next line, or else takes no line and returns nil.
	NextParsed(t *Thread, loan Loan) Value
}
