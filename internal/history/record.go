package history

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/store"
)

const (
	// headerStored holds the digest of a record that is among its tenant's inputs.
	headerStored = "Skilleffect-Body"
	// headerSubmitted holds the time of a proposal.
	headerSubmitted = "Skilleffect-Submitted"
	// maxInline keeps a few large records from pushing out many jobs.
	maxInline = 64 << 10
)

// A step also has the plan when that may have changed.
type step struct {
	job.Step
	Plan *job.Plan `json:"plan,omitempty"`
}

// Submitted adds a job to its tenant's list, unless it is there.
func (l *Log) Submitted(ctx context.Context, origin job.Origin, proposal []byte) {
	// Only a job that is older than the server's memory of duplicates needs a look first.
	if time.Since(origin.SubmittedAt) < duplicates/2 || !l.knows(ctx, origin.Ref) {
		l.add(ctx, origin, proposal, l.Conn.PublishMsg)
	}
}

// Accepted is Submitted for a job of any age, and returns once the job can be listed.
func (l *Log) Accepted(ctx context.Context, origin job.Origin, proposal []byte) {
	if !l.knows(ctx, origin.Ref) {
		l.add(ctx, origin, proposal, func(message *nats.Msg) error {
			_, err := l.request(ctx, message)
			return err
		})
	}
}

func (l *Log) knows(ctx context.Context, ref job.Ref) bool {
	_, err := l.get(ctx, query{Last: proposalSubject(ref)})
	return err == nil
}

func (l *Log) add(ctx context.Context, origin job.Origin, proposal []byte, send func(*nats.Msg) error) {
	var program struct{ Name, Source string }
	_ = json.Unmarshal(proposal, &program) // a malformed proposal is listed too
	summary := introduce(origin.Ref, origin.SubmittedAt, program.Name, program.Source)
	listed, _ := json.Marshal(summary)
	for _, message := range []*nats.Msg{
		{Subject: proposalSubject(origin.Ref), Data: proposal, Header: nats.Header{
			jetstream.MsgIDHeader: {origin.String() + "/proposal"}, headerSubmitted: {origin.SubmittedAt.Format(time.RFC3339Nano)},
		}},
		{Subject: listSubject(origin.Tenant), Data: listed, Header: nats.Header{jetstream.MsgIDHeader: {origin.String()}}},
	} {
		l.write(ctx, origin.Ref, message, send)
	}
}

// Entered records that a job is now in a state between queued and decided.
func (l *Log) Entered(ctx context.Context, order *job.Order, state job.State) {
	s := step{Step: job.Step{State: state, At: time.Now().UTC(), Bound: order.Record.Bound}}
	if state == job.Waiting {
		s.Plan = order.Record.Plan(order.Cap)
	}
	l.writeJSON(ctx, order.Job.Ref, stepsSubject(order.Job.Ref), s)
}

// Decided records a manifest that was committed, so that a list need not read it.
func (l *Log) Decided(ctx context.Context, manifest *job.Manifest) {
	l.writeJSON(ctx, manifest.Job.Ref, verdictSubject(manifest.Job.Ref), conclude(job.Summary{Ref: manifest.Job.Ref}, manifest))
}

func (l *Log) writeJSON(ctx context.Context, ref job.Ref, subject string, record any) {
	data, _ := json.Marshal(record) // it has been through the queue as JSON
	l.write(ctx, ref, &nats.Msg{Subject: subject, Data: data, Header: nats.Header{}}, l.Conn.PublishMsg)
}

func (l *Log) write(ctx context.Context, ref job.Ref, message *nats.Msg, send func(*nats.Msg) error) {
	var err error
	if len(message.Data) > maxInline {
		sum := job.DigestOf(message.Data)
		key := store.InputKey(ref.Tenant, sum)
		if _, err = store.Use(ctx, l.Store, key); errors.Is(err, fs.ErrNotExist) {
			err = store.Ensure(ctx, l.Store, key, sum, bytes.NewReader(message.Data))
		}
		message.Header.Set(headerStored, sum)
		message.Data = nil
	}
	if err = errors.Join(err, send(message)); err != nil {
		slog.WarnContext(ctx, "the history will lack part of a job", "job", ref, "error", err)
	}
}

func introduce(ref job.Ref, submitted time.Time, name, source string) job.Summary {
	source = strings.TrimSpace(strings.TrimPrefix(source, "\uFEFF"))
	last := strings.TrimSpace(source[strings.LastIndexAny(source, "\r\n")+1:])
	return job.Summary{Ref: ref, Name: fmt.Sprintf("%.200s", name), Excerpt: fmt.Sprintf("%.160s", last), SubmittedAt: submitted, State: job.Queued}
}

func conclude(s job.Summary, manifest *job.Manifest) job.Summary {
	report := &manifest.Report
	s.State, s.Outcome, s.DecidedAt = job.Decided, report.Outcome, manifest.DecidedAt
	s.Relations, s.Bound, s.Peak = report.Relations, report.Bound, report.Peak
	if len(report.Diagnostics) > 0 {
		first := report.Diagnostics[0]
		first.Cause, first.Hint = fmt.Sprintf("%.500s", first.Cause), fmt.Sprintf("%.500s", first.Hint)
		s.Diagnostic = &first
	}
	return s
}
