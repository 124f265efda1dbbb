package pandas

import (
	"fmt"
	"math"
	"slices"

	"github.com/skilleffect/skilleffect/internal/column"
	"github.com/skilleffect/skilleffect/internal/engine"
	"github.com/skilleffect/skilleffect/internal/vm"
)

var ewmType = &vm.Type{Module: "pandas.api.typing", Name: "ExponentialMovingWindow", Vague: true}

// ewm is a window whose weights decay by 1 - alpha with each row.
type ewm struct {
	of     table
	alpha  float64
	adjust bool
}

func (*ewm) Type() *vm.Type { return ewmType }

func newEWM(c call, x table) vm.Value {
	given := slices.DeleteFunc([]string{"com", "span", "alpha"}, func(name string) bool { return c.arg(name) == nil })
	if len(given) != 1 || !isNumber(dtypeOf(c.arg(given[0]))) {
		c.t.Abstain("ewm needs one number for com, span or alpha")
	}
	com := vm.ToFloat(c.t, c.arg(given[0]))
	switch given[0] {
	case "span":
		com = (com - 1) / 2
	case "alpha":
		com = (1 - com) / com
	}
	if !(com >= 0) || math.IsInf(com, 0) {
		c.unsupported(given[0])
	}
	return &ewm{onRows(x, x.index()), 1 / (1 + com), c.flag("adjust", true)}
}

func (w *ewm) run(out *engine.Builder) runner {
	mean, past, fresh := math.NaN(), 1.0, w.alpha
	if w.adjust {
		fresh = 1
	}
	return runner{end: func() {}, step: func(v *column.Vector, row int) {
		switch x := v.Floats[row]; {
		case math.IsNaN(mean):
			mean = x
		case math.IsNaN(x):
			past *= 1 - w.alpha
		default:
			if past = float64(past * (1 - w.alpha)); mean != x {
				mean = (float64(past*mean) + float64(fresh*x)) / (past + fresh)
			}
			if past += fresh; !w.adjust {
				past = 1
			}
		}
		out.Append(column.OfFloat(mean))
	}}
}

func (m *members) decays() {
	m.onBoth("ewm", "com=, span=, *, alpha=, adjust=", ewmType, newEWM)
	var list []vm.Member
	add(&list, "mean", "", nil, func(c call, w *ewm) vm.Value {
		rows := w.of.index().Rows
		return mapColumns(w.of, func(values *Column) *Column {
			e := windowed(c.t, values)
			if !w.adjust && w.alpha == 0.5 && anyTrue(c.t, rows, engine.IsMissing(e)) {
				c.t.Abstain("ewm is not supported over missing values with adjust=False and an alpha of 0.5")
			}
			return floats(undivided(rows).run(fmt.Sprint("ewm ", w.alpha, w.adjust), column.Float64, e, w.run))
		})
	})
	m.classes = append(m.classes, vm.Class{Type: ewmType, Members: list})
}
