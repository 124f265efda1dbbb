package queue

import (
	"testing"
	"time"

	"github.com/skilleffect/skilleffect/internal/history"
	"github.com/skilleffect/skilleffect/internal/job"
)

func TestUnfinishedJobsKeepTheirTimeOfSubmission(t *testing.T) {
	q, start := embed(t, t.TempDir()), time.Now()
	long := job.Origin{Ref: job.Ref{Tenant: "a", ID: "long"}, SubmittedAt: start.Add(-time.Hour)}
	fresh := []job.Ref{{Tenant: "a", ID: "1"}, {Tenant: "b", ID: "1"}}
	for _, ref := range fresh {
		must(t, q.Propose(t.Context(), ref, []byte("{}")))
	}
	must(t, q.Return(t.Context(), job.Order{Job: long, Lease: &job.Lease{}}))
	jobs, err := q.Unfinished(t.Context())
	must(t, err)
	if len(jobs) != 3 || !jobs[long.Ref].Equal(long.SubmittedAt) || jobs[fresh[1]].Before(start.Add(-time.Minute)) {
		t.Fatalf("got %v", jobs)
	}
	if hint := q.RetryAfter(t.Context(), "a"); hint != time.Second {
		t.Fatalf("a new backlog gives the hint %v", hint)
	}
}

func TestTheStreamsKeepResultsNoLongerThanTheStore(t *testing.T) {
	q := embed(t, t.TempDir())
	q.relay = nil // as a fleet's, which has a stream of verdicts
	must(t, q.ensureStreams(t.Context()))
	for _, c := range []struct{ retention, announced time.Duration }{{time.Hour, time.Hour}, {72 * time.Hour, maxVerdictAge}, {0, maxVerdictAge}} {
		must(t, q.KeepResults(t.Context(), c.retention))
		for name, want := range map[string]time.Duration{history.Stream: c.retention, verdicts.stream(): c.announced} {
			stream, err := q.jetstream.Stream(t.Context(), name)
			must(t, err)
			if got := stream.CachedInfo().Config.MaxAge; got != want {
				t.Errorf("with a retention of %v, %s keeps %v", c.retention, name, got)
			}
		}
	}
}
