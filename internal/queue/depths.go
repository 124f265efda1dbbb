package queue

import (
	"context"
	"fmt"
	"strings"

	"github.com/nats-io/nats.go/jetstream"
)

// Depth counts the jobs in one stream, those in a stage's hands included.
type Depth struct {
	// Stream is proposals or returned for jobs that await a lease, admitted for
	// those that await a worker or run, and staged for those that await their verdict.
	Stream  string         `json:"stream"`
	Jobs    int            `json:"jobs"`
	Tenants map[string]int `json:"tenants"`
}

// Depths counts the jobs that have no verdict yet. It reads the streams in the
// order that jobs pass them, so a job on the move may be counted twice.
func (q *Queue) Depths(ctx context.Context) ([]Depth, error) {
	var depths []Depth
	for _, l := range jobLanes {
		stream, err := q.jetstream.Stream(ctx, l.stream())
		var info *jetstream.StreamInfo
		if err == nil {
			info, err = stream.Info(ctx, jetstream.WithSubjectFilter(l.subject("*")))
		}
		if err != nil {
			return nil, fmt.Errorf("the stream %s: %w", l.stream(), err)
		}
		depth := Depth{Stream: string(l), Jobs: int(info.State.Msgs), Tenants: map[string]int{}}
		for subject, jobs := range info.State.Subjects {
			depth.Tenants[strings.TrimPrefix(subject, l.subject(""))] = int(jobs)
		}
		if q.Embedded() {
			q.relay.correct(&depth)
		}
		depths = append(depths, depth)
	}
	return depths, nil
}
