package polars

import (
	"bytes"
	"encoding/binary"
	"iter"
	"math"
	"slices"

	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
)

// A list is stored as its elements in turn: a 32-bit size, which is all ones for a null, and then the bytes.
const (
	sizeBytes   = 4
	nullElement = math.MaxUint32
)

func appendElement(list, element []byte) []byte {
	return append(binary.LittleEndian.AppendUint32(list, uint32(len(element))), element...)
}

// eachElement yields the bytes of each element, or nil for a null.
func eachElement(list []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for rest := list; len(rest) > 0; {
			var element []byte
			size := binary.LittleEndian.Uint32(rest)
			if rest = rest[sizeBytes:]; size != nullElement {
				element, rest = rest[:size], rest[size:]
			}
			if !yield(element) {
				return
			}
		}
	}
}

func decodeElement(element []byte, typ column.Type) column.Scalar {
	switch {
	case element == nil:
		return column.Null(typ)
	case typ == column.String:
		return column.OfText(string(element))
	case typ == column.Bool:
		return column.OfBool(element[0] != 0)
	case typ == column.Int64:
		return column.OfInt(int64(binary.NativeEndian.Uint64(element)))
	}
	return column.OfFloat(math.Float64frombits(binary.NativeEndian.Uint64(element)))
}

func elements(list string, typ column.Type) (values []column.Scalar) {
	for element := range eachElement([]byte(list)) {
		values = append(values, decodeElement(element, typ))
	}
	return values
}

func putElement(w *column.Writer, element []byte, typ column.Type) {
	switch {
	case element == nil:
		w.Null()
	case typ == column.String:
		w.Text(element)
	case typ == column.Bool:
		w.Bool(element[0] != 0)
	case typ == column.Int64:
		w.Int(decodeElement(element, typ).Int)
	default:
		w.Float(decodeElement(element, typ).Float)
	}
}

func countElements(list []byte) (n int64) {
	for range eachElement(list) {
		n++
	}
	return n
}

// elementAt counts from the end if index is negative.
func elementAt(list []byte, index int64) ([]byte, bool) {
	if index < 0 {
		index += countElements(list)
	}
	for element := range eachElement(list) {
		if index--; index == -1 {
			return element, true
		}
	}
	return nil, false
}

// implode gathers the values of each group into a list.
func (s *scope) implode(x Column) Column {
	s.require(!x.dtype.list && x.dtype != nullType, "a list", x)
	d := x.dtype
	d.list = true
	result := s.reduce(x, d, engine.NewAggregate("implode", column.String, func(states engine.States[[]byte], args []column.Vector) {
		v := &args[0]
		for row := range states.Len() {
			var element []byte
			if size := v.Type.Width(); v.Type == column.String {
				element = v.Text(row)
			} else {
				element = v.Fixed()[row*size:][:size]
			}
			list := states.At(row)
			if need := len(*list) + sizeBytes + len(element); need > cap(*list) {
				// Hold doubles the room when it is given more than fits.
				*list = states.Hold(*list, append(*list, make([]byte, need-len(*list))...))[:len(*list)]
			}
			if v.Missing(row) {
				*list = binary.LittleEndian.AppendUint32(*list, nullElement)
			} else {
				*list = appendElement(*list, element)
			}
		}
	}, func(list *[]byte, w *column.Writer) { w.Text(*list) }, x.values()))
	result.expr = engine.Coalesce(result.expr, x.literal(column.OfText("")))
	return result
}

func listLength(x Column) *engine.Expr {
	return eachPresent("list length", column.Int64, x.expr, func(w *column.Writer, v *column.Vector, row int) { w.Int(countElements(v.Text(row))) })
}

// listElement is the element of each list at a position, or null.
func listElement(x Column, index *engine.Expr) Column {
	typ := x.dtype.physical
	return x.with(x.dtype.element(), engine.MapRows("list element", typ, func(w *column.Writer, args []column.Vector, row int) {
		var element []byte
		if !args[0].Missing(row) {
			element, _ = elementAt(args[0].Text(row), args[1].Ints[row])
		}
		putElement(w, element, typ)
	}, x.expr, index))
}

func listOperations() []operation {
	return mapped([]operation{
		{"len", "", func(_ *scope, _ call, x Column) Column { return x.with(UInt32, listLength(x)) }},
		{"first", "", func(_ *scope, _ call, x Column) Column { return listElement(x, x.whole(0)) }},
		{"last", "", func(_ *scope, _ call, x Column) Column { return listElement(x, x.whole(-1)) }},
		{"get", "index, *, null_on_oob=", func(s *scope, c call, x Column) Column {
			index := c.integer("index", 0)
			if !c.flag("null_on_oob", false) && s.anywhere(x, engine.Compare(engine.LessEqual, listLength(x), x.whole(max(index, ^index)))) {
				c.refuse("index, which is outside a list")
			}
			return listElement(x, x.whole(index))
		}},
		{"contains", "item", func(s *scope, c call, x Column) Column {
			s.require(x.dtype.element() == String, c.Callee(), x)
			item := c.text("item", "")
			return x.with(Boolean, eachPresent("list contains "+item, column.Bool, x.expr, func(w *column.Writer, v *column.Vector, row int) {
				found := false
				for element := range eachElement(v.Text(row)) {
					found = found || element != nil && string(element) == item
				}
				w.Bool(found)
			}))
		}},
		{"join", "separator", func(s *scope, c call, x Column) Column { return s.joinList(x, c.text("separator", "")) }},
	}, func(o operation) operation { return only(o, func(d Dtype) bool { return d.list }) })
}

// only makes an operation abstain on other types.
func only(o operation, takes func(Dtype) bool) operation {
	return operation{o.name, o.params, func(s *scope, c call, x Column) Column {
		s.require(takes(x.dtype), c.Callee(), x)
		return o.apply(s, c, x)
	}}
}

func (s *scope) joinList(x Column, separator string) Column {
	s.require(x.dtype.element() == String, "join", x)
	return x.with(String, eachPresent("list join "+separator, column.String, x.expr, func(w *column.Writer, v *column.Vector, row int) {
		present := slices.DeleteFunc(slices.Collect(eachElement(v.Text(row))), func(element []byte) bool { return element == nil })
		w.Text(bytes.Join(present, []byte(separator)))
	}))
}
