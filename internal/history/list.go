package history

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"

	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/store"
)

const (
	// MaxScan is the most jobs that one call looks at.
	MaxScan = 1000
	// maxSearched is how many bytes of proposals one call searches before it hands back a cursor.
	maxSearched = 2 * job.MaxProposalBytes
	// batch is how many jobs are read at a time.
	batch = 16
)

// Unfinished is the filter for jobs in any state but decided.
const Unfinished = "unfinished"

// ErrCursor means that a Filter's Before is not the Next of a page.
var ErrCursor = errors.New("before must be the next of an earlier page")

// Filter chooses a page of a tenant's jobs.
type Filter struct {
	// Words must all occur, in any case.
	Words []string
	// State, if set, is a job.State, a job.Outcome or Unfinished.
	State  string
	Limit  int
	Before string
}

// An entry is a job and its place in the list. The place is a time, since a
// sequence number would show how busy other tenants are.
type entry struct {
	job.Summary
	cursor string
}

// List returns a page of a tenant's jobs, newest first.
func (l *Log) List(ctx context.Context, tenant string, filter Filter) (*job.Page, error) {
	w, err := l.walk(tenant, filter.Before)
	if err != nil {
		return nil, err
	}
	page, searched := &job.Page{Jobs: []job.Summary{}}, 0
	for scanned := 0; ; {
		entries, err := w.take(ctx, min(batch, filter.Limit+1))
		if err != nil || len(entries) == 0 {
			page.Next = ""
			return page, err
		}
		for _, e := range entries {
			if len(page.Jobs) == filter.Limit || scanned == MaxScan || searched > maxSearched {
				return page, nil
			}
			scanned, page.Next = scanned+1, e.cursor
			if !inState(e.Summary, filter.State) {
				continue
			}
			found, read, err := l.mentions(ctx, e.Summary, filter.Words)
			if err != nil {
				return nil, err
			}
			if searched += read; found {
				page.Jobs = append(page.Jobs, e.Summary)
			}
		}
	}
}

func inState(s job.Summary, state string) bool {
	return state == "" || state == string(s.State) || state == string(s.Outcome) || state == Unfinished && s.State != job.Decided
}

// mentions reads a job's proposal only for the words that its summary lacks.
func (l *Log) mentions(ctx context.Context, s job.Summary, words []string) (found bool, read int, err error) {
	if len(words) == 0 {
		return true, 0, nil
	}
	texts := append([]string{s.ID, s.Name}, s.Relations...)
	if d := s.Diagnostic; d != nil {
		texts = append(texts, string(d.Code), d.Cause)
	}
	if words = lacking(texts, words); len(words) == 0 {
		return true, 0, nil
	}
	body, _, err := l.proposal(ctx, s.Ref, nil)
	var program struct {
		Source string
		Inputs []struct{ Path string }
	}
	_ = json.Unmarshal(body, &program) // what is malformed or gone mentions nothing
	texts = []string{program.Source}
	for _, input := range program.Inputs {
		texts = append(texts, input.Path)
	}
	return len(lacking(texts, words)) == 0, len(body), ifPresent(err)
}

func lacking(texts, words []string) []string {
	text := strings.ToLower(strings.Join(texts, "\n"))
	return slices.DeleteFunc(slices.Clone(words), func(word string) bool { return strings.Contains(text, strings.ToLower(word)) })
}

// Abstentions ranks the reasons why a tenant's latest jobs abstained.
func (l *Log) Abstentions(ctx context.Context, tenant string) (*job.Abstentions, error) {
	w, _ := l.walk(tenant, "")
	entries, err := w.take(ctx, MaxScan)
	if err != nil {
		return nil, err
	}
	ranking := &job.Abstentions{Jobs: len(entries), Reasons: []job.Abstention{}}
	places := map[[2]string]int{}
	for _, e := range entries {
		if e.Outcome != job.Abstained || e.Diagnostic == nil {
			continue
		}
		d := e.Diagnostic
		reason := [2]string{string(d.Code), d.Cause}
		if _, seen := places[reason]; !seen {
			places[reason] = len(ranking.Reasons)
			ranking.Reasons = append(ranking.Reasons, job.Abstention{Code: d.Code, Cause: d.Cause, Hint: d.Hint, Latest: e.ID})
		}
		ranking.Reasons[places[reason]].Jobs++
		ranking.Abstained++
	}
	slices.SortStableFunc(ranking.Reasons, func(a, b job.Abstention) int { return cmp.Compare(b.Jobs, a.Jobs) })
	return ranking, nil
}

// A walk goes back through one tenant's list.
type walk struct {
	*Log
	next  query
	ended bool
}

func (l *Log) walk(tenant, cursor string) (*walk, error) {
	w := &walk{Log: l, next: query{Previous: []string{listSubject(tenant)}}}
	if cursor != "" {
		nanoseconds, err := strconv.ParseInt(cursor, 36, 64)
		if err != nil {
			return nil, ErrCursor
		}
		w.next.Before = time.Unix(0, nanoseconds).UTC()
	}
	return w, nil
}

// take returns up to n more jobs, each in its present state.
func (w *walk) take(ctx context.Context, n int) ([]entry, error) {
	entries := make([]entry, 0, n) // it never moves, so each can be updated while the next is fetched
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(batch)
	for len(entries) < n && !w.ended {
		e, err := w.previous(ctx)
		if err != nil {
			w.ended = true
			group.Go(func() error { return ifPresent(err) })
			break
		}
		entries = append(entries, e)
		summary := &entries[len(entries)-1].Summary
		group.Go(func() error { return w.update(ctx, summary) })
	}
	return entries, group.Wait()
}

func (w *walk) previous(ctx context.Context) (e entry, err error) {
	r, err := w.get(ctx, w.next)
	if err != nil {
		return e, err
	}
	w.next.Before, w.next.UpTo, w.ended = time.Time{}, r.sequence-1, r.sequence == 1
	stored, err := time.Parse(time.RFC3339Nano, r.Header.Get(jetstream.TimeStampHeaer))
	e.cursor = strconv.FormatInt(stored.UnixNano(), 36)
	return e, errors.Join(err, json.Unmarshal(r.Data, &e.Summary))
}

// update asks the store too, so that a lost record never leaves a decided job running.
func (l *Log) update(ctx context.Context, s *job.Summary) error {
	if err := l.last(ctx, s.Tenant, verdictSubject(s.Ref), s); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	verdict, err := store.ReadVerdict(ctx, l.Store, s.Ref)
	if err == nil {
		*s = conclude(*s, &verdict.Manifest)
	}
	if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	latest := job.Step{State: job.Queued}
	err = l.last(ctx, s.Tenant, stepsSubject(s.Ref), &latest)
	s.State, s.Bound = latest.State, latest.Bound
	return ifPresent(err)
}
