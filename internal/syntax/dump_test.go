package syntax

import (
	"fmt"
	"math"
	"math/big"
	"reflect"
	"strings"
)

// dump writes a tree as testdata/oracle.py writes CPython's: each node's kind,
// line and what it holds, with children in the order of Children.
func dump(module *Module) string {
	var out strings.Builder
	var write func(Node)
	write = func(node Node) {
		kind := reflect.TypeOf(node).Elem().Name()
		out.WriteString("(" + kind)
		switch n := node.(type) {
		case *Name:
			fmt.Fprintf(&out, " %s %d", n.ID, n.Ctx)
			if n.Sym == nil {
				out.WriteString(" unresolved")
			}
		case *Constant:
			out.WriteString(" " + dumpConstant(n.Value))
		case *Attribute:
			fmt.Fprintf(&out, " %s %d", n.Attr, n.Ctx)
		case *BinOp:
			fmt.Fprint(&out, " ", n.Op)
		case *BoolOp:
			fmt.Fprint(&out, " ", n.Op)
		case *UnaryOp:
			fmt.Fprint(&out, " ", n.Op)
		case *AugAssign:
			fmt.Fprint(&out, " ", n.Op)
		case *Compare:
			for _, op := range n.Ops {
				fmt.Fprint(&out, " ", op)
			}
		case *FormattedValue:
			fmt.Fprint(&out, " ", n.Conversion)
		case *Slice:
			fmt.Fprint(&out, " ", n.Lower != nil, n.Upper != nil, n.Step != nil)
		case *Call:
			for _, keyword := range n.Keywords {
				out.WriteString(" " + keyword.Arg + "=")
			}
		}
		if _, ok := node.(Stmt); ok {
			fmt.Fprint(&out, " @", node.Position().Line)
		}
		Children(node, write)
		out.WriteString(")")
	}
	each(write, module.Body)
	return out.String()
}

func dumpConstant(value any) string {
	switch v := value.(type) {
	case nil:
		return "None"
	case string:
		return fmt.Sprintf("s%x", v)
	case Bytes:
		return fmt.Sprintf("b%x", string(v))
	case float64:
		return fmt.Sprintf("f%016x", math.Float64bits(v))
	case Imaginary:
		return fmt.Sprintf("j%016x", math.Float64bits(float64(v)))
	case int64, *big.Int:
		return fmt.Sprintf("i%x", v)
	case bool:
		return fmt.Sprint(v)
	}
	return reflect.TypeOf(value).Name()
}
