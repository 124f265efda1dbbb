// Package faults breaks real processes while they work, and checks the
// guarantees from outside: outputs against answers computed here, leases in
// Redis, memory in the cgroups and verdicts in the bucket's own history.
package faults

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/loadtest/rig"
)

// The pool. The workers have more slots and memory than the budget can fill, so only the ledger holds jobs back.
const (
	budget = 96 * mem.MiB
	quota  = 80 * mem.MiB
	slots  = 4
)

var tenants = []string{"ash", "birch", "cedar"}

// Settings describe a fault run.
type Settings struct {
	Rig          rig.Options
	Seed         uint64
	Jobs, Rounds int
	Gap          time.Duration
	// Only is part of the name of each fault to use.
	Only string
	// Without names a guard to build the product without.
	Without string
}

// A run is one fleet and all that has been seen of it.
type run struct {
	Settings
	*findings
	fleet *rig.Fleet
	// busy has a lock for each process, proxy and disk, held while a fault has it.
	busy sync.Map
}

// Run submits jobs to a fleet while faults strike it, and fails if any guarantee does not hold.
func Run(ctx context.Context, settings Settings, out io.Writer) error {
	if settings.Jobs < 1 || settings.Rounds < 0 || settings.Gap < time.Millisecond {
		return errors.New("--jobs must be at least 1, --rounds at least 0 and --gap at least 1ms")
	}
	var known bool
	if settings.Rig.Patches, known = guards[settings.Without]; !known {
		return errors.New("--without takes budget or create-only")
	}
	return onRig(ctx, settings.Rig, out, func(bench *rig.Rig, f *findings) error {
		return (&run{Settings: settings, findings: f}).on(ctx, bench)
	})
}

// onRig runs an experiment, and fails if it could not be run or found a breach.
func onRig(ctx context.Context, options rig.Options, out io.Writer, experiment func(*rig.Rig, *findings) error) error {
	bench, err := rig.New(ctx, options)
	if err != nil {
		return err
	}
	f := newFindings(out)
	if err := errors.Join(experiment(bench, f), ctx.Err(), bench.Close()); err != nil {
		return err
	}
	return f.conclude()
}

func (r *run) on(ctx context.Context, bench *rig.Rig) (err error) {
	r.fleet, err = bench.Fleet(ctx, rig.FleetConfig{
		Nodes: 3, Copies: 2, Tenants: tenants, Proxied: true, Scratch: 64 * mem.MiB,
		NATSSettings:  "max_payload: 80KB", // so that some messages go through the store
		AdmitterFlags: []string{"--budget", fmt.Sprint(int64(budget)), "--tenant-quota", fmt.Sprint(int64(quota))},
		WorkerFlags:   []string{"--slots", fmt.Sprint(slots), "--memory", "1GiB"},
	})
	if err == nil {
		err = keepVersions(ctx, r.fleet.MinIO)
	}
	if err != nil {
		return err
	}
	plan, err := r.plan(rand.New(rand.NewPCG(r.Seed, 1)))
	if err != nil {
		return err
	}
	jobs := makeJobs(rand.New(rand.NewPCG(r.Seed, 2)), r.Jobs)

	stopWatching := r.watch(ctx)
	var strikes sync.WaitGroup
	r.play(ctx, r.fleet.Gateways, jobs, len(plan), func(i int) {
		strikes.Go(func() { r.strike(ctx, plan[i]) })
		rig.Sleep(ctx, r.Gap)
	}, strikes.Wait)
	stopWatching()
	if ctx.Err() == nil {
		r.audit(ctx, jobs)
	}
	return nil
}

// backlog is how many unfinished jobs hold up the next burst, so that a slow machine meets the same faults as a fast one.
const backlog = 30

// play submits a burst of jobs ahead of each strike, and returns when all is mended and every job has ended or stalled.
func (f *findings) play(ctx context.Context, gateways []*rig.Service, jobs []*trial, strikes int, strike func(int), awaitMending func()) {
	waiting, giveUp := context.WithCancel(ctx)
	defer giveUp()
	go f.untilStalled(waiting, giveUp)
	var submitters sync.WaitGroup
	bursts := max(strikes, 1)
	for i := 0; i < bursts && waiting.Err() == nil; i++ {
		for f.unfinished.Load() > backlog && rig.Sleep(waiting, 100*time.Millisecond) {
		}
		for _, job := range jobs[i*len(jobs)/bursts : (i+1)*len(jobs)/bursts] {
			f.unfinished.Add(1)
			submitters.Go(func() {
				defer f.unfinished.Add(-1)
				f.follow(waiting, gateways, job)
			})
		}
		if i < strikes {
			strike(i)
		}
	}
	awaitMending()
	f.logf("no fault is left")
	submitters.Wait()
}
