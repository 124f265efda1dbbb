package schemas

import (
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/mem"
)

type object = map[string]any

// declarations is what the sources say beyond what reflection shows.
type declarations struct {
	comments  map[string]string   // by "job.Type" and "job.Type.Field"
	constants map[string][]string // by "job.Type"
}

func readDeclarations(t *testing.T) declarations {
	d := declarations{map[string]string{}, map[string][]string{}}
	oneLine := func(comment *ast.CommentGroup) string { return strings.Join(strings.Fields(comment.Text()), " ") }
	for _, pkg := range []string{"job", "ir"} {
		paths, _ := filepath.Glob("../internal/" + pkg + "/*.go")
		for _, path := range paths {
			file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments)
			if err != nil {
				t.Fatal(err)
			}
			var group *ast.GenDecl
			var owner string
			for node := range ast.Preorder(file) {
				switch node := node.(type) {
				case *ast.GenDecl:
					group = node
				case *ast.FuncDecl:
					owner = ""
				case *ast.TypeSpec:
					owner = pkg + "." + node.Name.Name
					d.comments[owner] = oneLine(group.Doc)
				case *ast.Field:
					for _, name := range node.Names {
						d.comments[owner+"."+name.Name] = oneLine(node.Doc)
					}
				case *ast.ValueSpec:
					if kind, ok := node.Type.(*ast.Ident); ok && group.Tok == token.CONST {
						if literal, ok := node.Values[0].(*ast.BasicLit); ok && literal.Kind == token.STRING {
							text, _ := strconv.Unquote(literal.Value)
							d.constants[pkg+"."+kind.Name] = append(d.constants[pkg+"."+kind.Name], text)
						}
					}
				}
			}
		}
	}
	return d
}

// A derivation is the schema of what encoding/json makes of one Go type.
type derivation struct {
	declarations
	// closed refuses unknown fields. What we send stays open, so that it can grow.
	closed bool
	defs   object
	// home is what a reference to one of defs starts with.
	home string
}

func (d derivation) root(kind reflect.Type, name string) object {
	d.defs, d.home = object{}, "#/$defs/"
	schema := d.structure(kind)
	schema["$schema"] = "https://json-schema.org/draft/2020-12/schema"
	schema["$id"] = "urn:skilleffect:v1:" + name
	if len(d.defs) > 0 {
		schema["$defs"] = d.defs
	}
	return schema
}

func (d derivation) of(kind reflect.Type) object {
	switch kind {
	case reflect.TypeFor[json.RawMessage]():
		return object{}
	case reflect.TypeFor[time.Time]():
		return object{"type": "string", "format": "date-time"}
	case reflect.TypeFor[[]byte]():
		return object{"type": "string", "contentEncoding": "base64"}
	case reflect.TypeFor[mem.Bytes]():
		return object{"type": "integer", "minimum": 0}
	case reflect.TypeFor[job.Code](), reflect.TypeFor[job.Reason](): // new ones come without a new version
		return object{"type": "string"}
	}
	switch kind.Kind() {
	case reflect.Pointer:
		return d.of(kind.Elem())
	case reflect.Struct:
		d.defs[kind.Name()] = d.structure(kind)
		return object{"$ref": d.home + kind.Name()}
	case reflect.Slice:
		return object{"type": "array", "items": d.of(kind.Elem())}
	case reflect.Array:
		return object{"type": "array", "items": d.of(kind.Elem()), "minItems": kind.Len(), "maxItems": kind.Len()}
	case reflect.Map:
		return object{"type": "object", "additionalProperties": d.of(kind.Elem())}
	case reflect.String:
		if values := d.constants[kind.String()]; values != nil {
			return object{"enum": values}
		}
		return object{"type": "string"}
	case reflect.Bool:
		return object{"type": "boolean"}
	case reflect.Float64:
		return object{"type": "number"}
	default:
		return object{"type": "integer"}
	}
}

func (d derivation) structure(kind reflect.Type) object {
	properties, required := object{}, []string{}
	for _, field := range reflect.VisibleFields(kind) {
		name, optional, _ := strings.Cut(field.Tag.Get("json"), ",")
		if field.Anonymous || !field.IsExported() || name == "-" {
			continue
		}
		property, declarer := d.of(field.Type), kind
		if depth := len(field.Index); depth > 1 {
			declarer = kind.FieldByIndex(field.Index[:depth-1]).Type
		}
		if name == "version" {
			property = object{"const": job.Version}
		}
		if comment := d.comments[declarer.String()+"."+field.Name]; comment != "" {
			property["description"] = comment
		}
		if properties[name] = property; optional == "" {
			required = append(required, name)
		}
	}
	schema := object{"type": "object", "description": d.comments[kind.String()], "properties": properties, "required": required}
	if d.closed {
		schema["additionalProperties"] = false
	}
	return schema
}
