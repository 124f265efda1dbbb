package gateway_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/skilleffect/skilleffect/client"
	"github.com/skilleffect/skilleffect/internal/fleet"
	"github.com/skilleffect/skilleffect/internal/fleet/fleettest"
	"github.com/skilleffect/skilleffect/internal/gateway"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/ledger"
	"github.com/skilleffect/skilleffect/internal/queue"
	"github.com/skilleffect/skilleffect/internal/store"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantStatus(t *testing.T, status int, err error) *client.Error {
	t.Helper()
	refusal, ok := errors.AsType[*client.Error](err)
	if !ok || refusal.Status != status {
		t.Fatalf("got %v, want status %d", err, status)
	}
	return refusal
}

// bare returns a gateway with no stages behind it, whose tenants a and b have the tokens token-a and token-b.
func bare(t *testing.T) *gateway.Gateway {
	objects, err := store.OpenDirectory(t.TempDir())
	must(t, err)
	q, err := queue.Embed(t.Context(), t.TempDir(), objects)
	must(t, err)
	t.Cleanup(q.Close)
	pool, err := ledger.Embed(t.Context(), ledger.Config{})
	must(t, err)
	t.Cleanup(pool.Close)
	return &gateway.Gateway{
		Queue: q, Store: objects, Ledger: pool,
		Tokens: gateway.Tokens{job.DigestOf([]byte("token-a")): {Tenant: "a"}, job.DigestOf([]byte("token-b")): {Tenant: "b"}},
		Plan: func(context.Context, string, *job.Proposal) (*job.Record, error) {
			return nil, errors.New("there is no checker")
		},
	}
}

// A user is a client whose every exchange is held to the OpenAPI document.
type user struct {
	*client.Client
	t *testing.T
}

// caller calls a gateway with no socket between, so a request may declare any length.
func caller(t *testing.T, g *gateway.Gateway, token string) user {
	handler := g.Handler()
	transport := contract{t, func(request *http.Request) (*http.Response, error) {
		recorder, served := httptest.NewRecorder(), request.Clone(request.Context())
		if served.Body == nil {
			served.Body = http.NoBody
		} else if served.ContentLength == 0 && served.Body != http.NoBody {
			served.ContentLength = -1
		}
		handler.ServeHTTP(recorder, served)
		return recorder.Result(), nil
	}}
	return user{&client.Client{Server: "http://127.0.0.1", Token: token, HTTP: &http.Client{Transport: transport}}, t}
}

func connect(t *testing.T, server, token string) user {
	return user{&client.Client{Server: server, Token: token, HTTP: &http.Client{Transport: contract{t, http.DefaultTransport.RoundTrip}}}, t}
}

// whole starts a server with all its stages.
func whole(t *testing.T) (operator, red, blue user) {
	server := fleettest.Start(t, fleettest.Settings(t), fleet.All)
	return connect(t, server, fleettest.Operator), connect(t, server, fleettest.Red), connect(t, server, fleettest.Blue)
}

type answer struct {
	status int
	header http.Header
	body   string
}

// do sends "METHOD PATH" with a body, after any changes to the request.
func (u user) do(line, body string, changes ...func(*http.Request)) answer {
	method, path, _ := strings.Cut(line, " ")
	request, err := http.NewRequestWithContext(u.t.Context(), method, u.Server+path, strings.NewReader(body))
	if err != nil {
		return answer{body: err.Error()}
	}
	request.Header.Set("Authorization", "Bearer "+u.Token)
	for _, change := range changes {
		change(request)
	}
	response, err := u.HTTP.Do(request)
	if err != nil {
		return answer{body: err.Error()}
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	return answer{response.StatusCode, response.Header, string(text)}
}

// expect is do that requires a status and a part of the answer.
func (u user) expect(line, body string, status int, part string, changes ...func(*http.Request)) answer {
	u.t.Helper()
	got := u.do(line, body, changes...)
	if got.status != status || !strings.Contains(got.body, part) {
		u.t.Errorf("%s: got %d %.300s, want %d with %q", line, got.status, got.body, status, part)
	}
	return got
}

// run gives a program an id, and returns its verdict.
func (u user) run(id, source string) *client.Verdict {
	u.t.Helper()
	verdict, err := u.Submit(u.t.Context(), id, client.Proposal{Source: source}, time.Minute)
	if verdict == nil {
		u.t.Fatalf("%s has no verdict: %v", id, err)
	}
	return verdict
}

// spin starts a job that never ends, and returns once it runs.
func (u user) spin(id string) {
	u.t.Helper()
	_, err := u.Submit(u.t.Context(), id, client.Proposal{Source: fleettest.Forever}, 0)
	must(u.t, err)
	u.t.Cleanup(func() { _, _ = u.Cancel(context.Background(), id, time.Minute) })
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
		detail, err := u.Show(u.t.Context(), id)
		must(u.t, err)
		if detail.State == client.Running {
			return
		} else if time.Now().After(deadline) {
			u.t.Fatalf("%s is %s", id, detail.State)
		}
	}
}

// ids lists one page.
func (u user) ids(query client.Query) string {
	u.t.Helper()
	page, err := u.List(u.t.Context(), query)
	must(u.t, err)
	var ids []string
	for _, s := range page.Jobs {
		ids = append(ids, s.ID)
	}
	return strings.Join(ids, " ")
}
