package polars

import (
	"math"
	"strings"

	"github.com/skilleffect/skilleffect/internal/vm"
)

var configType = class("polars.config", "Config", nil)

// display holds the settings of pl.Config. A negative limit is none.
type display struct{ rows, columns, text, width, precision int }

var defaultDisplay = display{rows: 10, columns: 8, text: 30, width: 100, precision: -1}

func settings(t *vm.Thread) *display {
	return vm.Local(t, configType, func() *display {
		current := defaultDisplay
		return &current
	})
}

var settingNames = [...]string{"tbl_rows", "tbl_cols", "fmt_str_lengths", "tbl_width_chars", "float_precision"}

func configure(c call, setting int, v vm.Value) {
	d := settings(c.t)
	n, ok := v.(vm.Int)
	limit := [...]vm.Int{math.MaxInt32, math.MaxInt32, 10_000, math.MaxUint16, 16}[setting]
	if unlimited := n == -1 && setting != 2 && setting != 4; !ok || n > limit || n < 1 && !unlimited && (n != 0 || setting != 4) {
		c.refuse(settingNames[setting])
	}
	*[...]*int{&d.rows, &d.columns, &d.text, &d.width, &d.precision}[setting] = int(n)
}

// config is pl.Config(...), which applies its settings at once and undoes them on exit.
type config struct{ before display }

func (*config) Type() *vm.Type              { return configType }
func (c *config) Enter(*vm.Thread) vm.Value { return c }

func (c *config) Exit(t *vm.Thread, _ *vm.Exception) bool {
	*settings(t) = c.before
	return false
}

func configClass() vm.Class {
	construct := function("Config", "*, "+strings.Join(settingNames[:], "=, ")+"=", configType, func(c call) vm.Value {
		saved := &config{*settings(c.t)}
		for i, v := range c.At {
			if v != nil {
				configure(c, i, v)
			}
		}
		return saved
	})
	class := vm.Class{Type: configType, New: &construct}
	for i, name := range settingNames {
		setter := function("set_"+name, "value, /", nil, func(c call) vm.Value {
			configure(c, i, c.At[0])
			return configType
		})
		setter.Static = true
		class.Members = append(class.Members, setter)
	}
	return class
}
