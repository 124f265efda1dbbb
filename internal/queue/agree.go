package queue

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/store"
)

const (
	// rollSubject is followed by what the services must share.
	rollSubject = "skilleffect.roll.v1."
	// rollTime is how long a peer has to answer, and rollInterval how often a service asks again.
	rollTime, rollInterval = time.Second, 30 * time.Second
	// storeLabel is the entry of the proposals' metadata that names the store which the queue's jobs use.
	storeLabel = "skilleffect.store"
)

// An Agreement sees that the live services of a queue use the same something else.
// Addresses cannot show that, so each reads a name from the thing itself, when asked.
type Agreement struct {
	queue *Queue
	what  string
	read  func(context.Context) (string, error)
	// seniority orders the services. Only an older one answers, so the oldest speaks for the fleet.
	seniority string
	// confirmed says that a peer agreed at the start.
	confirmed bool
}

type rollAnswer struct{ Name, Host string }

// Agree fails if a live service reads another name, and otherwise answers later services.
// What is the flag that names the thing.
func (q *Queue) Agree(ctx context.Context, what string, read func(context.Context) (string, error)) (_ *Agreement, err error) {
	a := &Agreement{queue: q, what: what, read: read}
	if a.confirmed, err = a.ask(ctx); err != nil {
		return nil, err
	}
	a.seniority = fmt.Sprintf("%020d %s", time.Now().UnixNano(), job.NewID())
	_, err = q.conn.Subscribe(rollSubject+what, a.answer)
	return a, err
}

func (a *Agreement) answer(question *nats.Msg) {
	if asker := string(question.Data); asker != "" && asker <= a.seniority {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), rollTime)
	defer cancel()
	if name, err := a.read(ctx); err == nil {
		host, _ := os.Hostname()
		answer, _ := json.Marshal(rollAnswer{name, host})
		_ = question.Respond(answer) // the asker will ask again
	}
}

// ask fails only for a difference. It reads before and after, since a Redis that loses its data changes its name.
func (a *Agreement) ask(ctx context.Context) (confirmed bool, _ error) {
	before, beforeErr := a.read(ctx)
	question, cancel := context.WithTimeout(ctx, rollTime)
	defer cancel()
	var peer rollAnswer
	reply, err := a.queue.conn.RequestWithContext(question, rollSubject+a.what, []byte(a.seniority))
	if beforeErr != nil || err != nil || json.Unmarshal(reply.Data, &peer) != nil {
		return false, nil
	}
	if peer.Name == before {
		return true, nil
	}
	if after, err := a.read(ctx); err != nil || after != before {
		return false, nil
	}
	return false, fmt.Errorf("a service on %s has the same NATS and another %s; give every service the same --%s", peer.Host, a.what, a.what)
}

// Watch asks again until ctx ends, for peers that started at the same moment or were out of reach.
func (a *Agreement) Watch(ctx context.Context) error {
	for pause := rollTime; ; pause = min(2*pause, rollInterval) {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(pause):
		}
		if _, err := a.ask(ctx); err != nil {
			return err
		}
	}
}

// AgreeOnStore is Agree for the queue's store. With no live peer, it also fails
// if jobs are in the queue that were submitted with another store.
func (q *Queue) AgreeOnStore(ctx context.Context) (*Agreement, error) {
	identity, err := store.Identity(ctx, q.store)
	if err != nil {
		return nil, fmt.Errorf("checking the store: %w", err)
	}
	a, err := q.Agree(ctx, "store", func(context.Context) (string, error) { return identity, nil })
	if err != nil {
		return nil, err
	}
	var refusal error
	err = q.amend(ctx, proposals.stream(), func(config *jetstream.StreamConfig) bool {
		recorded := config.Metadata[storeLabel]
		if recorded != identity && recorded != "" && !a.confirmed {
			refusal = q.requireEmpty(ctx)
		}
		if config.Metadata == nil {
			config.Metadata = map[string]string{}
		}
		config.Metadata[storeLabel] = identity
		return recorded != identity && refusal == nil
	})
	if err != nil {
		slog.WarnContext(ctx, "cannot note the store in the queue", "error", err)
	}
	return a, refusal
}

func (q *Queue) requireEmpty(ctx context.Context) error {
	depths, err := q.Depths(ctx)
	for _, depth := range depths {
		if depth.Jobs > 0 {
			return errors.New("the queue holds jobs whose inputs and verdicts are in another store; " +
				"use that --store until they have ended, or copy all of it to this one")
		}
	}
	return err
}
