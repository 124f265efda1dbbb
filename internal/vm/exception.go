package vm

import (
	"fmt"
	"slices"
)

// The builtin exceptions.
var (
	BaseException       = &Type{Name: "BaseException"}
	SystemExit          = &Type{Name: "SystemExit", Base: BaseException}
	KeyboardInterrupt   = &Type{Name: "KeyboardInterrupt", Base: BaseException}
	ExceptionType       = &Type{Name: "Exception", Base: BaseException}
	ArithmeticError     = &Type{Name: "ArithmeticError", Base: ExceptionType}
	FloatingPointError  = &Type{Name: "FloatingPointError", Base: ArithmeticError}
	OverflowError       = &Type{Name: "OverflowError", Base: ArithmeticError}
	ZeroDivisionError   = &Type{Name: "ZeroDivisionError", Base: ArithmeticError}
	AssertionError      = &Type{Name: "AssertionError", Base: ExceptionType}
	AttributeError      = &Type{Name: "AttributeError", Base: ExceptionType}
	EOFError            = &Type{Name: "EOFError", Base: ExceptionType}
	ImportError         = &Type{Name: "ImportError", Base: ExceptionType}
	ModuleNotFoundError = &Type{Name: "ModuleNotFoundError", Base: ImportError}
	LookupError         = &Type{Name: "LookupError", Base: ExceptionType}
	IndexError          = &Type{Name: "IndexError", Base: LookupError}
	KeyError            = &Type{Name: "KeyError", Base: LookupError}
	MemoryError         = &Type{Name: "MemoryError", Base: ExceptionType}
	NameError           = &Type{Name: "NameError", Base: ExceptionType}
	UnboundLocalError   = &Type{Name: "UnboundLocalError", Base: NameError}
	OSError             = &Type{Name: "OSError", Base: ExceptionType}
	BrokenPipeError     = &Type{Name: "BrokenPipeError", Base: OSError}
	FileExistsError     = &Type{Name: "FileExistsError", Base: OSError}
	FileNotFoundError   = &Type{Name: "FileNotFoundError", Base: OSError}
	IsADirectoryError   = &Type{Name: "IsADirectoryError", Base: OSError}
	NotADirectoryError  = &Type{Name: "NotADirectoryError", Base: OSError}
	PermissionError     = &Type{Name: "PermissionError", Base: OSError}
	RuntimeError        = &Type{Name: "RuntimeError", Base: ExceptionType}
	NotImplementedError = &Type{Name: "NotImplementedError", Base: RuntimeError}
	RecursionError      = &Type{Name: "RecursionError", Base: RuntimeError}
	StopIteration       = &Type{Name: "StopIteration", Base: ExceptionType}
	TypeError           = &Type{Name: "TypeError", Base: ExceptionType}
	ValueError          = &Type{Name: "ValueError", Base: ExceptionType}
	UnicodeError        = &Type{Name: "UnicodeError", Base: ValueError}
	UnicodeDecodeError  = &Type{Name: "UnicodeDecodeError", Base: UnicodeError}
	UnicodeEncodeError  = &Type{Name: "UnicodeEncodeError", Base: UnicodeError}
	Warning             = &Type{Name: "Warning", Base: ExceptionType}
	DeprecationWarning  = &Type{Name: "DeprecationWarning", Base: Warning}
	FutureWarning       = &Type{Name: "FutureWarning", Base: Warning}
	RuntimeWarning      = &Type{Name: "RuntimeWarning", Base: Warning}
	UserWarning         = &Type{Name: "UserWarning", Base: Warning}
)

// Exceptions lists the builtin exceptions, for the builtins module to name.
func Exceptions() []*Type {
	return []*Type{
		BaseException, SystemExit, KeyboardInterrupt, ExceptionType, ArithmeticError, FloatingPointError, OverflowError,
		ZeroDivisionError, AssertionError, AttributeError, EOFError, ImportError, ModuleNotFoundError, LookupError,
		IndexError, KeyError, MemoryError, NameError, UnboundLocalError, OSError, BrokenPipeError, FileExistsError,
		FileNotFoundError, IsADirectoryError, NotADirectoryError, PermissionError, RuntimeError, NotImplementedError,
		RecursionError, StopIteration, TypeError, ValueError, UnicodeError, UnicodeDecodeError, UnicodeEncodeError,
		Warning, DeprecationWarning, FutureWarning, RuntimeWarning, UserWarning,
	}
}

// Exception is an instance of an exception class. It is also an error, which Check raises.
type Exception struct {
	Class *Type
	Args  Tuple
	// Message, if set, is str(e) of a class that does not derive it from Args.
	Message string
	// Inexact marks a text that is not CPython's. A program that reads it abstains.
	Inexact bool
	// Attrs holds further attributes, such as errno.
	Attrs []Keyword
	// Hint is a way out, for the diagnostic if the exception ends the program.
	Hint string

	trace          []place
	cause, context *Exception
	hideContext    bool
	searched       *Dict // what lacked a key; most such errors are caught, so the hint is made late
}

// NewException returns class(message).
func NewException(class *Type, format string, args ...any) *Exception {
	return &Exception{Class: class, Args: Tuple{Str(fmt.Sprintf(format, args...))}}
}

