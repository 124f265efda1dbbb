package faults

import (
	"context"
	"fmt"
	"io"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/loadtest/rig"
)

const fairTurn guarantee = "another tenant's job ends within five job times of a flood"

const (
	floodSlots = 2
	// fairJobTimes includes the job's own run.
	fairJobTimes = 5
	probes       = 5
)

// Flood has one tenant queue many jobs, and another then submit a few in turn.
// It measures their wait by the flood's verdicts meanwhile, so the speed of the machine cancels out.
func Flood(ctx context.Context, options rig.Options, count int, out io.Writer) error {
	return onRig(ctx, options, out, func(bench *rig.Rig, f *findings) error {
		fleet, err := bench.Fleet(ctx, rig.FleetConfig{Tenants: tenants, WorkerFlags: []string{"--slots", fmt.Sprint(floodSlots)}})
		if err != nil {
			return err
		}
		model := spin(1, 2_000_000)
		like := func(tenant string, number int) submitter {
			t := *model
			t.Ref = job.Ref{Tenant: tenant, ID: fmt.Sprint("job-", number)}
			return submitter{&t, fleet.Gateways}
		}
		eachOfFlood := func(do func(int, submitter) error) error {
			var group errgroup.Group
			group.SetLimit(16)
			for i := range count {
				group.Go(func() error { return do(i, like(tenants[0], i)) })
			}
			return group.Wait()
		}
		// The worker is away until the whole flood waits.
		worker := fleet.Workers[0]
		if err := stop(ctx, worker.Process); err != nil {
			return err
		}
		if err := eachOfFlood(func(_ int, s submitter) error { _, err := s.submit(ctx, 0); return err }); err != nil {
			return err
		}
		if err := worker.Start(ctx); err != nil {
			return err
		}
		if _, err := like(tenants[0], 0).await(ctx, 0); err != nil {
			return err
		}
		var others []*trial
		for i := range probes {
			others = append(others, like(tenants[1], i).trial)
			f.follow(ctx, fleet.Gateways, others[i])
		}
		if err := stop(ctx, worker.Process); err != nil {
			return err
		}
		decided := make([]time.Time, count)
		err = eachOfFlood(func(i int, s submitter) error {
			verdict, err := fleet.Gateways[0].Client(s.Tenant).Wait(ctx, s.ID, 0)
			if verdict != nil {
				decided[i] = verdict.DecidedAt
			}
			return err
		})
		for _, other := range others {
			f.judgeTurn(other, decided)
		}
		return err
	})
}

// judgeTurn takes the time of each verdict of the flood, which is zero where there is none.
func (f *findings) judgeTurn(other *trial, flood []time.Time) {
	if other.verdict == nil {
		return
	}
	from, to := other.verdict.Job.SubmittedAt, other.verdict.DecidedAt
	meanwhile, behind := 0, 0
	for _, at := range flood {
		if at.IsZero() || at.After(to) {
			behind++
		} else if at.After(from) {
			meanwhile++
		}
	}
	f.logf("%v took %v, while %d of the flood ended on %d slots and %d still waited", other.Ref, to.Sub(from).Round(time.Millisecond), meanwhile, floodSlots, behind)
	if meanwhile > fairJobTimes*floodSlots || behind == 0 {
		f.breach(fairTurn, "%v waited for %d jobs", other.Ref, meanwhile)
	}
}
