package history_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/skilleffect/skilleffect/internal/history"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/queue"
	"github.com/skilleffect/skilleffect/internal/store"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type fixture struct {
	*history.Log
	t   testing.TB
	ctx context.Context
}

func open(t testing.TB) fixture {
	objects, err := store.OpenDirectory(t.TempDir())
	must(t, err)
	q, err := queue.Embed(t.Context(), t.TempDir(), objects)
	must(t, err)
	t.Cleanup(q.Close)
	return fixture{q.History(), t, t.Context()}
}

func (f fixture) submit(tenant, id, source string) job.Origin {
	body, _ := json.Marshal(job.Proposal{Version: job.Version, Source: source})
	origin := job.Origin{Ref: job.Ref{Tenant: tenant, ID: id}, ProposalDigest: job.DigestOf(body), SubmittedAt: time.Now()}
	f.Submitted(f.ctx, origin, body)
	return origin
}

func manifest(origin job.Origin, outcome job.Outcome, diagnostics ...job.Diagnostic) *job.Manifest {
	return &job.Manifest{Version: job.Version, Job: origin, DecidedAt: time.Now(), Report: job.NewReport(outcome, job.StageChecker, nil, diagnostics)}
}

// settle returns when all that was written can be read, since the stream keeps one connection's order.
func (f fixture) settle() {
	f.Accepted(f.ctx, job.Origin{Ref: job.Ref{Tenant: "settle", ID: job.NewID()}}, nil)
}

// all follows a list to its end.
func (f fixture) all(tenant string, filter history.Filter) (ids []string, pages int) {
	for {
		page, err := f.List(f.ctx, tenant, filter)
		must(f.t, err)
		if pages++; len(page.Jobs) > filter.Limit {
			f.t.Fatalf("a page has %d jobs, and the limit is %d", len(page.Jobs), filter.Limit)
		}
		for _, s := range page.Jobs {
			ids = append(ids, s.ID)
		}
		if filter.Before = page.Next; page.Next == "" {
			return ids, pages
		}
	}
}

func TestPagesGiveEachMatchingJobOnceNewestFirst(t *testing.T) {
	f, random := open(t), rand.New(rand.NewPCG(1, 2))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	type made struct{ tenant, id, word, state string }
	var jobs []made
	for i := range 200 {
		j := made{pick("a", "a", "b", "ab"), fmt.Sprint("j", i), pick("éclair", "tart"), pick("queued", "running", "published", "abstained")}
		origin := f.submit(j.tenant, j.id, "# "+j.word+"\npass")
		if random.IntN(3) == 0 { // as the gateway and the admitter both may
			f.submit(j.tenant, j.id, "# "+j.word+"\npass")
		}
		switch j.state {
		case "running":
			f.Entered(f.ctx, &job.Order{Job: origin}, job.Running)
		case "published", "abstained":
			f.Decided(f.ctx, manifest(origin, job.Outcome(j.state)))
		}
		jobs = slices.Insert(jobs, 0, j)
	}
	f.settle()
	for range 30 {
		tenant, word, state := pick("a", "b", "ab", "none"), pick("", "éclair", "tart"), pick("", "", "queued", "running", "published")
		var want []string
		for _, j := range jobs {
			if j.tenant == tenant && (word == "" || j.word == word) && (state == "" || j.state == state) {
				want = append(want, j.id)
			}
		}
		filter := history.Filter{Words: strings.Fields(strings.ToUpper(word)), State: state, Limit: 1 + random.IntN(40)}
		if got, _ := f.all(tenant, filter); !slices.Equal(got, want) {
			t.Fatalf("%s with %+v:\ngot  %q\nwant %q", tenant, filter, got, want)
		}
	}
}

func TestAPageCostsNoMoreWithMoreJobs(t *testing.T) {
	f := open(t)
	fill := func(tenant string, jobs int) {
		for range jobs {
			f.Decided(f.ctx, manifest(f.submit(tenant, job.NewID(), "pass"), job.Published))
		}
		f.settle()
	}
	requests := func() uint64 {
		before := f.Conn.Stats().OutMsgs
		page, err := f.List(f.ctx, "a", history.Filter{Limit: 5})
		if must(t, err); len(page.Jobs) != 5 {
			t.Fatalf("got %+v", page)
		}
		return f.Conn.Stats().OutMsgs - before
	}
	f.submit("a", "oldest", "needle")
	fill("a", 10)
	few := requests()
	fill("a", history.MaxScan)
	fill("b", 500)
	if many := requests(); many > few {
		t.Errorf("a page took %d requests, and now %d", few, many)
	}
	if ids, pages := f.all("a", history.Filter{Words: []string{"needle"}, Limit: 5}); !slices.Equal(ids, []string{"oldest"}) || pages != 2 {
		t.Errorf("a search found %q in %d pages", ids, pages)
	}
}