// NewOSError returns what a failed system call on a path raises, such as
// NewOSError(FileNotFoundError, 2, "No such file or directory", path).
func NewOSError(t *Thread, class *Type, errno int, reason, path string) *Exception {
	return &Exception{
		Class:   class,
		Args:    Tuple{Int(errno), Str(reason)},
		Message: fmt.Sprintf("[Errno %d] %s: %s", errno, reason, Repr(t, Str(path))),
		Attrs:   []Keyword{{"errno", Int(errno)}, {"strerror", Str(reason)}, {"filename", Str(path)}},
	}
}

func constructException(t *Thread, class *Type, args []Value) *Exception {
	ownSignature := class.Module != "" ||
		class.Is(OSError) && len(args) > 1 || class.Is(UnicodeDecodeError) || class.Is(UnicodeEncodeError)
	if ownSignature {
		t.Abstain("calling %s() with these arguments is not supported", class)
	}
	return &Exception{Class: class, Args: args}
}

// Type implements Value.
func (e *Exception) Type() *Type { return e.Class }

func (e *Exception) Error() string {
	if e.Message == "" && len(e.Args) == 1 {
		return fmt.Sprintf("%s: %v", e.Class, e.Args[0])
	}
	return e.Class.String() + ": " + e.Message
}

func (e *Exception) mustBeExact(t *Thread) {
	if e.Inexact {
		t.AbstainHint("print a message of your own, or type(e).__name__", "the text of this %s is not supported", e.Class.Name)
	}
}

// Str implements Strer.
func (e *Exception) Str(t *Thread) string {
	e.mustBeExact(t)
	return e.text(t)
}

func (e *Exception) text(t *Thread) string {
	if text, defined := specialText(t, e, "__str__"); defined {
		return text
	}
	t.Descend()
	defer t.Ascend()
	switch {
	case e.Message != "" || len(e.Args) == 0:
		return e.Message
	case len(e.Args) > 1:
		return Repr(t, e.Args)
	case e.Class.Is(KeyError):
		return Repr(t, e.Args[0])
	}
	return ToStr(t, e.Args[0])
}

// Repr implements Reprer.
func (e *Exception) Repr(t *Thread) string {
	e.mustBeExact(t)
	if text, defined := specialText(t, e, "__repr__"); defined {
		return text
	}
	if len(e.Args) == 1 {
		return e.Class.Name + "(" + Repr(t, e.Args[0]) + ")"
	}
	return e.Class.Name + Repr(t, e.Args)
}

// GetAttr implements AttrGetter.
func (e *Exception) GetAttr(t *Thread, name string) Value {
	if found := userAttr(t, e, e.Attrs, name); found != nil {
		return found
	}
	if name == "args" {
		e.mustBeExact(t)
		return e.Args
	}
	return nil
}

// SetAttr implements AttrSetter, for a class of the program's.
func (e *Exception) SetAttr(_ *Thread, name string, value Value) bool {
	return e.Class.user != nil && name != "args" && setUserAttr(e, &e.Attrs, name, value)
}

// Raise raises class with CPython's exact message. Like every method that raises or
// stops, it never returns: its result is only there to be returned or passed to panic.
func (t *Thread) Raise(class *Type, format string, args ...any) Value {
	return t.Throw(NewException(class, format, args...))
}

// RaiseInexact raises the class that CPython does, with a message that may differ.
func (t *Thread) RaiseInexact(class *Type, format string, args ...any) Value {
	e := NewException(class, format, args...)
	e.Inexact = true
	return t.Throw(e)
}

// RaiseKey raises KeyError(key).
func (t *Thread) RaiseKey(key Value) Value {
	return t.Throw(&Exception{Class: KeyError, Args: Tuple{key}})
}

// Throw raises e at the current position.
func (t *Thread) Throw(e *Exception) Value {
	// Which element raises first depends on the order.
	t.Effect()
	if e.Class.Is(StopIteration) {
		e = t.leavingGenerators(e)
	}
	e.trace = append(slices.Clone(t.callers), t.place)
	if e.context == nil && t.handling != e {
		e.context = t.handling
	}
	panic(e)
}

// leavingGenerators applies, at the raise, the rule that StopIteration cannot leave a generator expression.
func (t *Thread) leavingGenerators(stop *Exception) *Exception {
	if t.code != nil && t.code.lazy {
		return escapedStop(stop)
	}
	if slices.ContainsFunc(t.callers, func(p place) bool { return p.code != nil && p.code.lazy }) {
		t.AbstainHint("give next() a default", "StopIteration below a generator expression is not supported")
	}
	return stop
}

// Try runs f and returns the exception that it raised, or nil. Stops pass through.
func (t *Thread) Try(f func()) *Exception {
	t.trying++
	thrown := t.unwindTo(f)
	t.trying--
	e, ok := thrown.(*Exception)
	if !ok && thrown != nil {
		panic(thrown)
	}
	return e
}

// unwindTo returns what f panicked with, having put back the state of the calls that an exception cut short.
func (t *Thread) unwindTo(f func()) any {
	place, handling, unordered := t.place, t.handling, t.unorderedDepth
	// A generator may be resumed at another depth in the middle of f.
	above := depths{len(t.callers) - t.base.callers, t.nesting - t.base.nesting}
	thrown := catch(f)
	if _, ok := thrown.(*Exception); ok {
		t.place, t.handling, t.unorderedDepth = place, handling, unordered
		t.callers, t.nesting = t.callers[:t.base.callers+above.callers], t.base.nesting+above.nesting
	}
	return thrown
}

// InTry reports whether an exception raised now could be caught.
func (t *Thread) InTry() bool { return t.trying > 0 }
