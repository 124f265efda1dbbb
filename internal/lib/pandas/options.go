package pandas

import "github.com/skilleffect/skilleffect/internal/vm"

var (
	optionsType        = &vm.Type{Module: "pandas", Name: "options", Vague: true}
	displayOptionsType = &vm.Type{Module: "pandas", Name: "options.display", Vague: true}
)

type allOptions struct{}

func (allOptions) Type() *vm.Type { return optionsType }

// displayOptions is pandas.options.display, to which a program assigns.
type displayOptions struct{}

func (displayOptions) Type() *vm.Type { return displayOptionsType }

func (displayOptions) SetAttr(t *vm.Thread, name string, value vm.Value) bool {
	vm.Call(t, t.Library().Module("pandas").Member("set_option"), vm.Str("display."+name), value)
	return true
}

func (m *members) options() {
	m.module = append(m.module, vm.Member{Name: "options", Value: allOptions{}})
	m.classes = append(m.classes, vm.Class{Type: optionsType, Members: []vm.Member{{Name: "display", Value: displayOptions{}}}})
}
