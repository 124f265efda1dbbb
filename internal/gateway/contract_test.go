package gateway_test

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/getkin/kin-openapi/routers/legacy"

	"github.com/skilleffect/skilleffect/internal/gateway"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/schemas"
)

// The OpenAPI document, and each "METHOD PATH STATUS" of it that a test has seen.
var (
	document *openapi3.T
	router   routers.Router
	seen     sync.Map
)

// TestMain fails a whole run that leaves out an answer of the document.
func TestMain(m *testing.M) {
	slog.SetDefault(slog.New(slog.DiscardHandler))
	text, err := schemas.Files.ReadFile("v1/openapi.json")
	if err == nil {
		document, err = openapi3.NewLoader().LoadFromData(text)
	}
	if err == nil {
		router, err = legacy.NewRouter(document) // it validates the document
	}
	if err != nil {
		fmt.Println("the OpenAPI document:", err)
		os.Exit(1)
	}
	status := m.Run()
	partial := slices.ContainsFunc([]string{"run", "skip", "list", "fuzz"}, func(name string) bool {
		return flag.Lookup("test."+name).Value.String() != ""
	})
	if status == 0 && !partial {
		for pattern, operation := range operations() {
			for code := range operation.Responses.Map() {
				if _, ok := seen.Load(pattern + " " + code); !ok {
					fmt.Println("no test gets the answer", code, "to", pattern)
					status = 1
				}
			}
		}
	}
	os.Exit(status)
}

func operations() map[string]*openapi3.Operation {
	all := map[string]*openapi3.Operation{}
	for path, item := range document.Paths.Map() {
		for method, operation := range item.Operations() {
			all[method+" "+path] = operation
		}
	}
	return all
}

// guarded returns a valid request line for each route that needs a token.
func guarded() (lines []string) {
	fill := strings.NewReplacer("{id}", "some-job", "{digest}", job.DigestOf(nil))
	for pattern, operation := range operations() {
		if operation.Security == nil {
			lines = append(lines, fill.Replace(pattern))
		}
	}
	return lines
}

// A contract holds each answer to the document, and each request that was not refused.
type contract struct {
	t    *testing.T
	next func(*http.Request) (*http.Response, error)
}

func (c contract) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := c.next(request)
	if err != nil {
		return nil, err
	}
	body, err := io.ReadAll(response.Body)
	response.Body.Close()
	if err != nil {
		return nil, err
	}
	response.Body = io.NopCloser(bytes.NewReader(body))
	route, parameters, err := router.FindRoute(request)
	if err != nil {
		if response.StatusCode != http.StatusNotFound {
			c.t.Errorf("%s %s is not in the document, and got %d", request.Method, request.URL, response.StatusCode)
		}
		return response, nil
	}
	seen.Store(fmt.Sprint(route.Method, " ", route.Path, " ", response.StatusCode), true)
	options := &openapi3filter.Options{
		IncludeResponseStatus: true, SkipSettingDefaults: true, AuthenticationFunc: openapi3filter.NoopAuthenticationFunc,
		ExcludeRequestBody: request.GetBody == nil || request.Header.Get("Content-Type") != "application/json",
	}
	asked := &openapi3filter.RequestValidationInput{Request: request.Clone(context.Background()), PathParams: parameters, Route: route, Options: options}
	if !options.ExcludeRequestBody {
		asked.Request.Body, _ = request.GetBody()
	}
	if response.StatusCode < 300 {
		if err := openapi3filter.ValidateRequest(context.Background(), asked); err != nil {
			c.t.Errorf("%s %s was taken against the document: %v", request.Method, request.URL, err)
		}
	}
	answered := &openapi3filter.ResponseValidationInput{RequestValidationInput: asked, Status: response.StatusCode, Header: response.Header, Options: options}
	if err := openapi3filter.ValidateResponse(context.Background(), answered.SetBodyBytes(body)); err != nil {
		c.t.Errorf("%s %s got %d against the document: %v", request.Method, request.URL, response.StatusCode, err)
	}
	return response, nil
}

func TestTheDocumentHasEveryRouteAndIsServed(t *testing.T) {
	served := slices.Sorted(slices.Values(append(new(gateway.Gateway).Patterns(), "GET /v1/openapi.json")))
	if documented := slices.Sorted(maps.Keys(operations())); !slices.Equal(served, documented) {
		t.Errorf("served     %q\ndocumented %q", served, documented)
	}
	want, _ := schemas.Files.ReadFile("v1/openapi.json")
	if got := caller(t, bare(t), "").do("GET /v1/openapi.json", ""); got.status != http.StatusOK || got.body != string(want) {
		t.Errorf("got %d and %.100s", got.status, got.body)
	}
}
