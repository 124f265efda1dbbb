package csv

import (
	"fmt"
	"slices"

	"github.com/skilleffect/skilleffect/internal/arena"
	"github.com/skilleffect/skilleffect/internal/formats/csv"
	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/relations"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// heading is what the first lines of a file say.
type heading struct {
	// header and first are the fields of the header and of the first row, or nil if there is none.
	header, first []string
	// start is where the rows begin, and until where the reading stopped.
	start, until csv.Place
}

func (o *options) dialect() csv.Dialect {
	d := csv.Dialect{
		Delimiter: o.Sep[0], Quote: o.Quote[0], Comment: character(o.Comment),
		SkipInitialSpace: o.SkipInitialSpace, SkipFirst: o.SkipFirst, Skip: o.Skip,
	}
	if o.Sep == whitespace {
		d.Delimiter, d.Whitespace, d.SkipInitialSpace = ' ', true, false
	}
	return d
}

// readHeading takes the text to end at the offset reach.
func readHeading(a *arena.Arena, in *csv.Input, o *options, window mem.Bytes, reach int64) (h heading, err error) {
	dialect := o.dialect()
	head, err := csv.OpenHead(a, in, &dialect, window)
	if err != nil {
		return h, err
	}
	defer head.Close()
	defer func() { h.until = head.Place() }()
	for records := range o.Header + 1 {
		var ok bool
		if h.header, ok, err = head.Next(reach); err != nil {
			return h, err
		} else if !ok && records > 0 {
			return h, vm.NewException(parserError, "Passed header=%d but only %d lines in file", o.Header, records)
		} else if !ok {
			break
		}
	}
	h.start = head.Place()
	invalid := head.Invalid()
	if h.first, _, err = head.Next(reach); err != nil {
		return h, err
	}
	return h, invalid
}

// name is a column of the header.
type name struct {
	label
	// original is the label before it was made distinct.
	original label
	unnamed  bool
}

// headerNames names the blank fields of a header and numbers its repeats.
func headerNames(fields []string) []name {
	names := make([]name, len(fields))
	present := make(map[string]int, len(fields))
	for i, text := range fields {
		if names[i].unnamed = text == ""; text == "" {
			text = fmt.Sprint("Unnamed: ", i)
		}
		names[i].Text, names[i].original.Text = text, text
		present[text]++
	}
	counts := make(map[string]int, len(fields))
	// Written names keep their spelling in preference to made-up ones.
	for _, unnamed := range []bool{false, true} {
		for i := range names {
			n := &names[i]
			if n.unnamed != unnamed {
				continue
			}
			for count := counts[n.Text]; count > 0; {
				counts[n.original.Text] = count + 1
				if n.Text = fmt.Sprint(n.original.Text, ".", count); present[n.Text] > 0 {
					count++
				} else {
					count = counts[n.Text]
				}
			}
			present[n.original.Text]--
			present[n.Text]++
			counts[n.Text] = 1
		}
	}
	return names
}

// field is a column that is read.
type field struct {
	name
	// at is its place in the file.
	at int
}

// arrangement says which fields of a row become which columns.
type arrangement struct {
	width  int
	fields []field
	// leading counts the first fields, which have no names and become the index.
	leading int
}

var errLayout = relations.Unsupported("give one name to each field, and pass index_col=False if the rows end in a separator",
	"names= or usecols= is not supported where the header and the first row differ in length")

// arrange matches names to fields, as pandas does from the header and the first row.
func arrange(o *options, h *heading) (arrangement, error) {
	a := arrangement{width: max(len(h.header), len(h.first))}
	names := headerNames(h.header)
	switch {
	case o.Names != nil:
		if h.first == nil || o.Header == noHeader && o.UseCols == nil {
			a.width = max(len(h.first), len(o.Names))
		}
		names = nil
		for _, l := range o.Names {
			names = append(names, name{label: l, original: l})
		}
	case o.Header == noHeader:
		for i := range a.width {
			names = append(names, name{label: numbered(i), original: numbered(i)})
		}
	}
	switch {
	case a.width == 0:
		return a, vm.NewException(emptyDataError, "No columns to parse from file")
	case len(names) > a.width, len(names) == 0:
		return a, errLayout
	case o.UseCols != nil:
		return a, a.choose(o, names)
	case !o.NoIndex:
		a.leading = a.width - len(names)
	}
	for i, n := range append(make([]name, a.leading), names...) {
		a.fields = append(a.fields, field{name: n, at: i})
	}
	return a, nil
}

// choose keeps the fields in usecols=.
func (a *arrangement) choose(o *options, names []name) error {
	wanted := map[label]bool{}
	for _, l := range o.UseCols {
		wanted[l] = true
	}
	byPlace := o.UseCols[0].IsNumber
	// Names as many as the places belong to those places.
	paired := byPlace && o.Names != nil && len(names) == len(wanted)
	if !paired && len(names) != a.width && (o.Names != nil || !o.NoIndex && len(names) != len(wanted)) ||
		byPlace && o.Names != nil && slices.ContainsFunc(o.Names, func(l label) bool { return l.IsNumber }) {
		return errLayout
	}
	for i := range a.width {
		var n name
		if paired && len(a.fields) < len(names) {
			n = names[len(a.fields)]
		} else if paired || i >= len(names) {
			break
		} else {
			n = names[i]
		}
		key := n.label
		if byPlace {
			key = numbered(i)
		}
		if wanted[key] {
			a.fields = append(a.fields, field{name: n, at: i})
			delete(wanted, key)
		}
	}
	if len(wanted) == 0 {
		return nil
	}
	if byPlace {
		return relations.Unsupported("count the columns from 0", "usecols= has a position past the file's %d columns", a.width)
	}
	return &absentColumns{wanted: slices.DeleteFunc(slices.Clone(o.UseCols), func(l label) bool { return !wanted[l] })}
}
