package faults

import (
	"context"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/loadtest/rig"
)

// takeoverTime is the target from the death of a worker to the verdict of its job.
const takeoverTime = 10 * time.Second

const takenOver guarantee = "a killed worker's job completes elsewhere within 10 s"

// Takeover kills the worker of a running job, in a fleet at default settings, and times the verdict.
func Takeover(ctx context.Context, options rig.Options, rounds int, out io.Writer) error {
	return onRig(ctx, options, out, func(bench *rig.Rig, f *findings) error {
		fleet, err := bench.Fleet(ctx, rig.FleetConfig{Nodes: 3, Copies: 2, Tenants: tenants})
		for round := 0; err == nil && round < rounds; round++ {
			t := spin(round, 10_000_000)
			t.Ref = job.Ref{Tenant: tenants[0], ID: fmt.Sprint("job-", round)}
			err = f.takeOver(ctx, fleet, t)
		}
		return err
	})
}

func (f *findings) takeOver(ctx context.Context, fleet *rig.Fleet, t *trial) error {
	waiting, decided := context.WithTimeout(ctx, stall)
	defer decided()
	go func() {
		defer decided()
		f.follow(waiting, fleet.Gateways, t)
	}()
	for rig.Sleep(waiting, 5*time.Millisecond) {
		i := slices.IndexFunc(fleet.Workers, func(s *rig.Service) bool { return len(runningJobs([]*rig.Service{s})) > 0 })
		if i < 0 {
			continue
		}
		killed := time.Now()
		fleet.Workers[i].Kill()
		<-waiting.Done()
		took := time.Since(killed)
		f.logf("the verdict came %.1fs after %s was killed", took.Seconds(), fleet.Workers[i].Name)
		if took > takeoverTime {
			f.breach(takenOver, "%v took %v", t.Ref, took)
		}
		return fleet.Workers[i].Revive(ctx)
	}
	return fmt.Errorf("%v was never seen running", t.Ref)
}
