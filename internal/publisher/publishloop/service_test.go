package publishloop

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"sync"
	"testing"

	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/ledger"
	"github.com/skilleffect/skilleffect/internal/queue"
	"github.com/skilleffect/skilleffect/internal/store"
)

func embeddedService(t *testing.T) *Service {
	objects, err := store.OpenDirectory(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	q, queueErr := queue.Embed(t.Context(), t.TempDir(), objects)
	l, ledgerErr := ledger.Embed(t.Context(), ledger.Config{})
	if err := errors.Join(queueErr, ledgerErr); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { q.Close(); l.Close() })
	return &Service{Queue: q, Ledger: l, Store: objects}
}

// stagedRun is a sound attempt that printed text.
func stagedRun(attempt int, text string) *job.Staged {
	order := &job.Order{Attempt: attempt, Record: job.Record{Bound: 100}}
	sum, _ := order.Record.IR.Digest()
	return &job.Staged{
		Job: job.Origin{Ref: job.Ref{Tenant: "a", ID: "job"}}, Order: order, Stdout: []byte(text),
		Execution: &job.Execution{
			IRDigest: sum,
			Usage:    job.Usage{Bound: 100, Peak: 50, Enforcement: job.CgroupV2},
			Result:   job.Result{Outcome: job.Published, Stdout: job.Artifact{Size: int64(len(text)), Digest: job.DigestOf([]byte(text))}},
		},
	}
}

func TestRacingPublishersLeaveOneVerdict(t *testing.T) {
	s := embeddedService(t)
	seen := make([]string, 32)
	var racers sync.WaitGroup
	for i := range seen {
		racers.Go(func() {
			staged := stagedRun(i+1, fmt.Sprint("racer ", i))
			err := s.publish(t.Context(), staged)
			verdict, readErr := store.ReadVerdict(t.Context(), s.Store, staged.Job.Ref)
			if err = errors.Join(err, readErr); err != nil {
				t.Error(err)
				return
			}
			seen[i] = string(verdict.Stdout)
		})
	}
	racers.Wait()
	for _, text := range seen {
		if text != seen[0] || !strings.HasPrefix(text, "racer ") {
			t.Fatalf("the racers saw %q", seen)
		}
	}
}

func TestAFailedPostconditionStoresNoOutput(t *testing.T) {
	s := embeddedService(t)
	staged := stagedRun(1, "sound bytes from a run that met its limit")
	staged.Execution.Usage.LimitEvents = 1
	if err := s.publish(t.Context(), staged); err != nil {
		t.Fatal(err)
	}
	verdict, err := store.ReadVerdict(t.Context(), s.Store, staged.Job.Ref)
	if err != nil || verdict.Report.Outcome != job.Failed || verdict.Report.Stdout != nil {
		t.Fatalf("got %+v, %v", verdict, err)
	}
	if _, err := s.Store.Stat(t.Context(), store.OutputKey("a", staged.Execution.Result.Stdout.Digest)); !errors.Is(err, fs.ErrNotExist) {
		t.Fatalf("the output is in the store: %v", err)
	}
}

func TestADeclineCannotClaimAResult(t *testing.T) {
	staged := stagedRun(1, "")
	staged.Execution, staged.Declined = nil, &job.Report{Outcome: job.Published}
	if _, ok := errors.AsType[*job.Decline](embeddedService(t).publish(t.Context(), staged)); !ok {
		t.Fatal("a result was accepted with no postcondition")
	}
}
