package gateway_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/skilleffect/skilleffect/client"
	"github.com/skilleffect/skilleffect/internal/digest"
	"github.com/skilleffect/skilleffect/internal/gateway"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/queue"
	"github.com/skilleffect/skilleffect/internal/store"
)

func open(t *testing.T) (g *gateway.Gateway, a, b user) {
	g = bare(t)
	return g, caller(t, g, "token-a"), caller(t, g, "token-b")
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

	for c, want := range map[user]int{a: 0, b: 1} {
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
	report := job.NewReport(job.Published, job.StagePublisher, nil, nil)
	report.Stdout = &stdout
	consuming, stop := context.WithCancel(ctx)
	ended := make(chan error)
	go func() {
		ended <- g.Queue.ConsumeProposals(consuming, func(ctx context.Context, s *queue.Submission) error {
			defer stop()
			return errors.Join(
				g.Store.Create(ctx, store.OutputKey("a", stdout.Digest), bytes.NewReader(output)),
				store.Commit(ctx, g.Store, &job.Manifest{Version: job.Version, Job: s.Job, Report: report}),
				g.Queue.AnnounceStored(ctx, s.Job.Ref))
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

func TestAJobIsKnownWhileItsFirstRequestWaits(t *testing.T) {
	g, a, _ := open(t)
	waiting, leave := context.WithCancel(t.Context())
	ref, left := job.Ref{Tenant: "a", ID: "job"}, make(chan struct{})
	go func() {
		defer close(left)
		_, _ = g.Submit(waiting, ref, []byte(`{"version": 1, "source": "one"}`), time.Minute)
	}()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(time.Millisecond) {
		if _, err := a.Wait(t.Context(), "job", 0); err == nil || time.Now().After(deadline) {
			must(t, err)
			break
		}
	}
	_, err := a.Submit(t.Context(), "job", client.Proposal{Source: "two"}, 0)
	_ = wantStatus(t, http.StatusConflict, err)
	leave()
	<-left
	_, err = store.Pending(t.Context(), g.Store, ref)
	must(t, err)
}

func TestAJobWhoseRequestACrashCutOffKeepsItsID(t *testing.T) {
	g, body := bare(t), []byte(`{"version": 1, "source": "one"}`)
	must(t, g.Queue.Propose(t.Context(), job.Ref{Tenant: "a", ID: "new"}, body))
	again := job.Origin{Ref: job.Ref{Tenant: "a", ID: "again"}, ProposalDigest: job.DigestOf(body)}
	must(t, g.Queue.Return(t.Context(), job.Order{Job: again, Lease: &job.Lease{}}))
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	ended := make(chan error)
	go func() { ended <- g.Serve(t.Context(), listener) }()
	t.Cleanup(func() { must(t, <-ended) })

	a := connect(t, "http://"+listener.Addr().String(), "token-a")
	for _, id := range []string{"new", "again"} {
		a.expect("GET /v1/jobs/"+id, "", 202, "")
		a.expect("PUT /v1/jobs/"+id, `{"version": 1, "source": "two"}`, 409, "")
		a.expect("PUT /v1/jobs/"+id, string(body), 202, "")
	}
}

func TestOfProposalsSentAtOnceUnderOneIDOnlyOneIsQueued(t *testing.T) {
	g, a, _ := open(t)
	const senders = 8
	accepted := make(chan int)
	for i := range senders {
		go func() {
			body := fmt.Sprintf(`{"version": 1, "source": "%d"}`, i)
			switch got := a.do("PUT /v1/jobs/job?wait=300ms", body); {
			case got.status == http.StatusAccepted && strings.Contains(got.body, job.DigestOf([]byte(body))):
				accepted <- 1
				return
			case got.status != http.StatusConflict:
				t.Errorf("got %d %s", got.status, got.body)
			}
			accepted <- 0
		}()
	}
	var count int
	for range senders {
		count += <-accepted
	}
	depths, err := g.Queue.Depths(t.Context())
	if must(t, err); count != 1 || depths[0].Jobs != 1 {
		t.Errorf("%d were accepted, and the queues hold %+v", count, depths)
	}
}

func TestAJobWithNoAdmitterIsListedOnce(t *testing.T) {
	_, a, _ := open(t)
	for range 2 {
		a.expect("PUT /v1/jobs/first", `{"version": 1, "source": "one"}`, 202, `"id":"first"`)
	}
	a.expect("POST /v1/jobs/first/resubmit?as=second", "", 202, `"id":"second"`)
	a.expect("POST /v1/jobs/second/cancel", "", 202, `"id":"second"`)
	if got := a.ids(client.Query{State: "queued"}); got != "second first" {
		t.Errorf("listed %q", got)
	}
	location := a.expect("POST /v1/jobs", `{"version": 1, "source": "two"}`, 202, "").header.Get("Location")
	a.expect("GET "+location+"/detail", "", 200, `"source":"two"`)
}

func TestAJobThatCameByAnotherDoorCanBeAwaited(t *testing.T) {
	g, a, b := open(t)
	g.Queue.History().Accepted(t.Context(), job.Origin{Ref: job.Ref{Tenant: "a", ID: "plain"}}, []byte("{}"))
	a.expect("GET /v1/jobs/plain", "", 202, "")
	b.expect("GET /v1/jobs/plain", "", 404, "")
}

func TestAnUploadIsNotHeldInMemory(t *testing.T) {
	_, a, _ := open(t)
	content := make([]byte, 48<<20)
	input, err := client.Describe("large", bytes.NewReader(content))
	must(t, err)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	must(t, a.Upload(t.Context(), input, bytes.NewReader(content)))
	if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > uint64(len(content)/4) {
		t.Errorf("the upload allocated %d bytes", after.TotalAlloc-before.TotalAlloc)
	}
}

func TestAJobContinuesTheCallersTrace(t *testing.T) {
	_, red, _ := whole(t)
	const trace = "4bf92f3577b34da6a3ce929d0e0e4736"
	red.expect("POST /v1/jobs?wait=1m", `{"version": 1, "source": "pass"}`, 200, `"trace_id":"`+trace, func(r *http.Request) {
		r.Header.Set("traceparent", "00-"+trace+"-00f067aa0ba902b7-01")
	})
}

func TestRunCancelsItsJobWhenItsCallerLeaves(t *testing.T) {
	g, _, _ := open(t)
	ctx, leave := context.WithCancel(t.Context())
	var proposed job.Ref
	ended := make(chan error)
	go func() {
		ended <- g.Queue.ConsumeProposals(ctx, func(_ context.Context, s *queue.Submission) error {
			proposed = s.Job.Ref
			leave()
			return nil
		})
	}()
	if _, err := g.Run(ctx, "a", &job.Proposal{Version: job.Version}); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	must(t, <-ended)
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	defer stop()
	var staged job.Staged
	must(t, g.Queue.ConsumeStaged(ctx, 1, func(_ context.Context, s *job.Staged) error {
		staged = *s
		stop()
		return nil
	}))
	if staged.Job.Ref != proposed || staged.Declined == nil || staged.Declined.Outcome != job.Cancelled {
		t.Errorf("staged %+v for %v", staged, proposed)
	}
}
