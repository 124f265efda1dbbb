package publishloop

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/skilleffect/skilleffect/internal/store"
)

const (
	stagingInterval   = time.Minute
	retentionInterval = time.Hour
	// sweepPace lengthens an interval by the objects that a sweep saw, so a large store gets few requests a second.
	sweepPace = 20 * time.Millisecond
)

func (s *Service) sweepStaging(ctx context.Context, sweep *store.Sweep) error {
	return sweep.Decided(ctx)
}

func (s *Service) sweepExpired(ctx context.Context, sweep *store.Sweep) error {
	unfinished, err := s.Queue.Unfinished(ctx)
	if err != nil {
		return err
	}
	return errors.Join(sweep.Expired(ctx, s.Retention, unfinished), s.Queue.KeepResults(ctx, s.Retention.Results))
}

// repeat sweeps now and then until ctx ends.
func (s *Service) repeat(ctx context.Context, interval time.Duration, work func(context.Context, *store.Sweep) error) {
	for ctx.Err() == nil {
		sweep, pause := &store.Sweep{Store: s.Store}, interval
		if err := work(ctx, sweep); err != nil && ctx.Err() == nil {
			slog.WarnContext(ctx, "a sweep of the store did not finish", "error", err)
			pause = stagingInterval
		}
		if sweep.Removed > 0 {
			slog.InfoContext(ctx, "swept the store", "removed", sweep.Removed)
		}
		select {
		case <-time.After(max(pause, time.Duration(sweep.Seen)*sweepPace)):
		case <-ctx.Done():
		}
	}
}
