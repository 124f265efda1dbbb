package vm

import (
	"slices"
	"strings"

	"github.com/skilleffect/skilleffect/internal/syntax"
)

// specialMethods are the only names with two leading underscores that a class may define.
const specialMethods = "__init__ __post_init__ __repr__ __str__ __eq__ __lt__ __len__"

// userClass is what a class statement made.
type userClass struct {
	qualified string
	attrs     map[string]Value
	// annotated lists the annotated names of the body, and plainAnnotations says that none is a ClassVar or the like.
	annotated        []string
	plainAnnotations bool
	record           *record
}

func unsupportedClass(n *syntax.ClassDef) (what string) {
	if len(n.Bases) > 1 || len(n.Keywords) > 0 || len(n.TypeParams) > 0 || slices.ContainsFunc(n.Bases, isStarred) {
		return "a class with several bases, keywords or type parameters"
	}
	for _, symbol := range n.Scope.Locals {
		if symbol.Bound && strings.HasPrefix(symbol.Name, "__") && !hasWord(specialMethods, symbol.Name) {
			return "a class that defines " + symbol.Name
		}
	}
	syntax.Walk(n, func(node syntax.Node) bool {
		name := ""
		switch n := node.(type) {
		case *syntax.Attribute:
			name = n.Attr
		case *syntax.Name:
			name = n.ID
		case *syntax.Arg:
			name = n.Arg
		}
		// CPython renames these.
		if strings.HasPrefix(name, "__") && !strings.HasSuffix(name, "__") {
			what = "the private name " + name
		}
		return what == ""
	})
	return what
}

// definition ties the methods of a class statement to the class that it made, for super().
type definition struct {
	class     *Type
	usesSuper bool
}

func (c *compiler) class(n *syntax.ClassDef) statement {
	t, bases, outer, made := c.t, c.exprs(n.Bases), c.definition, new(definition)
	c.definition = made
	body := c.inside(n.Scope, n.Name.ID, func() { c.code.body = c.block(n.Body) })
	c.definition = outer
	annotated, plain := annotatedNames(n.Body)
	return c.decorated(n.DecoratorList, n.Name, func(f *frame) Value {
		user := &userClass{body.qualified, map[string]Value{}, annotated, plain, nil}
		class := &Type{Module: mainModule, Name: n.Name.ID, user: user}
		var maker ClassMaker
		for _, base := range evaluate(f, bases) {
			t.pos = n.Pos
			if maker, _ = base.(ClassMaker); maker == nil {
				class.Base = t.baseClass(base)
			}
		}
		if t.pos = n.Pos; made.class != nil && made.usesSuper || body.qualified == "" {
			t.Abstain("defining this class more than once is not supported")
		}
		made.class = class
		inner := t.newFrame(body, body.capture(f))
		body.makeCells(inner)
		t.push(body)
		body.body(inner)
		t.pop()
		for _, symbol := range n.Scope.Locals {
			if slot := t.slot(inner, symbol); symbol.Name == "__class__" {
				*slot = class
			} else if *slot != nil {
				user.attrs[symbol.Name] = *slot
			}
		}
		if maker != nil {
			t.pos = n.Pos
			return maker.MakeClass(t, class.Name, annotated, user.defaults(t))
		}
		if class.Is(BaseException) && (user.attrs["__eq__"] != nil || user.attrs["__lt__"] != nil || user.attrs["__len__"] != nil) {
			t.Abstain("an exception class with __eq__, __lt__ or __len__ is not supported")
		}
		return class
	})
}

// ClassMaker is a base, such as typing.NamedTuple, that makes a class of its own from annotated fields.
type ClassMaker interface {
	MakeClass(t *Thread, name string, fields []string, defaults []Value) Value
}

// defaults lists the values of the last fields, and abstains if the class has anything else.
func (c *userClass) defaults(t *Thread) (values []Value) {
	for _, name := range c.annotated[max(len(c.annotated)-len(c.attrs), 0):] {
		values = append(values, c.attrs[name])
	}
	if !c.plainAnnotations || len(values) < len(c.attrs) || slices.Contains(values, nil) {
		t.Abstain("a class with this base is supported only with annotated fields, defaults last, and no methods")
	}
	return values
}

