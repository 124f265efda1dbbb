package workloop

import (
	"context"
	"log/slog"
	"os"
	"time"

	"github.com/skilleffect/skilleffect/internal/fileio"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/ledger"
)

// sweepInterval is how often a worker looks for what killed workers left on its host.
const sweepInterval = 30 * time.Second

// workerName tells an operator where a worker runs, and differs after every restart.
func workerName() string {
	host, _ := os.Hostname() // the random part is enough
	return host + "-" + job.NewID()[:10]
}

// tend keeps this worker's slots in the ledger, and its host clean, until ctx ends.
func (s *Service) tend(ctx context.Context) {
	tick := time.NewTicker(s.Ledger.Term() / 5)
	defer tick.Stop()
	var swept time.Time
	for lasting := context.WithoutCancel(ctx); ; {
		offer := s.host
		if ctx.Err() != nil || s.resting() {
			offer.Slots = 0
		}
		if err := s.Ledger.Offer(lasting, offer); err != nil {
			slog.Warn("cannot offer this worker's slots", "error", err)
		}
		if ctx.Err() != nil {
			return
		}
		if time.Since(swept) >= sweepInterval {
			s.Runner.Host.Sweep()
			fileio.SweepScratch(s.scratchDir())
			swept = time.Now()
		}
		select {
		case <-tick.C:
		case <-ctx.Done():
		}
	}
}

func (s *Service) scratchDir() string {
	if s.Runner.Dir != "" {
		return s.Runner.Dir
	}
	return fileio.DefaultDir()
}

// restIfDiskIsFull leaves the jobs to other workers for a term. It then tries
// again, so that where no worker has room, jobs fail with the cause.
func (s *Service) restIfDiskIsFull(ctx context.Context) {
	file, err := fileio.CreateAnonymous(s.scratchDir())
	if err == nil {
		defer file.Close()
		_, err = file.Write(make([]byte, 1<<20))
	}
	if err != nil {
		slog.ErrorContext(ctx, "cannot write to the scratch directory; taking no jobs for a while", "error", err)
		s.restsUntil.Store(new(time.Now().Add(s.Ledger.Term())))
		_ = s.Ledger.Offer(ctx, ledger.Host{Worker: s.host.Worker}) // else tend withdraws it
	}
}

func (s *Service) resting() bool {
	until := s.restsUntil.Load()
	return until != nil && time.Now().Before(*until)
}
