package queue

import (
	"bytes"
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/store"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func embed(t *testing.T, dir string) *Queue {
	objects, err := store.OpenDirectory(dir + "/store")
	must(t, err)
	q, err := Embed(t.Context(), dir, objects)
	must(t, err)
	t.Cleanup(q.Close)
	return q
}

// background runs a consumer until the test ends.
func background(t *testing.T, consume func(context.Context) error) {
	ended := make(chan error)
	go func() { ended <- consume(t.Context()) }()
	t.Cleanup(func() { must(t, <-ended) })
}

func receive[T any](t *testing.T, c <-chan T) T {
	t.Helper()
	select {
	case value := <-c:
		return value
	case <-time.After(time.Minute):
		t.Fatal("nothing arrived")
		panic("unreachable")
	}
}

func TestAcceptedProposalsOfAnySizeSurviveARestart(t *testing.T) {
	dir := t.TempDir()
	q := embed(t, dir)
	bodies := map[string][]byte{"small": []byte("{}"), "large": bytes.Repeat([]byte("x"), 3<<20)}
	for id, body := range bodies {
		must(t, q.Propose(t.Context(), job.Ref{Tenant: "a", ID: id}, body))
	}
	q.Close()

	q = embed(t, dir)
	arrived := make(chan *Submission, 2)
	background(t, func(ctx context.Context) error {
		return q.ConsumeProposals(ctx, func(_ context.Context, s *Submission) error { arrived <- s; return nil })
	})
	for range len(bodies) {
		s := receive(t, arrived)
		if s.Job.Tenant != "a" || !bytes.Equal(s.Body, bodies[s.Job.ID]) || s.Job.ProposalDigest != job.DigestOf(s.Body) {
			t.Fatalf("%+v arrived with %d bytes", s.Job, len(s.Body))
		}
		delete(bodies, s.Job.ID)
	}
}

func TestErrorsRepeatAndPanicsBecomeVerdicts(t *testing.T) {
	q := embed(t, t.TempDir())
	var deliveries atomic.Int64
	background(t, func(ctx context.Context) error {
		return q.ConsumeProposals(ctx, func(context.Context, *Submission) error {
			if deliveries.Add(1) == 1 {
				return errors.New("the store is away")
			}
			panic("a bug")
		})
	})
	declined := make(chan *job.Staged, 1)
	background(t, func(ctx context.Context) error {
		return q.ConsumeStaged(ctx, 1, func(_ context.Context, s *job.Staged) error { declined <- s; return nil })
	})

	must(t, q.Propose(t.Context(), job.Ref{Tenant: "a", ID: "one"}, nil))
	s := receive(t, declined)
	if s.Job.ID != "one" || s.Declined.Outcome != job.Failed || !strings.Contains(s.Declined.Diagnostics[0].Cause, "a bug") || deliveries.Load() != 2 {
		t.Fatalf("after %d deliveries: %+v", deliveries.Load(), s.Declined)
	}

	must(t, q.conn.PublishMsg(&nats.Msg{Subject: proposals.subject("a"), Header: nats.Header{HeaderJob: {"../*"}}}))
	s = receive(t, declined)
	if s.Job.Validate() != nil || s.Declined.Outcome != job.Rejected || !strings.Contains(s.Declined.Diagnostics[0].Cause, "job id") {
		t.Fatalf("%+v: %+v", s.Job, s.Declined)
	}
}

func TestStoppingFinishesTheWorkInHandAndTakesNoMore(t *testing.T) {
	q := embed(t, t.TempDir())
	for _, id := range []string{"one", "two"} {
		must(t, q.Stage(t.Context(), job.Staged{Job: job.Origin{Ref: job.Ref{Tenant: "a", ID: id}}}))
	}
	for _, want := range []string{"one", "two"} {
		var handled []string
		ctx, stop := context.WithCancel(t.Context())
		must(t, q.ConsumeStaged(ctx, 1, func(ctx context.Context, s *job.Staged) error {
			stop()
			handled = append(handled, s.Job.ID)
			return ctx.Err()
		}))
		if len(handled) != 1 || handled[0] != want {
			t.Fatalf("handled %v, want %s", handled, want)
		}
	}
}

func TestAFullQueueRefusesOnlyTheTenantThatFilledIt(t *testing.T) {
	q := embed(t, t.TempDir())
	config := proposals.config(1)
	config.MaxMsgsPerSubject = 1
	_, err := q.jetstream.UpdateStream(t.Context(), config)
	must(t, err)
	must(t, q.Propose(t.Context(), job.Ref{Tenant: "a", ID: "one"}, nil))
	must(t, q.Propose(t.Context(), job.Ref{Tenant: "a", ID: "one"}, nil))
	if err := q.Propose(t.Context(), job.Ref{Tenant: "a", ID: "two"}, nil); !errors.Is(err, ErrFull) {
		t.Fatalf("got %v, want ErrFull", err)
	}
	must(t, q.Propose(t.Context(), job.Ref{Tenant: "b", ID: "one"}, nil))
}

func TestAStreamThatDropsJobsIsRefused(t *testing.T) {
	q := embed(t, t.TempDir())
	config := admitted.config(1)
	config.Discard = jetstream.DiscardOld
	_, err := q.jetstream.UpdateStream(t.Context(), config)
	must(t, err)
	if err := q.ensureStreams(t.Context()); err == nil || !strings.Contains(err.Error(), "would drop") {
		t.Fatalf("got %v", err)
	}
}

func TestEachHarmfulStreamSettingIsNamed(t *testing.T) {
	must(t, staged.check(staged.config(3), 3))
	for named, spoil := range map[string]func(*jetstream.StreamConfig){
		"subject":           func(c *jetstream.StreamConfig) { c.Subjects = []string{"skilleffect.staged.default"} },
		"no_ack":            func(c *jetstream.StreamConfig) { c.NoAck = true },
		"max_msg_size":      func(c *jetstream.StreamConfig) { c.MaxMsgSize = 1024 },
		"workqueue":         func(c *jetstream.StreamConfig) { c.Retention = jetstream.InterestPolicy },
		"storage":           func(c *jetstream.StreamConfig) { c.Storage = jetstream.MemoryStorage },
		"persist_mode":      func(c *jetstream.StreamConfig) { c.PersistMode = jetstream.AsyncPersistMode },
		"per subject":       func(c *jetstream.StreamConfig) { c.MaxMsgsPerSubject = 1 },
		"max_age":           func(c *jetstream.StreamConfig) { c.MaxAge = time.Hour },
		"allow_rollup_hdrs": func(c *jetstream.StreamConfig) { c.AllowRollup = true },
		"num_replicas":      func(c *jetstream.StreamConfig) { c.Replicas = 1 },
	} {
		config := staged.config(3)
		spoil(&config)
		if err := staged.check(config, 3); err == nil || !strings.Contains(err.Error(), named) {
			t.Errorf("want an error that names %s, got %v", named, err)
		}
	}
}