func annotatedNames(body []syntax.Stmt) (names []string, plain bool) {
	plain = true
	for _, node := range body {
		switch n := node.(type) {
		case *syntax.AnnAssign:
			if name, ok := n.Target.(*syntax.Name); ok && n.Simple && !slices.Contains(names, name.ID) {
				names = append(names, name.ID)
			}
			plain = plain && !marksField(n.Annotation)
		case *syntax.FunctionDef, *syntax.Assign, *syntax.ExprStmt, *syntax.Pass:
		default:
			plain = false
		}
	}
	return names, plain
}

// marksField reports whether an annotation may tell dataclass to treat a name specially.
func marksField(annotation syntax.Expr) (found bool) {
	syntax.Walk(annotation, func(node syntax.Node) bool {
		text := ""
		switch n := node.(type) {
		case *syntax.Name:
			text = n.ID
		case *syntax.Attribute:
			text = n.Attr
		case *syntax.Constant:
			text, _ = n.Value.(string)
		}
		found = found || strings.Contains(text, "ClassVar") || strings.Contains(text, "InitVar") || strings.Contains(text, "KW_ONLY")
		return true
	})
	return found
}

func (t *Thread) baseClass(v Value) *Type {
	base, ok := v.(*Type)
	if base == ObjectType {
		return nil
	}
	plainException := ok && base.Module == "" && base.Is(ExceptionType) && !base.Is(OSError) && !base.Is(UnicodeError) &&
		!base.Is(StopIteration) && !base.Is(ImportError) && !base.Is(AttributeError) && !base.Is(NameError)
	if !plainException && (!ok || base.user == nil) {
		t.Abstain("a class is supported only with no base, a class of the program's own or a plain exception")
	}
	return base
}

// defined returns what the program's classes, from c up, hold under a name, or nil.
func (c *Type) defined(name string) Value {
	for ; c != nil && c.user != nil; c = c.Base {
		if v := c.user.attrs[name]; v != nil {
			return v
		}
	}
	return nil
}

// constructor is the audited New of a class, or nil.
func (t *Thread) constructor(class *Type) *Builtin {
	if class.user != nil {
		return nil
	}
	return t.Library().Class(class).New
}

func (t *Thread) construct(class *Type, args []Value, keywords []Keyword) Value {
	var object Value = &instance{class: class}
	if class.Is(BaseException) {
		object = &Exception{Class: class, Args: args}
	}
	switch init := class.defined("__init__"); {
	case init != nil:
		t.Descend()
		if result := CallKeywords(t, bind(t, init, class, object), args, keywords); result != None {
			t.RaiseInexact(TypeError, "__init__() should return None, not '%s'", result.Type().Name)
		}
		t.Ascend()
	case len(keywords) > 0 || len(args) > 0 && !class.Is(BaseException):
		t.RaiseInexact(TypeError, "%s() takes no such arguments", class.Name)
	}
	return object
}

// descriptor is what property, staticmethod or classmethod returns.
type descriptor struct {
	kind     *Type
	function Value
}

var (
	propertyType     = &Type{Name: "property"}
	staticMethodType = &Type{Name: "staticmethod"}
	classMethodType  = &Type{Name: "classmethod"}
	methodType       = &Type{Name: "method"}
)

func (d *descriptor) Type() *Type { return d.kind }

// method is a function of the program's with its first argument.
type method struct{ function, self Value }

func (*method) Type() *Type { return methodType }

func (m *method) Call(t *Thread, args []Value, keywords []Keyword) Value {
	return CallKeywords(t, m.function, append(append(make([]Value, 0, len(args)+1), m.self), args...), keywords)
}

