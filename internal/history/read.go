package history

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"strconv"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/store"
)

// A query is a direct get of one message. The client library has no call that looks backwards.
type query struct {
	Last string `json:"last_by_subj,omitempty"`
	// Next finds the first message of a subject at From or later.
	Next string `json:"next_by_subj,omitempty"`
	From uint64 `json:"seq,omitempty"`
	// Previous finds the last message of a subject at UpTo or earlier, or earlier than Before.
	Previous []string  `json:"multi_last,omitempty"`
	UpTo     uint64    `json:"up_to_seq,omitempty"`
	Before   time.Time `json:"up_to_time,omitzero"`
}

type record struct {
	*nats.Msg
	sequence uint64
}

func (l *Log) request(ctx context.Context, message *nats.Msg) (*nats.Msg, error) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	return l.Conn.RequestMsgWithContext(ctx, message)
}

// get returns fs.ErrNotExist if no message matches.
func (l *Log) get(ctx context.Context, q query) (record, error) {
	question, _ := json.Marshal(q)
	answer, err := l.request(ctx, &nats.Msg{Subject: "$JS.API.DIRECT.GET." + Stream, Data: question})
	if err != nil {
		return record{}, fmt.Errorf("reading %s: %w", Stream, err)
	}
	switch status := answer.Header.Get("Status"); status {
	case "":
		sequence, err := strconv.ParseUint(answer.Header.Get(jetstream.SequenceHeader), 10, 64)
		return record{answer, sequence}, err
	case "404":
		return record{}, fs.ErrNotExist
	default:
		return record{}, fmt.Errorf("reading %s, which needs NATS 2.12 or later: %s %s", Stream, status, answer.Header.Get("Description"))
	}
}

func (l *Log) body(ctx context.Context, tenant string, r record) ([]byte, error) {
	if sum := r.Header.Get(headerStored); sum != "" {
		return store.ReadAll(ctx, l.Store, store.InputKey(tenant, sum), 2*job.MaxProposalBytes)
	}
	return r.Data, nil
}

func (l *Log) decode(ctx context.Context, tenant string, r record, into any) error {
	body, err := l.body(ctx, tenant, r)
	if err != nil {
		return err
	}
	return json.Unmarshal(body, into)
}

func (l *Log) last(ctx context.Context, tenant, subject string, into any) error {
	r, err := l.get(ctx, query{Last: subject})
	if err != nil {
		return err
	}
	return l.decode(ctx, tenant, r, into)
}

func ifPresent(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// proposal returns what was sent under a job's id. If an id was sent twice, only the proposal that got the verdict counts.
func (l *Log) proposal(ctx context.Context, ref job.Ref, verdict *job.Verdict) (body []byte, submitted time.Time, err error) {
	r, err := l.get(ctx, query{Last: proposalSubject(ref)})
	if err != nil {
		return nil, submitted, err
	}
	submitted, _ = time.Parse(time.RFC3339Nano, r.Header.Get(headerSubmitted))
	body, err = l.body(ctx, ref.Tenant, r)
	if err == nil && verdict != nil && verdict.Job.ProposalDigest != "" && verdict.Job.ProposalDigest != job.DigestOf(body) {
		return nil, time.Time{}, fs.ErrNotExist
	}
	return body, submitted, err
}

// Awaits reports whether the history has a job, and no verdict for it.
func (l *Log) Awaits(ctx context.Context, ref job.Ref) bool {
	if !l.knows(ctx, ref) {
		return false
	}
	_, err := l.get(ctx, query{Last: verdictSubject(ref)})
	return errors.Is(err, fs.ErrNotExist)
}

// Proposal returns the bytes of a job's proposal, or fs.ErrNotExist.
func (l *Log) Proposal(ctx context.Context, ref job.Ref) ([]byte, error) {
	verdict, err := store.ReadVerdict(ctx, l.Store, ref)
	if err := ifPresent(err); err != nil {
		return nil, err
	}
	body, _, err := l.proposal(ctx, ref, verdict)
	return body, err
}

// Show returns all that is known of a job, or fs.ErrNotExist if nothing is.
func (l *Log) Show(ctx context.Context, ref job.Ref) (*job.Detail, error) {
	verdict, err := store.ReadVerdict(ctx, l.Store, ref)
	if err := ifPresent(err); err != nil {
		return nil, err
	}
	body, submitted, err := l.proposal(ctx, ref, verdict)
	if err := ifPresent(err); err != nil {
		return nil, err
	}
	if verdict == nil && submitted.IsZero() { // the history may have lost a job that is still waiting
		if _, err := store.Pending(ctx, l.Store, ref); err != nil {
			return nil, err
		}
	}
	if verdict != nil && !verdict.Job.SubmittedAt.IsZero() && verdict.Job.ProposalDigest != "" {
		submitted = verdict.Job.SubmittedAt
	}
	detail := &job.Detail{Summary: introduce(ref, submitted, "", ""), Verdict: verdict, Timeline: []job.Step{}}
	if proposal, malformed := job.DecodeProposal(body); malformed == nil {
		detail.Proposal, detail.Summary = proposal, introduce(ref, submitted, proposal.Name, proposal.Source)
	}
	if !submitted.IsZero() {
		detail.Timeline = append(detail.Timeline, job.Step{State: job.Queued, At: submitted})
	}
	if err := l.addSteps(ctx, detail); err != nil {
		return nil, err
	}
	if verdict != nil {
		detail.Summary = conclude(detail.Summary, &verdict.Manifest)
		detail.Timeline = append(detail.Timeline, job.Step{State: job.Decided, At: verdict.DecidedAt})
	}
	return detail, nil
}

// maxSteps is far more than a job's attempts take.
const maxSteps = 500

func (l *Log) addSteps(ctx context.Context, detail *job.Detail) error {
	for next := (query{Next: stepsSubject(detail.Ref), From: 1}); len(detail.Timeline) < maxSteps; {
		r, err := l.get(ctx, next)
		if err != nil {
			return ifPresent(err)
		}
		next.From = r.sequence + 1
		var s step
		if err := l.decode(ctx, detail.Tenant, r, &s); errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return err
		}
		if s.Plan != nil {
			detail.Plan = s.Plan
		}
		// A cancelled job's worker reports on after the verdict.
		if detail.Verdict == nil || detail.Verdict.Report.Outcome != job.Cancelled || s.At.Before(detail.Verdict.DecidedAt) {
			detail.Timeline, detail.State, detail.Bound = append(detail.Timeline, s.Step), s.State, s.Bound
		}
	}
	return nil
}
