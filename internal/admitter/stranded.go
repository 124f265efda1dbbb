package admitter

import (
	"context"
	"time"

	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/queue"
)

// expireStranded keeps the deadlines of jobs that were leased just before the last worker went, since no worker will.
func (s *Service) expireStranded(ctx context.Context) error {
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(s.Ledger.Term()):
		}
		if status, err := s.Ledger.Status(ctx); err != nil || len(status.Workers) > 0 {
			continue
		}
		briefly, cancel := context.WithTimeout(ctx, s.Ledger.Term()/5)
		err := s.Queue.ConsumeAdmitted(briefly, 1, func(ctx context.Context, order *job.Order) error {
			if deadline, errWaited := s.queueDeadline(order); time.Now().After(deadline) {
				return s.Queue.Abandon(ctx, order, job.StageAdmitter, errWaited)
			}
			return queue.ErrLater
		})
		cancel()
		if err != nil {
			return err
		}
	}
}
