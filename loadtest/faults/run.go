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
func Run(ctx context.Context, settings Settings, out io.Writer) (err error) {
	if settings.Jobs < 1 || settings.Rounds < 0 || settings.Gap <= 0 {
		return errors.New("--jobs and --gap must be above zero, and --rounds not below")
	}
	var known bool
	if settings.Rig.Patches, known = guards[settings.Without]; !known {
		return errors.New("--without takes budget or create-only")
	}
	bench, err := rig.New(ctx, settings.Rig)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, bench.Close()) }()
	r := &run{Settings: settings}
	r.fleet, err = bench.Fleet(ctx, rig.FleetConfig{
		Nodes: 3, Copies: 2, Tenants: tenants, Proxied: true, Scratch: 64 * mem.MiB,
		NATSSettings:  "max_payload: 32KB", // so that some messages go through the store
		AdmitterFlags: []string{"--budget", fmt.Sprint(int64(budget)), "--tenant-quota", fmt.Sprint(int64(quota))},
		WorkerFlags:   []string{"--slots", fmt.Sprint(slots), "--memory", "1GiB"},
	})
	if err == nil {
		err = keepVersions(ctx, r.fleet.MinIO)
	}
	if err != nil {
		return err
	}
	r.findings = newFindings(out)
	plan, err := r.plan(rand.New(rand.NewPCG(settings.Seed, 1)))
	if err != nil {
		return err
	}
	jobs := makeJobs(rand.New(rand.NewPCG(settings.Seed, 2)), settings.Jobs)

	stopWatching := r.watch(ctx)
	r.play(ctx, plan, jobs)
	stopWatching()
	if ctx.Err() == nil {
		r.audit(ctx, jobs)
	}
	return errors.Join(ctx.Err(), r.conclude())
}

// play submits a burst of jobs ahead of each fault, and returns when all faults are mended and all jobs have ended.
func (r *run) play(ctx context.Context, plan []strike, jobs []*trial) {
	waiting, giveUp := context.WithCancel(ctx)
	defer giveUp()
	var submitters, strikes sync.WaitGroup
	bursts := max(len(plan), 1)
	for i := 0; i < bursts && ctx.Err() == nil; i++ {
		for _, job := range jobs[i*len(jobs)/bursts : (i+1)*len(jobs)/bursts] {
			submitters.Go(func() { r.follow(waiting, r.fleet.Gateways, job) })
		}
		if i < len(plan) {
			strikes.Go(func() { r.strike(ctx, plan[i]) })
			rig.Sleep(ctx, r.Gap)
		}
	}
	strikes.Wait()
	r.logf("no fault is left")
	go r.untilStalled(waiting, giveUp)
	submitters.Wait()
}
