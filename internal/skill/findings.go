package skill

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/skilleffect/skilleffect/internal/cli"
	"github.com/skilleffect/skilleffect/internal/relations"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// findings collects evidence, at most one for each line and claim.
type findings struct {
	profiles []*profile
	writers  []string
	evidence map[claim]map[int]Evidence
}

// claim is that a skill calls for a relation, or for one mode of it.
type claim struct {
	relation string
	mode     Mode
}

func newFindings(known []relations.Relation, library *vm.Library) *findings {
	all := profiles(known)
	return &findings{all, writers(library, all), map[claim]map[int]Evidence{}}
}

// note keeps a line as evidence if a mark was found in it, and reports whether one was.
func (f *findings) note(p *profile, mode Mode, l line, mark string) bool {
	if mark == "" {
		return false
	}
	c := claim{p.name, mode}
	if f.evidence[c] == nil {
		f.evidence[c] = map[int]Evidence{}
	}
	if _, known := f.evidence[c][l.number]; !known {
		f.evidence[c][l.number] = Evidence{l.number, mark, excerpt(l.text)}
	}
	return true
}

// inExample gives the modes that an example shows to each relation that it reads, on its own lines or borrowed ones.
func (f *findings) inExample(x examined) {
	for _, p := range f.profiles {
		var scanned []string
		for _, scan := range x.scans {
			if call := scan.Call[strings.LastIndex(scan.Call, ".")+1:] + "("; scan.Relation == p.name && !slices.Contains(scanned, call) {
				scanned = append(scanned, call)
			}
		}
		called, reads := false, map[line]string{}
		for _, l := range slices.Concat(x.borrowed, x.own) {
			if startsWith(l, "#") {
				continue
			}
			mark := p.readerIn(l.text, x.imports)
			if mark == "" && !opensToWrite(l.text) {
				mark = spelled(l.text, scanned)
			}
			if mark != "" && l.number >= x.Line && !startsWith(l, "from ") && strings.Contains(l.text, "(") {
				reads[l] = mark
			}
			called = f.note(p, "", l, cmp.Or(mark, spelled(l.text, p.imports))) || called
		}
		if !called {
			continue
		}
		// A mark on the line of a read limits that read, and one elsewhere limits them all.
		limited := f.modesInCode(p, x.own)
		if slices.ContainsFunc(limited, func(l line) bool { return reads[l] == "" }) {
			continue
		}
		for _, l := range limited {
			delete(reads, l)
		}
		for l, mark := range reads {
			f.note(p, Scan, l, mark)
		}
	}
}

// modesInCode notes the modes of an example, and returns the lines that show it to need less than the whole input.
func (f *findings) modesInCode(p *profile, code []line) (limited []line) {
	var needsData, sorted bool
	var header []line
	for _, l := range code {
		if startsWith(l, "#") {
			continue
		}
		if spelled(l.text, p.Metadata) != "" {
			header = append(header, l)
		} else if f.note(p, Part, l, spelled(l.text, p.Parts)) {
			limited, needsData = append(limited, l), true
		}
		for _, marks := range modeMarks {
			needsData = f.note(p, marks.mode, l, spelled(l.text, list(marks.code))) || needsData
		}
		if sorted = sorted || spelled(l.text, list(sorts)) != ""; sorted {
			needsData = f.note(p, TopK, l, spelled(l.text, list(cuts))) || needsData
		}
		needsData = f.note(p, Write, l, spelled(l.text, f.writers)) || strings.Contains(l.text, "[:") || needsData
	}
	for _, l := range header {
		// An argument limits the read itself. An attribute says only that this line needs no data.
		if mark := spelled(l.text, p.Metadata); strings.Contains(mark, "=") || !needsData {
			f.note(p, Metadata, l, mark)
			limited = append(limited, l)
		}
	}
	return limited
}

// inProse gives the modes of a line to the relations that it names. A line that
// names none speaks of the skill's relation, if there is just one.
func (f *findings) inProse(prose []line) {
	named := make([][]*profile, len(prose))
	for i, l := range prose {
		lower := strings.ToLower(l.text)
		for _, p := range f.profiles {
			mark, format := p.readerIn(l.text, nil), said(lower, p.Formats)
			if mark == "" && format != "" && !isTarget(lower, format) && said(lower, list(readingWords)) != "" {
				mark = format
			}
			if f.note(p, "", l, mark) || format != "" {
				named[i] = append(named[i], p)
			}
		}
	}
	called := slices.DeleteFunc(slices.Clone(f.profiles), func(p *profile) bool { return f.evidence[claim{relation: p.name}] == nil })
	for i, l := range prose {
		for _, p := range called {
			if !slices.Contains(named[i], p) && (named[i] != nil || len(called) > 1) {
				continue
			}
			if !f.note(p, Metadata, l, spelled(l.text, p.Metadata)) {
				f.note(p, Part, l, spelled(l.text, p.Parts))
			}
			for _, marks := range modeMarks {
				if marks.mode == Write && named[i] == nil { // skills tell their reader to write all sorts of things
					continue
				}
				f.note(p, marks.mode, l, cmp.Or(spelled(l.text, list(marks.code)), said(strings.ToLower(l.text), list(marks.prose))))
			}
		}
	}
}

// demands lists the relations, those with the most evidence first.
func (f *findings) demands() []Demand {
	inOrder := func(c claim) []Evidence {
		return slices.SortedFunc(maps.Values(f.evidence[c]), func(a, b Evidence) int { return a.Line - b.Line })
	}
	all := []Demand{}
	for _, p := range f.profiles {
		demand := Demand{Relation: p.name, Evidence: inOrder(claim{relation: p.name}), Modes: []Access{}}
		for _, marks := range modeMarks {
			if evidence := inOrder(claim{p.name, marks.mode}); evidence != nil {
				demand.Modes = append(demand.Modes, Access{marks.mode, evidence})
			}
		}
		if demand.Evidence != nil {
			all = append(all, demand)
		}
	}
	slices.SortStableFunc(all, func(a, b Demand) int { return len(b.Evidence) - len(a.Evidence) })
	return all
}

func startsWith(l line, prefix string) bool {
	return strings.HasPrefix(strings.TrimSpace(l.text), prefix)
}

// isTarget finds a format that is only what something else is turned into.
func isTarget(text, format string) bool {
	before := strings.Fields(text[:strings.Index(text, format)])
	return len(before) > 0 && slices.Contains(list("to|into|as"), before[len(before)-1]) && strings.Count(text, format) == 1
}

func opensToWrite(text string) bool { return spelled(text, list(`"w"|'w'|"wb"|'wb'|"wt"|'wt'`)) != "" }

// excerpt makes a line short, and safe to show in a terminal.
func excerpt(text string) string {
	const longest = 120
	shown := []rune(cli.Printable(strings.TrimSpace(text)))
	if len(shown) > longest {
		return string(shown[:longest-1]) + "…"
	}
	return string(shown)
}