// bind is a class's attribute as seen from an object, or from the class if object is nil.
func bind(t *Thread, attr Value, class *Type, object Value) Value {
	switch a := attr.(type) {
	case *Function, generated:
		if object != nil {
			return &method{attr, object}
		}
	case *descriptor:
		switch {
		case a.kind == staticMethodType:
			return a.function
		case a.kind == classMethodType:
			return &method{a.function, class}
		case object != nil:
			return Call(t, a.function, object)
		}
	case *Type, *method, *instance:
	case *Builtin:
		if a.Module != "builtins" && a.Module != "math" {
			t.Abstain("%s as the attribute of a class is not supported", a)
		}
	case Callable:
		t.Abstain("a %s as the attribute of a class is not supported", attr.Type().Name)
	}
	return attr
}

// userAttr is the attribute of an object of a class of the program's, or nil.
func userAttr(t *Thread, object Value, own []Keyword, name string) Value {
	for _, attr := range own {
		if attr.Name == name {
			return attr.Value
		}
	}
	class := object.Type()
	if attr := class.defined(name); attr != nil {
		return bind(t, attr, class, object)
	}
	return nil
}

func setUserAttr(object Value, own *[]Keyword, name string, value Value) bool {
	if d, ok := object.Type().defined(name).(*descriptor); ok && d.kind == propertyType || strings.HasPrefix(name, "__") {
		return false
	}
	if i := slices.IndexFunc(*own, func(attr Keyword) bool { return attr.Name == name }); i >= 0 {
		(*own)[i].Value = value
	} else {
		*own = append(*own, Keyword{name, value})
	}
	return true
}

// SetAttr implements AttrSetter, for a class of the program's.
func (c *Type) SetAttr(_ *Thread, name string, value Value) bool {
	_, shadows := value.(*descriptor)
	if c.user == nil || strings.HasPrefix(name, "__") || shadows {
		return false
	}
	c.user.attrs[name] = value
	return true
}

// special calls a special method, and returns nil if the class has none.
func special(t *Thread, object Value, name string, args ...Value) Value {
	class := object.Type()
	attr := class.defined(name)
	if attr == nil {
		return nil
	}
	t.Descend()
	result := Call(t, bind(t, attr, class, object), args...)
	t.Ascend()
	return result
}

func specialText(t *Thread, object Value, name string) (text string, defined bool) {
	result := special(t, object, name)
	if result == nil {
		return "", false
	}
	s, ok := result.(Str)
	if !ok {
		t.Abstain("a %s that returns a %s is not supported", name, result.Type().Name)
	}
	return string(s), true
}

// super compiles "super().name", and returns nil for any other attribute.
func (c *compiler) super(n *syntax.Attribute) expression {
	call, ok := n.Value.(*syntax.Call)
	scope := c.code.scope
	if !ok || !isBuiltin(call.Func, "super") || len(call.Args)+len(call.Keywords) > 0 ||
		scope.Kind != syntax.FunctionScope || scope.Parent.Kind != syntax.ClassScope || c.code.params.positional == 0 {
		return nil
	}
	t, made := c.t, c.definition
	made.usesSuper = true
	return func(f *frame) Value {
		self := t.keep(t.slot(f, scope.Locals[0]))
		if t.pos = n.Pos; self == nil || !self.Type().Is(made.class) {
			t.Abstain("super() is supported only in a method of an instance")
		}
		if attr := made.class.Base.defined(n.Attr); attr != nil {
			return bind(t, attr, self.Type(), self)
		}
		if n.Attr != "__init__" {
			t.Abstain("super().%s is not supported", n.Attr)
		}
		return &method{generated(builtinInit), self}
	}
}

// generated is a method written in Go. Its first argument is self.
type generated func(t *Thread, self Value, args []Value, keywords []Keyword) Value

func (generated) Type() *Type { return BuiltinType }

func (g generated) Call(t *Thread, args []Value, keywords []Keyword) Value {
	if len(args) == 0 || args[0].Type().user == nil {
		t.Abstain("calling this method without an instance is not supported")
	}
	return g(t, args[0], args[1:], keywords)
}

// builtinInit is the __init__ of object and of the exceptions.
func builtinInit(t *Thread, self Value, args []Value, keywords []Keyword) Value {
	e, ok := self.(*Exception)
	if len(keywords) > 0 || len(args) > 0 && !ok {
		t.RaiseInexact(TypeError, "__init__() takes no such arguments")
	}
	if ok {
		e.Args = args
	}
	return None
}
