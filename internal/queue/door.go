package queue

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strings"

	"github.com/nats-io/nats.go"
	"golang.org/x/sync/errgroup"

	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/telemetry"
)

// doorSubject is followed by the tenant. No stream listens there.
const doorSubject = "skilleffect.submit."

// doorSlots is how many proposals one process takes in at a time.
const doorSlots = 16

// A receipt answers a plain NATS client. Its status is the one that HTTP would give.
type receipt struct {
	Status     int    `json:"status"`
	Error      string `json:"error,omitempty"`
	RetryAfter int    `json:"retry_after_seconds,omitempty"`
}

// OpenDoor takes proposals from plain NATS clients, until shut is called. They
// must not publish to the stream itself: its message ids, expectations and
// sequence numbers are shared, and would let one tenant see or drop another's jobs.
func (q *Queue) OpenDoor() (shut func(), err error) {
	var handlers errgroup.Group
	handlers.SetLimit(doorSlots)
	subscription, err := q.conn.QueueSubscribe(doorSubject+"*", "admitters", func(request *nats.Msg) {
		handlers.Go(func() error {
			answer, _ := json.Marshal(q.takeIn(request))
			_ = request.Respond(answer) // a client with no receipt submits again
			return nil
		})
	})
	if err != nil {
		return nil, fmt.Errorf("subscribing to %s*: %w", doorSubject, err)
	}
	ended := make(chan struct{})
	subscription.SetClosedHandler(func(string) { close(ended) })
	shut = func() {
		_ = subscription.Unsubscribe() // it has ended already if the connection has
		<-ended
		_ = handlers.Wait()
	}
	if err := q.conn.Flush(); err != nil {
		shut()
		return nil, err
	}
	return shut, nil
}

// takeIn passes on a request's body, job id and trace, and none of its other headers.
func (q *Queue) takeIn(request *nats.Msg) receipt {
	ref := job.Ref{Tenant: strings.TrimPrefix(request.Subject, doorSubject), ID: request.Header.Get(HeaderJob)}
	if err := ref.Validate(); err != nil {
		return receipt{Status: http.StatusBadRequest, Error: fmt.Sprintf("%v; put the job id in the header %s", err, HeaderJob)}
	}
	ctx, span := telemetry.Start(telemetry.Extract(context.Background(), request.Header), "submit", ref)
	err := q.Propose(ctx, ref, request.Data)
	span.End(err)
	switch {
	case err == nil:
		return receipt{Status: http.StatusAccepted}
	case errors.Is(err, ErrFull):
		pause := q.RetryAfter(ctx, ref.Tenant)
		return receipt{http.StatusTooManyRequests, fmt.Sprint("the queue is full; submit again in ", pause), int(pause.Seconds())}
	}
	slog.ErrorContext(ctx, "a proposal was not queued", "job", ref, "error", err)
	return receipt{Status: http.StatusServiceUnavailable, Error: "the server cannot use its queue or store; submit again with the same id"}
}

// Ping reports whether JetStream answers for the stream of proposals.
func (q *Queue) Ping(ctx context.Context) error {
	_, err := q.jetstream.Stream(ctx, proposals.stream())
	return err
}