func TestTheManifestOverrulesTheHistory(t *testing.T) {
	f := open(t)
	origin := f.submit("a", "job", "first")
	f.Entered(f.ctx, &job.Order{Job: origin}, job.Running)
	f.settle()
	origin.ProposalDigest = job.DigestOf([]byte("another proposal"))
	must(t, store.Commit(f.ctx, f.Store, manifest(origin, job.Failed)))

	if ids, _ := f.all("a", history.Filter{State: "failed", Limit: 1}); len(ids) != 1 {
		t.Errorf("a job whose last record was lost is not listed as failed")
	}
	if _, err := f.Proposal(f.ctx, origin.Ref); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a proposal that is not the verdict's gave %v", err)
	}
	js, err := jetstream.New(f.Conn)
	must(t, err)
	stream, err := js.Stream(f.ctx, history.Stream)
	must(t, err)
	must(t, stream.Purge(f.ctx))
	if detail, err := f.Show(f.ctx, origin.Ref); err != nil || detail.Outcome != job.Failed || detail.Proposal != nil {
		t.Errorf("a job that is older than the history gave %+v, %v", detail, err)
	}
	waiting := job.Ref{Tenant: "a", ID: "waiting"}
	must(t, store.MarkPending(f.ctx, f.Store, waiting, ""))
	if detail, err := f.Show(f.ctx, waiting); err != nil || detail.State != job.Queued {
		t.Errorf("a waiting job that the history lost gave %+v, %v", detail, err)
	}
	if ids, _ := f.all("a", history.Filter{Limit: 1}); ids != nil {
		t.Errorf("an empty history lists %q", ids)
	}
}

func TestALargeProposalIsKeptOutsideTheStream(t *testing.T) {
	f := open(t)
	source := "needle = 1\n" + strings.Repeat("# padding\n", 200_000) + "print(needle + 1)\n\n"
	origin := f.submit("a", "large", source)
	f.settle()
	detail, err := f.Show(f.ctx, origin.Ref)
	if must(t, err); detail.Proposal.Source != source || detail.Excerpt != "print(needle + 1)" {
		t.Errorf("got %+v", detail.Summary)
	}
	if sent := f.Conn.Stats().OutBytes; sent > 100_000 {
		t.Errorf("%d bytes went to the server", sent)
	}
	if ids, _ := f.all("a", history.Filter{Words: []string{"padding"}, Limit: 1}); len(ids) != 1 {
		t.Error("a search does not find it")
	}
}

func TestAbstentionsAreRankedByTheirFirstDiagnostic(t *testing.T) {
	f := open(t)
	for i, cause := range []string{"rare", "common", "", "common", "late"} {
		outcome := job.Abstained
		if cause == "" {
			outcome, cause = job.Rejected, "common"
		}
		f.Decided(f.ctx, manifest(f.submit("a", fmt.Sprint(i), ""), outcome, job.Diagnostic{Cause: cause, Line: i}, job.Diagnostic{Cause: "second"}))
	}
	f.settle()
	got, err := f.Abstentions(f.ctx, "a")
	want := []job.Abstention{{Cause: "common", Jobs: 2, Latest: "3"}, {Cause: "late", Jobs: 1, Latest: "4"}, {Cause: "rare", Jobs: 1, Latest: "0"}}
	if must(t, err); got.Jobs != 5 || got.Abstained != 4 || !slices.Equal(got.Reasons, want) {
		t.Errorf("got %+v", got)
	}
}

func (f fixture) run(tenant string) {
	origin := f.submit(tenant, job.NewID(), strings.Repeat("print(1)\n", 40))
	for _, state := range []job.State{job.Waiting, job.Leased, job.Running, job.Publishing} {
		f.Entered(f.ctx, &job.Order{Job: origin}, state)
	}
	f.Decided(f.ctx, manifest(origin, job.Published))
}

func BenchmarkRecordAJob(b *testing.B) {
	f := open(b)
	for i := 0; b.Loop(); i++ {
		if f.run("a"); i%100 == 0 {
			f.settle()
		}
	}
}

func BenchmarkRead(b *testing.B) {
	for _, jobs := range []int{1000, 80_000} {
		f := open(b)
		for i := range jobs {
			if f.run(map[bool]string{true: "early", false: "a"}[i < 50]); i%100 == 99 {
				f.settle()
			}
		}
		for name, read := range map[string]func() (any, error){
			"page":        func() (any, error) { return f.List(f.ctx, "a", history.Filter{Limit: 50}) },
			"oldest page": func() (any, error) { return f.List(f.ctx, "early", history.Filter{Limit: 50}) },
			"search":      func() (any, error) { return f.List(f.ctx, "a", history.Filter{Limit: 50, Words: []string{"absent"}}) },
		} {
			b.Run(fmt.Sprint(name, " of ", jobs), func(b *testing.B) {
				for b.Loop() {
					_, err := read()
					must(b, err)
				}
			})
		}
	}
}
