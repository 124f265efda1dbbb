package ledger

import (
	"context"
	"io/fs"
	"strconv"
	"sync"
	"time"

	lua "github.com/yuin/gopher-lua"
)

// Embed runs the same scripts inside this process. Its leases end with the
// process, as the jobs that hold them do.
func Embed(ctx context.Context, config Config) (*Ledger, error) {
	l, err := newLedger(newEmbedded(), config)
	if err == nil {
		_, err = l.Leased(ctx)
	}
	return l, err
}

// embedded is one interpreter with as much of Redis as the scripts use.
type embedded struct {
	mu        sync.Mutex
	closed    bool
	state     *lua.LState
	access    *lua.LTable // the metatable of records
	compiled  map[*script]*lua.LFunction
	hashes    map[string]map[string]lua.LValue
	listeners map[string][]func()
}

func newEmbedded() *embedded {
	state := lua.NewState(lua.Options{SkipOpenLibs: true})
	e := &embedded{
		state: state, compiled: map[*script]*lua.LFunction{}, hashes: map[string]map[string]lua.LValue{}, listeners: map[string][]func(){},
	}
	for _, open := range []lua.LGFunction{lua.OpenBase, lua.OpenTable, lua.OpenString, lua.OpenMath} {
		state.Pop(open(state))
	}
	state.RegisterModule("redis", map[string]lua.LGFunction{"call": e.call, "error_reply": raise})
	state.RegisterModule("cjson", map[string]lua.LGFunction{"encode": e.transcode, "decode": e.transcode})
	e.access = state.SetFuncs(state.NewTable(), map[string]lua.LGFunction{"__index": getMember, "__newindex": setMember})
	return e
}

func (e *embedded) eval(ctx context.Context, s *script, keys []string, r *request) (_ []any, err error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.closed {
		return nil, fs.ErrClosed
	}
	function := e.compiled[s]
	if function == nil {
		if function, err = e.state.LoadString(s.source); err != nil {
			return nil, err
		}
		e.compiled[s] = function
	}
	e.state.SetGlobal("KEYS", e.list(keys...))
	arguments := e.state.CreateTable(1, 0)
	arguments.Append(e.wrap(recordOf(r)))
	e.state.SetGlobal("ARGV", arguments)
	if err := e.state.CallByParam(lua.P{Fn: function, NRet: 1, Protect: true}); err != nil {
		return nil, err
	}
	defer e.state.Pop(1)
	reply, _ := fromLua(e.state.Get(-1)).([]any)
	return reply, nil
}

func (e *embedded) listen(_ context.Context, channel string, heard func()) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.listeners[channel] = append(e.listeners[channel], heard)
}

func (e *embedded) close() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.closed = true
}

func (e *embedded) list(texts ...string) *lua.LTable {
	list := e.state.CreateTable(len(texts), 0)
	for _, text := range texts {
		list.Append(lua.LString(text))
	}
	return list
}

// call is redis.call.
func (e *embedded) call(state *lua.LState) int {
	command, key := state.CheckString(1), state.OptString(2, "")
	hash := e.hashes[key]
	if hash == nil {
		hash = map[string]lua.LValue{}
		e.hashes[key] = hash
	}
	field := func(argument int) lua.LValue {
		if value, present := hash[state.CheckString(argument)]; present {
			return value
		}
		return lua.LFalse
	}
	var reply lua.LValue = lua.LNumber(0)
	switch command {
	case "TIME":
		now := time.Now()
		reply = e.list(strconv.FormatInt(now.Unix(), 10), strconv.Itoa(now.Nanosecond()/1000))
	case "HGET":
		reply = field(3)
	case "HMGET":
		values := state.CreateTable(state.GetTop(), 0)
		for i := 3; i <= state.GetTop(); i++ {
			values.Append(field(i))
		}
		reply = values
	case "HGETALL":
		flat := state.CreateTable(2*len(hash), 0)
		for name, value := range hash {
			flat.Append(lua.LString(name))
			flat.Append(value)
		}
		reply = flat
	case "HSET":
		for i := 3; i < state.GetTop(); i += 2 {
			hash[state.CheckString(i)] = state.Get(i + 1)
		}
	case "HINCRBY":
		reply = lua.LVAsNumber(field(3)) + state.CheckNumber(4)
		hash[state.CheckString(3)] = reply
	case "HDEL":
		if field(3) != lua.LFalse {
			reply = lua.LNumber(1)
		}
		delete(hash, state.CheckString(3))
	case "PUBLISH":
		for _, heard := range e.listeners[key] {
			heard()
		}
	default:
		state.RaiseError("the embedded ledger has no command %s", command)
	}
	state.Push(reply)
	return 1
}

func raise(state *lua.LState) int {
	state.RaiseError("%s", state.CheckString(1))
	return 0
}

// fromLua converts a reply as Redis and its client do.
func fromLua(value lua.LValue) any {
	switch value := value.(type) {
	case lua.LNumber:
		return int64(value)
	case *lua.LUserData:
		return value.Value.(*record).text()
	case *lua.LTable:
		list := make([]any, value.Len())
		for i := range list {
			list[i] = fromLua(value.RawGetInt(i + 1))
		}
		return list
	default:
		return value.String()
	}
}
