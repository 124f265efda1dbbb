package client

import (
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"
)

func TestACallerCanNameEveryTypeThatItMeets(t *testing.T) {
	aliases, err := os.ReadFile("messages.go")
	if err != nil {
		t.Fatal(err)
	}
	visited := map[reflect.Type]bool{}
	var visit func(reflect.Type)
	visit = func(kind reflect.Type) {
		if visited[kind] || kind.PkgPath() != "" && !strings.Contains(kind.PkgPath(), "skilleffect") {
			return
		}
		visited[kind] = true
		if strings.Contains(kind.PkgPath(), "/internal/") && !regexp.MustCompile(`= `+regexp.QuoteMeta(kind.String())+`\n`).Match(aliases) {
			t.Errorf("messages.go needs an alias of %v", kind)
		}
		switch kind.Kind() {
		case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
			visit(kind.Elem())
		case reflect.Struct:
			for field := range kind.Fields() {
				if field.IsExported() {
					visit(field.Type)
				}
			}
		case reflect.Func:
			for parameter := range kind.Ins() {
				visit(parameter)
			}
			for result := range kind.Outs() {
				visit(result)
			}
		}
	}
	for _, root := range []any{&Client{}, &Session{}, &Result{}, &Decline{}, &Error{}} {
		for method := range reflect.TypeOf(root).Methods() {
			visit(method.Type)
		}
	}
	if !visited[reflect.TypeFor[Scan]()] {
		t.Error("the walk did not reach the plan")
	}
}
