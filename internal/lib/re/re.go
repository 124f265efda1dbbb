// Package re is the vocabulary of Python's re module, for str patterns. It
// abstains wherever package pyre refuses.
package re

import (
	"strings"

	"github.com/skilleffect/skilleffect/internal/lib/pyre"
	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/vm"
)

var (
	patternType = &vm.Type{Module: "re", Name: "Pattern"}
	flagType    = &vm.Type{Module: "re", Name: "RegexFlag"}
)

type pattern struct{ *pyre.Pattern }

func (pattern) Type() *vm.Type { return patternType }

// flags can be combined and passed, and nothing else.
type flags pyre.Flags

func (flags) Type() *vm.Type { return flagType }

// Bits lets other libraries take the flags.
func (f flags) Bits() pyre.Flags { return pyre.Flags(f) }

func (f flags) Binary(_ *vm.Thread, op vm.Op, other vm.Value, _ bool) vm.Value {
	if g, ok := other.(flags); ok && op == vm.Or {
		return f | g
	}
	return nil
}

// operation is both a method of a pattern and a function that takes the pattern first.
type operation struct {
	name, params string
	returns      *vm.Type
	call         func(t *vm.Thread, p pattern, a vm.Args, first int) vm.Value
}

// Vocabulary lists the audited names.
func Vocabulary() vm.Vocabulary {
	functions := []vm.Member{
		{Name: "compile", Params: "pattern, flags=", Returns: patternType, Effect: vm.Pure, Call: func(t *vm.Thread, a vm.Args) vm.Value { return compile(t, a) }},
		{Name: "escape", Params: "pattern", Returns: vm.StrType, Effect: vm.Pure, Call: escape},
	}
	for _, flag := range []struct {
		name, letter string
		value        pyre.Flags
	}{
		{"IGNORECASE", "I", pyre.IgnoreCase}, {"MULTILINE", "M", pyre.Multiline}, {"DOTALL", "S", pyre.DotAll},
		{"UNICODE", "U", pyre.Unicode}, {"VERBOSE", "X", pyre.Verbose}, {"ASCII", "A", pyre.ASCII},
	} {
		functions = append(functions, vm.Member{Name: flag.name, Value: flags(flag.value)}, vm.Member{Name: flag.letter, Value: flags(flag.value)})
	}
	methods := []vm.Member{{Name: "pattern", Returns: vm.StrType, Get: func(_ *vm.Thread, self vm.Value) vm.Value { return vm.Str(self.(pattern).Source) }}}
	for _, op := range []operation{
		finding("search", pyre.Search), finding("match", pyre.Match), finding("fullmatch", pyre.FullMatch),
		{"findall", "string", vm.ListType, findAll}, {"finditer", "string", nil, findIter}, {"split", "string, maxsplit=", vm.ListType, split},
		{"subn", "repl, string, count=", vm.TupleType, substitute},
		{"sub", "repl, string, count=", vm.StrType, func(t *vm.Thread, p pattern, a vm.Args, first int) vm.Value {
			return substitute(t, p, a, first).(vm.Tuple)[0]
		}},
	} {
		methods = append(methods, vm.Member{Name: op.name, Params: op.params, Returns: op.returns, Effect: vm.Pure, Call: func(t *vm.Thread, a vm.Args) vm.Value {
			return op.call(t, a.Self.(pattern), a, 0)
		}})
		functions = append(functions, vm.Member{Name: op.name, Params: "pattern, " + op.params + ", flags=", Returns: op.returns, Effect: vm.Pure, Call: func(t *vm.Thread, a vm.Args) vm.Value {
			return op.call(t, compile(t, a), a, 1)
		}})
	}
	return vm.Vocabulary{
		Modules: []vm.Module{{Name: "re", Members: functions}},
		Classes: []vm.Class{{Type: patternType, Members: methods}, matchClass()},
	}
}

type cacheKey struct {
	source string
	flags  pyre.Flags
}

const maxCached = 128

