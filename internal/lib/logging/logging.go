// Package logging is the vocabulary of Python's logging and traceback modules,
// for the one handler that basicConfig makes. A format that shows the time abstains.
package logging

import (
	"strings"

	"github.com/skilleffect/skilleffect/internal/lib/builtins"
	"github.com/skilleffect/skilleffect/internal/lib/sys"
	"github.com/skilleffect/skilleffect/internal/vm"
)

var loggerType = &vm.Type{Module: "logging", Name: "Logger"}

// levels names the levels, which go up in tens from 10.
var levels = [...]string{"DEBUG", "INFO", "WARNING", "ERROR", "CRITICAL"}

type logger string

const root logger = "root"

func (logger) Type() *vm.Type { return loggerType }

// handler is the root logger's. Until it is configured, messages go bare to standard error.
type handler struct {
	configured bool
	level      int
	format     string
	stream     vm.Value
}

type handlerKey struct{}

func handlerOf(t *vm.Thread) *handler {
	return vm.Local(t, handlerKey{}, func() *handler { return &handler{level: 30, format: "%(message)s"} })
}

const basicFormat = "%(levelname)s:%(name)s:%(message)s"

// Vocabulary lists the audited names.
func Vocabulary() vm.Vocabulary {
	var logs, constants []vm.Member
	for i, level := range levels {
		constants = append(constants, vm.Member{Name: level, Value: vm.Int(10 * (i + 1))})
		logs = append(logs, vm.Member{Name: strings.ToLower(level), Params: "msg, *args", Returns: vm.NoneType, Call: func(t *vm.Thread, a vm.Args) vm.Value {
			log(t, i, a)
			return vm.None
		}})
	}
	functions := []vm.Member{
		{Name: "basicConfig", Params: "*, level=, format=, stream=", Returns: vm.NoneType, Call: configure},
		{Name: "getLogger", Params: "name=", Returns: loggerType, Call: func(t *vm.Thread, a vm.Args) vm.Value {
			if !a.Has(0) || a.Str(t, 0, "") == "" {
				return root
			}
			return logger(a.Str(t, 0, ""))
		}},
	}
	return vm.Vocabulary{
		Modules: []vm.Module{
			{Name: "logging", Members: append(append(functions, constants...), logs...)},
			{Name: "traceback", Members: []vm.Member{{Name: "print_exc", Returns: vm.NoneType, Call: func(t *vm.Thread, _ vm.Args) vm.Value {
				t.PrintError(t.HandledTraceback())
				return vm.None
			}}}},
		},
		Classes: []vm.Class{{Type: loggerType, Members: logs}},
	}
}

func configure(t *vm.Thread, a vm.Args) vm.Value {
	if _, standard := a.At[2].(sys.Stream); a.Has(2) && !standard {
		a.Unsupported(t, 2)
	}
	if h := handlerOf(t); !h.configured {
		*h = handler{true, a.Int(t, 0, h.level), a.Str(t, 1, basicFormat), a.At[2]}
		if !strings.Contains(h.format, "%(message)s") || t.Try(func() { h.line(t, root, 0, "") }) != nil {
			t.AbstainHint("use only %(message)s, %(levelname)s and %(name)s", "this format of logging is not supported")
		}
	}
	return vm.None
}

func (h *handler) line(t *vm.Thread, from logger, level int, message string) string {
	record := new(vm.Dict)
	record.Set(t, vm.Str("name"), vm.Str(from))
	record.Set(t, vm.Str("levelname"), vm.Str(levels[level]))
	record.Set(t, vm.Str("message"), vm.Str(message))
	return vm.Percent(t, h.format, record) + "\n"
}

func log(t *vm.Thread, level int, a vm.Args) {
	h, from := handlerOf(t), root
	if a.Self != nil {
		from = a.Self.(logger)
	} else if !h.configured {
		h.configured, h.format = true, basicFormat
	}
	if 10*(level+1) < h.level {
		return
	}
	var message string
	raised := t.Try(func() {
		if message = vm.ToStr(t, a.At[0]); len(a.Rest) > 0 {
			message = vm.Percent(t, message, vm.Tuple(a.Rest))
		}
	})
	if raised != nil || len(a.Rest) == 1 && vm.ClassOf(a.Rest[0]).Is(vm.DictType) {
		t.Abstain("logging this message with these arguments is not supported")
	}
	if line := h.line(t, from, level, message); h.stream == nil || h.stream == vm.None {
		t.PrintError(line)
	} else {
		builtins.Writer(t, h.stream)(line)
	}
}
