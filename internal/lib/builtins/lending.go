package builtins

import "github.com/skilleffect/skilleffect/internal/vm"

// These iterators pass a loan on to their source. Each calls Descend, since they can be wrapped around each other without end.

// enumeration is what enumerate returns. Its source is nil once it has ended.
type enumeration struct {
	source vm.Iterator
	count  int
}

func (*enumeration) Type() *vm.Type { return vm.IteratorType }

func (e *enumeration) Next(t *vm.Thread) vm.Value {
	if index, v := e.NextPair(t); index != nil {
		return vm.NewPair(index, v)
	}
	return nil
}

// NextPair implements vm.PairIterator.
func (e *enumeration) NextPair(t *vm.Thread) (index, v vm.Value) { return e.LendPair(t, vm.Loan{}) }

// LendPair implements vm.PairLending.
func (e *enumeration) LendPair(t *vm.Thread, loan vm.Loan) (index, v vm.Value) {
	if e.source == nil {
		return nil, nil
	}
	t.Descend()
	v = vm.Lend(t, e.source, loan)
	if t.Ascend(); v == nil {
		e.source = nil
		return nil, nil
	}
	e.count++
	return t.Int(e.count - 1), v
}

// mapped is a map over one iterator. Its source is nil once it has ended.
type mapped struct {
	function vm.Value
	source   vm.Iterator
	// parse and lines are the function and the source, if they are of those kinds.
	parse vm.Parser
	lines vm.LineSource
	// parsed is lines too, if that may have done the function's work.
	parsed vm.ParsedLines
}

func newMapped(t *vm.Thread, function vm.Value, source vm.Iterator) *mapped {
	m := &mapped{function: function, source: source, parse: vm.ParserOf(t, function), lines: vm.Lines(source)}
	if parsed, ok := m.lines.(vm.ParsedLines); ok && m.parse != nil && parsed.Parses(function.(*vm.Builtin)) {
		m.parsed = parsed
	}
	return m
}

func (*mapped) Type() *vm.Type { return vm.IteratorType }

func (m *mapped) Next(t *vm.Thread) vm.Value { return m.Lend(t, vm.Loan{}) }

// Lend implements vm.Lending.
func (m *mapped) Lend(t *vm.Thread, loan vm.Loan) (v vm.Value) {
	if m.source == nil {
		return nil
	}
	if m.parsed != nil {
		if v = m.parsed.NextParsed(t, loan); v != nil {
			return v
		}
	}
	t.Descend()
	if m.parse == nil || m.lines == nil {
		if v = m.source.Next(t); v != nil {
			v = vm.Call1(t, m.function, v)
		}
	} else if line := m.lines.NextLine(t); line != "" {
		if v = m.parse(line, true, loan); v == nil {
			v = vm.Call1(t, m.function, t.Word(line))
		}
	}
	if t.Ascend(); v == nil {
		m.source = nil
	}
	return v
}

// View implements vm.Viewer, for list(map(json.loads, f)).
func (m *mapped) View(t *vm.Thread) *vm.List {
	lines, parses := m.source.(vm.LineParser)
	if parser, ok := m.function.(*vm.Builtin); ok && parses {
		return lines.ParseLines(t, parser, false)
	}
	return nil
}
