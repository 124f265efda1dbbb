package ledger

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

// A record is a flat JSON object in the embedded interpreter. It stands in for
// both the text and the table, which cost many times more to make.
type record []member

type member struct {
	name  string
	value lua.LValue
}

func (r record) find(name string) int {
	return slices.IndexFunc(r, func(m member) bool { return m.name == name })
}

func (r record) text() string {
	object := map[string]lua.LValue{}
	for _, m := range r {
		if m.value != lua.LNil {
			object[m.name] = m.value
		}
	}
	text, _ := json.Marshal(object) // it holds only strings and numbers
	return string(text)
}

var requestFields = slices.DeleteFunc(reflect.VisibleFields(reflect.TypeFor[request]()), func(f reflect.StructField) bool { return f.Anonymous })

// recordOf has the members that the JSON of a request has.
func recordOf(r *request) record {
	members := make(record, 0, len(requestFields))
	for _, field := range requestFields {
		name, option, _ := strings.Cut(field.Tag.Get("json"), ",")
		switch value := reflect.ValueOf(r).Elem().FieldByIndex(field.Index); {
		case option == "omitempty" && value.IsZero():
		case value.CanInt():
			members = append(members, member{name, lua.LNumber(value.Int())})
		case value.Kind() == reflect.Bool:
			members = append(members, member{name, lua.LBool(value.Bool())})
		default:
			members = append(members, member{name, lua.LString(value.String())})
		}
	}
	return members
}

func recordAt(state *lua.LState, argument int) *record {
	return state.CheckUserData(argument).Value.(*record)
}

func getMember(state *lua.LState) int {
	r := *recordAt(state, 1)
	if i := r.find(state.CheckString(2)); i >= 0 {
		state.Push(r[i].value)
		return 1
	}
	return 0
}

func setMember(state *lua.LState) int {
	r, name := recordAt(state, 1), state.CheckString(2)
	if i := r.find(name); i >= 0 {
		(*r)[i].value = state.Get(3)
	} else {
		*r = append(*r, member{name, state.Get(3)})
	}
	return 0
}

// wrap lets a script get and set the members of r.
func (e *embedded) wrap(r record) lua.LValue { return &lua.LUserData{Value: &r, Metatable: e.access} }

// transcode is both cjson.encode and cjson.decode. Each gives a copy.
func (e *embedded) transcode(state *lua.LState) int {
	var r record
	if table, ok := state.Get(1).(*lua.LTable); ok {
		table.ForEach(func(name, value lua.LValue) { r = append(r, member{name.String(), value}) })
	} else {
		r = slices.Clone(*recordAt(state, 1))
	}
	state.Push(e.wrap(r))
	return 1
}