// compile reads the pattern from the first parameter and the flags from the last.
func compile(t *vm.Thread, a vm.Args) pattern {
	last := len(a.At) - 1
	if p, ok := a.At[0].(pattern); ok && a.At[last] == nil {
		return p
	}
	set, ok := a.At[last].(flags)
	if !ok {
		set = flags(a.Int(t, last, 0))
	}
	key := cacheKey{a.Str(t, 0, ""), pyre.Flags(set)}
	cache := vm.Local(t, cacheKey{}, func() map[cacheKey]pattern { return map[cacheKey]pattern{} })
	p, ok := cache[key]
	if !ok {
		compiled, err := pyre.Compile(key.source, key.flags)
		check(t, err)
		if len(cache) == maxCached {
			clear(cache)
		}
		t.Reserve(64 * mem.KiB)
		p = pattern{compiled}
		cache[key] = p
	}
	return p
}

func check(t *vm.Thread, err error) {
	if err != nil {
		t.AbstainHint("simplify the pattern, or use the methods of str", "this regular expression is not supported: %v", err)
	}
}

func subject(t *vm.Thread, a vm.Args, i int) string {
	if v := a.At[i]; vm.IsCore(v) && v.Type() != vm.StrType && v.Type() != vm.BytesType {
		t.Raise(vm.TypeError, "expected string or bytes-like object, got '%s'", v.Type().Name)
	}
	return a.Str(t, i, "")
}

func finding(name string, mode pyre.Mode) operation {
	return operation{name, "string", nil, func(t *vm.Thread, p pattern, a vm.Args, first int) vm.Value {
		text := subject(t, a, first)
		spans, err := p.Find(text, mode)
		if check(t, err); spans == nil {
			return vm.None
		}
		return &match{p.Pattern, text, spans}
	}}
}

func findIter(t *vm.Thread, p pattern, a vm.Args, first int) vm.Value {
	text := subject(t, a, first)
	next := p.Scan(text)
	return vm.NewIterator(vm.IteratorType, func() vm.Value {
		spans, err := next()
		if check(t, err); spans == nil {
			return nil
		}
		return &match{p.Pattern, text, spans}
	})
}

func findAll(t *vm.Thread, p pattern, a vm.Args, first int) vm.Value {
	found := vm.NewList()
	for v := range vm.Iterate(t, findIter(t, p, a, first)) {
		if m := v.(*match); len(p.Names) <= 2 {
			found.Append(t, m.group(len(p.Names)-1, vm.Str("")))
		} else {
			found.Append(t, m.groups(vm.Str("")))
		}
	}
	return found
}

// limit reads a count for which zero means all.
func limit(t *vm.Thread, a vm.Args, i int) int {
	if a.Int(t, i, 0) < 0 {
		a.Unsupported(t, i)
	}
	return a.Int(t, i, 0)
}

func split(t *vm.Thread, p pattern, a vm.Args, first int) vm.Value {
	text, left, parts, done := subject(t, a, first), limit(t, a, first+1), vm.NewList(), 0
	for v := range vm.Iterate(t, findIter(t, p, a, first)) {
		m := v.(*match)
		parts.Append(t, vm.Str(text[done:m.spans[0]]))
		parts.Extend(t, m.groups(vm.None))
		if done, left = m.spans[1], left-1; left == 0 {
			break
		}
	}
	parts.Append(t, vm.Str(text[done:]))
	return parts
}

func substitute(t *vm.Thread, p pattern, a vm.Args, first int) vm.Value {
	var template pyre.Template
	if !vm.IsCallable(a.At[first]) {
		var err error
		template, err = p.Template(a.Str(t, first, ""))
		check(t, err)
	}
	text := subject(t, a, first+1)
	result, count, err := p.Replace(text, limit(t, a, first+2), func(spans []int) (replacement string) {
		if template != nil {
			replacement = template.Expand(text, spans)
		} else if s, ok := vm.AsStr(vm.Call(t, a.At[first], &match{p.Pattern, text, spans})); ok {
			replacement = s
		} else {
			t.Abstain("a replacement function that does not return a str is not supported")
		}
		t.Tick()
		t.Reserve(mem.Bytes(len(replacement)))
		return replacement
	})
	check(t, err)
	return vm.Tuple{vm.Str(result), vm.Int(count)}
}

func escape(t *vm.Thread, a vm.Args) vm.Value {
	var out strings.Builder
	t.Reserve(mem.Bytes(len(a.Str(t, 0, ""))).Times(2))
	for _, r := range a.Str(t, 0, "") {
		if strings.ContainsRune("()[]{}?*+-|^$\\.&~# \t\n\r\v\f", r) {
			out.WriteByte('\\')
		}
		out.WriteRune(r)
	}
	return vm.Str(out.String())
}
