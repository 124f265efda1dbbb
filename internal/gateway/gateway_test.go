package gateway

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/skilleffect/skilleffect/client"
	"github.com/skilleffect/skilleffect/internal/digest"
	"github.com/skilleffect/skilleffect/internal/job"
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

// open returns a gateway with no stages behind it, and clients of two tenants.
func open(t *testing.T) (g *Gateway, a, b *client.Client) {
	objects, err := store.OpenDirectory(t.TempDir())
	must(t, err)
	q, err := queue.Embed(t.Context(), t.TempDir(), objects)
	must(t, err)
	t.Cleanup(q.Close)
	g = &Gateway{Queue: q, Store: objects, Tokens: Tokens{job.DigestOf([]byte("token-a")): {Tenant: "a"}, job.DigestOf([]byte("token-b")): {Tenant: "b"}}}
	server := httptest.NewServer(g.Handler())
	t.Cleanup(server.Close)
	return g, &client.Client{Server: server.URL, Token: "token-a"}, &client.Client{Server: server.URL, Token: "token-b"}
}

func TestEveryRouteNeedsTheToken(t *testing.T) {
	g, _, _ := open(t)
	sum := job.DigestOf(nil)
	for _, route := range []string{
		"POST inputs/missing", "PUT inputs/" + sum, "POST jobs", "PUT jobs/x", "GET jobs/x", "POST jobs/x/cancel", "GET outputs/" + sum,
	} {
		for _, authorization := range []string{"", "Bearer ", "Bearer token", "Basic token-a"} {
			method, path, _ := strings.Cut(route, " ")
			request, response := httptest.NewRequest(method, "/v1/"+path, nil), httptest.NewRecorder()
			request.Header.Set("Authorization", authorization)
			if g.Handler().ServeHTTP(response, request); response.Code != http.StatusUnauthorized {
				t.Errorf("%s with %q: status %d", route, authorization, response.Code)
			}
		}
	}
}

func TestAJobIsRefusedUntilItsTenantHasUploadedItsInputs(t *testing.T) {
	_, a, b := open(t)
	ctx := t.Context()
	input, err := client.Describe("data.csv", strings.NewReader("x\n1\n"))
	must(t, err)
	proposal := client.Proposal{Source: "pass", Inputs: []client.Input{input}}

	_ = wantStatus(t, http.StatusUnprocessableEntity, a.Upload(ctx, input, strings.NewReader("x\n2\n")))
	_, err = a.Submit(ctx, "job", proposal, 0)
	if missing := wantStatus(t, http.StatusFailedDependency, err).Missing; len(missing) != 1 || missing[0] != input.Identity {
		t.Fatalf("missing: %v", missing)
	}
	_, err = a.Submit(ctx, "too-many", client.Proposal{Inputs: slices.Repeat(proposal.Inputs, job.MaxInputs+1)}, 0)
	must(t, err) // it goes on to its rejection, with no upload first
	must(t, a.Upload(ctx, input, strings.NewReader("x\n1\n")))
	_, err = a.Submit(ctx, "job", proposal, 0)
	must(t, err)

	for c, want := range map[*client.Client]int{a: 0, b: 1} {
		if missing, err := c.Missing(ctx, []string{input.Identity, input.Identity}); err != nil || len(missing) != want {
			t.Errorf("%s lacks %v, %v", c.Token, missing, err)
		}
	}
}

func TestAVerdictBelongsToOneTenantAndOneProposal(t *testing.T) {
	g, a, b := open(t)
	ctx := t.Context()
	output := bytes.Repeat([]byte("x"), job.MaxInlineStdout+1)
	stdout := job.Artifact{Size: int64(len(output)), Digest: job.DigestOf(output)}
	consuming, stop := context.WithCancel(ctx)
	ended := make(chan error)
	go func() {
		ended <- g.Queue.ConsumeProposals(consuming, func(ctx context.Context, s *queue.Submission) error {
			defer stop()
			return errors.Join(
				g.Store.Create(ctx, store.OutputKey("a", stdout.Digest), bytes.NewReader(output)),
				store.Commit(ctx, g.Store, &job.Manifest{Version: job.Version, Job: s.Job, Report: job.Report{Stdout: &stdout}}),
				g.Queue.Announce(ctx, s.Job.Ref))
		})
	}()
	first, err := a.Submit(ctx, "job", client.Proposal{Source: "one"}, time.Minute)
	must(t, errors.Join(err, <-ended))

	if again, err := a.Submit(ctx, "job", client.Proposal{Source: "one"}, 0); err != nil || again.Job != first.Job {
		t.Fatalf("the same proposal gave %+v, %v", again, err)
	}
	_, err = a.Submit(ctx, "job", client.Proposal{Source: "two"}, 0)
	_ = wantStatus(t, http.StatusConflict, err)
	_, err = b.Wait(ctx, "job", 0)
	_ = wantStatus(t, http.StatusNotFound, err)
	_, err = b.Output(ctx, first, stdout)
	_ = wantStatus(t, http.StatusNotFound, err)

	body, err := a.Output(ctx, first, stdout)
	must(t, err)
	defer body.Close()
	if got, err := io.ReadAll(body); err != nil || !bytes.Equal(got, output) {
		t.Fatalf("got %d bytes, %v", len(got), err)
	}
	damaged, err := a.Output(ctx, &client.Verdict{Stdout: make([]byte, len(output))}, stdout)
	must(t, err)
	if _, err := io.ReadAll(damaged); !errors.Is(err, digest.ErrMismatch) {
		t.Fatalf("reading other bytes gave %v", err)
	}
}

func TestAWaitingJobIsKnownAndKeepsItsID(t *testing.T) {
	_, a, b := open(t)
	ctx := t.Context()
	_, err := a.Wait(ctx, "job", time.Minute)
	_ = wantStatus(t, http.StatusNotFound, err)
	for range 2 {
		_, err = a.Submit(ctx, "job", client.Proposal{Source: "one"}, 0)
		must(t, err)
	}
	if verdict, err := a.Wait(ctx, "job", 0); verdict != nil || err != nil {
		t.Fatalf("got %+v, %v", verdict, err)
	}
	_, err = a.Submit(ctx, "job", client.Proposal{Source: "two"}, 0)
	_ = wantStatus(t, http.StatusConflict, err)
	_, err = b.Wait(ctx, "job", 0)
	_ = wantStatus(t, http.StatusNotFound, err)
}

func TestBadRequestsNameTheirCause(t *testing.T) {
	g, _, _ := open(t)
	for _, c := range []struct {
		method, path string
		length       int64
		status       int
		cause        string
	}{
		{"PUT", "jobs/a.b", 0, 400, "job id"},
		{"GET", "jobs/a?wait=soon", 0, 400, "duration"},
		{"GET", "outputs/..%2Fx", 0, 400, "not a digest"},
		{"POST", "inputs/missing", 0, 400, "digests"},
		{"POST", "jobs", 100 << 20, 413, "larger than the limit"},
	} {
		request, response := httptest.NewRequest(c.method, "/v1/"+c.path, nil), httptest.NewRecorder()
		request.Header.Set("Authorization", "Bearer token-a")
		request.ContentLength = c.length
		g.Handler().ServeHTTP(response, request)
		if response.Code != c.status || !strings.Contains(response.Body.String(), c.cause) {
			t.Errorf("%+v: got %d %s", c, response.Code, response.Body)
		}
	}
}
