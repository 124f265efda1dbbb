package vm

import "github.com/skilleffect/skilleffect/internal/syntax"

type userClass struct{}

func unsupportedClass(*syntax.ClassDef) string { return "a class" }

func (c *compiler) class(*syntax.ClassDef) statement { return nil }

func (t *Thread) constructor(class *Type) *Builtin { return t.Library().Class(class).New }
