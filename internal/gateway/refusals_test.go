package gateway_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"testing/iotest"
	"time"

	"github.com/skilleffect/skilleffect/internal/gateway"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/store"
)

// aBody suits every route that reads JSON: each ignores or rejects what is not its own.
func aBody(line string) string {
	if strings.Contains(line, "missing") {
		return `{"digests": ["` + job.DigestOf(nil) + `"]}`
	} else if strings.Contains(line, "/inputs/") {
		return ""
	}
	return `{"version": 1, "source": ""}`
}

func declare(length int64) func(*http.Request) {
	return func(r *http.Request) { r.ContentLength = length }
}

func TestEveryRouteNeedsTheToken(t *testing.T) {
	_, a, _ := open(t)
	for _, line := range guarded() {
		for _, authorization := range []string{"", "Bearer ", "Bearer token", "Basic token-a", "Bearer " + job.DigestOf([]byte("token-a"))} {
			a.expect(line, "", 401, "SKILLEFFECT_TOKEN", func(r *http.Request) { r.Header.Set("Authorization", authorization) })
		}
		a.expect(line+"?tenant=b", "", 403, "operator")
	}
}

func TestAMountedHandlerIsBehindTheTokenAndTheLimits(t *testing.T) {
	g := bare(t)
	g.Mount("/door", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		who, _ := gateway.CallerOf(r.Context())
		fmt.Fprint(w, "hello ", who.Tenant)
	}))
	for _, c := range []struct {
		token  string
		length int64
		want   string
	}{{"token-b", 0, "hello b"}, {"wrong", 0, "unauthorized"}, {"token-b", 1 << 30, "too-large"}} {
		request, response := httptest.NewRequest(http.MethodPost, "/door", nil), httptest.NewRecorder()
		request.Header.Set("Authorization", "Bearer "+c.token)
		request.ContentLength = c.length
		if g.Handler().ServeHTTP(response, request); !strings.Contains(response.Body.String(), c.want) {
			t.Errorf("%+v: got %s", c, response.Body)
		}
	}
}

func TestBadRequestsNameTheirCause(t *testing.T) {
	g := bare(t)
	g.Tokens = gateway.SingleToken("token")
	a := caller(t, g, "token")
	for line, cause := range map[string]string{
		"PUT /v1/jobs/a.b":                           "job id",
		"GET /v1/jobs/a?wait=soon":                   "duration",
		"GET /v1/outputs/sha256:abc":                 "not a digest",
		"POST /v1/inputs/missing":                    "digests",
		"GET /v1/jobs?limit=0":                       "limit",
		"GET /v1/jobs?state=done":                    "one of published",
		"GET /v1/jobs?before=%2A":                    "earlier page",
		"GET /v1/jobs?q=" + strings.Repeat("a+", 40): "words",
	} {
		a.expect(line, "", 400, cause)
	}
	for _, line := range guarded() {
		a.expect(line+"?tenant=a.%3E", "", 400, "letters, digits")
	}
	a.expect("DELETE /v1/jobs", "", 404, "openapi.json")
	a.expect("POST /v1/jobs", "", 400, "broke off", func(r *http.Request) { r.Body = io.NopCloser(iotest.ErrReader(io.ErrUnexpectedEOF)) })
}

func TestBodiesPastTheirLimitAreRefused(t *testing.T) {
	_, a, _ := open(t)
	for _, line := range []string{"POST /v1/jobs", "PUT /v1/jobs/a", "POST /v1/check", "POST /v1/inputs/missing", "PUT /v1/inputs/" + job.DigestOf(nil)} {
		a.expect(line, "x", 413, "larger than the limit", declare(2<<40))
	}
	a.expect("POST /v1/jobs", strings.Repeat(" ", job.MaxProposalBytes+1), 413, "larger than the limit", declare(-1))
	_, err := a.Missing(t.Context(), strings.Fields(strings.Repeat(job.DigestOf(nil)+" ", job.MaxInputs+1)))
	_ = wantStatus(t, 413, err)
}

