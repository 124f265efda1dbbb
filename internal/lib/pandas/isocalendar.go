package pandas

import (
	"fmt"

	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/lib/numpy"
	"github.com/skilleffect/skilleffect/internal/lib/pandas/render"
	"github.com/skilleffect/skilleffect/internal/vm"
)

// calendarDtype is the nullable UInt32 of isocalendar, without missing values. It
// serves as a key, and is converted by astype for anything else.
type calendarDtype struct{}

var calendarDtypeType = class("UInt32Dtype", nil)

func (calendarDtype) Type() *vm.Type         { return calendarDtypeType }
func (calendarDtype) String() string         { return "UInt32" }
func (calendarDtype) Physical() column.Type  { return column.Int64 }
func (calendarDtype) Str(*vm.Thread) string  { return "UInt32" }
func (calendarDtype) Repr(*vm.Thread) string { return "UInt32Dtype()" }

func (calendarDtype) Display(*vm.Thread) render.Dtype {
	return render.Dtype{Kind: render.Extension, Name: "UInt32"}
}

func (d calendarDtype) Box(t *vm.Thread, s column.Scalar) vm.Value {
	if s.Null {
		refuseCalendar(t, "a missing value", d)
	}
	return numpy.Box(numpy.Uint32, s)
}

func (calendarDtype) Unbox(t *vm.Thread, v vm.Value) (column.Scalar, bool) {
	return unbox(t, numpy.Uint32, v)
}

// refuseCalendar abstains where pandas would give another nullable dtype, or Python's own numbers.
func refuseCalendar(t *vm.Thread, what string, d Dtype) {
	if d == (calendarDtype{}) {
		t.AbstainHint("convert with .astype(int) first", "%s is not supported in dtype UInt32", what)
	}
}

// isoCalendar is the year, week and day of each time.
func isoCalendar(t *vm.Thread, s *Series) *DataFrame {
	if d, ok := s.Values.Dtype().(temporal); !ok || !d.isInstant() || anyTrue(t, s.rows(), s.Values.missing()) {
		t.Abstain("isocalendar is supported on datetimes without NaT")
	}
	f := &DataFrame{Index: s.Index, Labels: newLabels(strs("year", "week", "day")...)}
	for i := range f.Labels.Values {
		f.Columns = append(f.Columns, NewColumn(calendarDtype{}, mapTicks(fmt.Sprint("ISO field ", i), column.Int64, s.Values, func(w *column.Writer, x tick) {
			at := x.time()
			year, week := at.ISOWeek()
			w.Int(int64([...]int{year, week, int(at.Weekday()+6)%7 + 1}[i]))
		})))
	}
	return f
}
