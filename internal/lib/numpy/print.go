package numpy

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// numpy's default print options.
const (
	summaryThreshold = 1000
	edgeItems        = 3
)

// elided stands for the indices that a summary leaves out.
const elided = -1

// Str implements vm.Strer.
func (a *Array) Str(t *vm.Thread) string { return a.text(t, " ", " ", printOptionsOf(t).width) }

// Repr implements vm.Reprer.
func (a *Array) Repr(t *vm.Thread) string {
	const prefix = "array("
	text := prefix + a.text(t, ", ", spaces(len(prefix)+1), printOptionsOf(t).width-1)
	var extras []string
	size, d := a.Size(t), a.Dtype()
	if size == 0 && a.Ndim() > 1 || size > summaryThreshold {
		extras = append(extras, "shape="+vm.Repr(t, shapeTuple(a.shape)))
	}
	if a.Type() != ArrayType {
		t.AbstainHint("convert it with np.asarray", "the repr of a subclass of ndarray is not supported")
	} else if a.guise != nil {
		extras = append(extras, "dtype="+a.guise.spelled())
	} else if d > unicode {
		extras = append(extras, "dtype='"+d.String()+"'")
	} else if size == 0 || d != Bool && d != Int64 && d != Float64 {
		extras = append(extras, "dtype="+d.String())
	}
	if extras == nil {
		return text + ")"
	}
	extra, gap := strings.Join(extras, ", ")+")", " "
	if utf8.RuneCountInString(text[strings.LastIndexByte(text, '\n')+1:])+len(extra)+2 > printOptionsOf(t).width {
		gap = "\n" + spaces(len(prefix))
	}
	return text + "," + gap + extra
}

// Format implements vm.Formatter.
func (a *Array) Format(t *vm.Thread, spec string) string {
	if spec != "" {
		t.Raise(vm.TypeError, "unsupported format string passed to numpy.ndarray.__format__")
	}
	return a.Str(t)
}

func shapeTuple(shape []int64) vm.Tuple {
	tuple := make(vm.Tuple, len(shape))
	for i, length := range shape {
		tuple[i] = vm.Int(length)
	}
	return tuple
}

func (a *Array) text(t *vm.Thread, separator, indent string, width int) string {
	size := a.Size(t)
	if size == 0 {
		return "[]"
	}
	p := printer{separator: separator}
	for _, length := range a.shape {
		var shown []int64
		for i := int64(0); i < length; i++ {
			if i == edgeItems && size > summaryThreshold && length > 2*edgeItems {
				shown, i = append(shown, elided), length-edgeItems
			}
			shown = append(shown, i)
		}
		p.axes = append(p.axes, shown)
	}
	p.words = a.words(t, a.shown(t, p.axes, nil, nil))
	return p.block(p.axes, indent, width)
}

// shown appends the elements that are printed under an index.
func (a *Array) shown(t *vm.Thread, axes [][]int64, index []int64, values []column.Scalar) []column.Scalar {
	if len(axes) == 0 {
		t.Tick()
		return append(values, a.at(t, a.offset(index)))
	}
	for _, i := range axes[0] {
		if i != elided {
			values = a.shown(t, axes[1:], append(index, i), values)
		}
	}
	return values
}

func (a *Array) words(t *vm.Thread, values []column.Scalar) []string {
	d := a.Dtype()
	if d.IsFloat() {
		floats := make([]float64, len(values))
		for i, s := range values {
			floats[i] = s.Float
		}
		return formatFloats(t, floats, d)
	}
	words, width := make([]string, len(values)), 0
	for i, s := range values {
		v := a.plain(s)
		if words[i] = vm.Repr(t, v); v.Type() == vm.ListType {
			words[i] = "list(" + words[i] + ")"
		}
		width = max(width, len(words[i]))
	}
	if slices.ContainsFunc(words, func(word string) bool { return strings.Contains(word, "\n") }) {
		t.Abstain("printing an array of objects that span lines is not supported")
	}
	if d == Bool {
		width = len("False")
	}
	if d.IsNumeric() {
		for i, word := range words {
			words[i] = spaces(width-len(word)) + word
		}
	}
	return words
}

// printer nests and wraps words, which it uses up in order.
type printer struct {
	axes      [][]int64
	words     []string
	separator string
}

func (p *printer) block(axes [][]int64, indent string, width int) string {
	if len(axes) == 1 {
		return p.row(axes[0], indent, width-1)
	}
	parts := make([]string, len(axes[0]))
	for i, index := range axes[0] {
		if parts[i] = "..."; index != elided {
			parts[i] = p.block(axes[1:], indent+" ", width-1)
		}
	}
	return "[" + strings.Join(parts, strings.TrimSpace(p.separator)+strings.Repeat("\n", len(axes)-1)+indent) + "]"
}

func (p *printer) row(shown []int64, indent string, width int) string {
	var done strings.Builder
	line := indent
	for i, index := range shown {
		word := "..."
		if index != elided {
			word, p.words = p.words[0], p.words[1:]
		}
		if len(line) > len(indent) && utf8.RuneCountInString(line+word) > width {
			done.WriteString(strings.TrimRight(line, " ") + "\n")
			line = indent
		}
		if line += word; i < len(shown)-1 {
			line += p.separator
		}
	}
	return "[" + (done.String() + line)[len(indent):] + "]"
}