func TestATenantPastItsRateIsToldWhenToComeBack(t *testing.T) {
	g := bare(t)
	g.Rate = 1
	a, b := caller(t, g, "token-a"), caller(t, g, "token-b")
	for _, line := range guarded() {
		var got answer
		for range 100 { // one passes each second
			if got = a.do(line, aBody(line)); got.status == http.StatusTooManyRequests {
				break
			}
		}
		if !strings.Contains(got.body, `"reason":"rate"`) || got.header.Get("Retry-After") != "1" {
			t.Errorf("%s: got %+v", line, got)
		}
	}
	b.expect("GET /v1/jobs", "", 200, "")
}

func TestTheDefaultRateLetsManyClientsThrough(t *testing.T) {
	_, a, _ := open(t)
	var clients sync.WaitGroup
	for range 256 {
		clients.Go(func() {
			for range 8 {
				a.expect("POST /v1/inputs/missing", `{"digests": []}`, 200, "")
			}
		})
	}
	clients.Wait()
}

// A stall is a body that says when it is first read, and then gives nothing until it is let go.
type stall struct{ reading, letGo chan struct{} }

func (s stall) Read([]byte) (int, error) {
	s.reading <- struct{}{}
	<-s.letGo
	return 0, io.ErrUnexpectedEOF
}

func TestOneTenantCannotFillTheMemoryForBodies(t *testing.T) {
	g, a, b := open(t)
	g.SetPatience(200 * time.Millisecond)
	stalled := stall{make(chan struct{}), make(chan struct{})}
	var senders sync.WaitGroup
	for range gateway.TenantBodies / job.MaxProposalBytes {
		senders.Go(func() {
			a.expect("POST /v1/jobs", "", 400, "broke off", declare(job.MaxProposalBytes), func(r *http.Request) { r.Body = io.NopCloser(stalled) })
		})
		<-stalled.reading
	}
	large := aBody("") + strings.Repeat(" ", 1<<20)
	a.expect("POST /v1/jobs", large, 429, `"busy"`)
	a.expect("POST /v1/jobs", large, 429, `"busy"`, declare(-1))
	a.expect("POST /v1/jobs", aBody(""), 202, "", declare(-1))
	b.expect("POST /v1/jobs", large, 202, "")
	close(stalled.letGo)
	senders.Wait()
	a.expect("POST /v1/jobs", large, 202, "")
}

func TestAJobThatWaitsHoldsNoMemoryForItsBody(t *testing.T) {
	g, a, _ := open(t)
	g.SetPatience(time.Minute)
	ctx, leave := context.WithCancel(t.Context())
	var waiters sync.WaitGroup
	const jobs = gateway.TenantBodies/job.MaxProposalBytes + 1
	for range jobs {
		waiters.Go(func() {
			a.expect("POST /v1/jobs?wait=1m", aBody(""), 202, "", declare(job.MaxProposalBytes), func(r *http.Request) { *r = *r.WithContext(ctx) })
		})
	}
	queued := 0
	for deadline := time.Now().Add(30 * time.Second); queued < jobs && time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		depths, err := g.Queue.Depths(ctx)
		must(t, err)
		queued = depths[0].Jobs
	}
	leave()
	if waiters.Wait(); queued != jobs {
		t.Errorf("%d of %d jobs got in", queued, jobs)
	}
}

type brokenStore struct{ store.Store }

var errBroken = errors.New("the secret cause")

func (brokenStore) Create(context.Context, string, io.Reader) error  { return errBroken }
func (brokenStore) Stat(context.Context, string) (store.Info, error) { return store.Info{}, errBroken }

func TestAnOutageIsNotMistakenForAnAnswer(t *testing.T) {
	g, a, _ := open(t)
	g.Store = brokenStore{g.Store}
	g.Queue.Close()
	for _, line := range guarded() {
		if got := a.expect(line, aBody(line), 503, "its log has the cause"); strings.Contains(got.body, errBroken.Error()) {
			t.Errorf("%s: %s", line, got.body)
		}
	}
}
