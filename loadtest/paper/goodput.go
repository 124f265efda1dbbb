package paper

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/loadtest/report"
	"github.com/skilleffect/skilleffect/loadtest/rig"
	"github.com/skilleffect/skilleffect/loadtest/workload"
)

const sharedCap = 2 * mem.GiB

var concurrencies = []int{1, 4, 16}

// A burst is the 48 submissions, on one arm and with so many in flight.
type burst struct {
	Arm         arm       `json:"arm"`
	Cap         mem.Bytes `json:"cap_bytes,omitempty"`
	Concurrency int       `json:"concurrency"`
	Completed   int       `json:"completed"`
	PerSecond   float64   `json:"per_second"`
	// Peak is that of the jobs together, and Services that of everything else in the fleet.
	Peak     mem.Bytes `json:"peak_bytes"`
	Services mem.Bytes `json:"services_bytes,omitempty"`
	Runs     []run     `json:"runs"`
}

func goodput(ctx context.Context, l *lab, r *report.Report) error {
	if err := l.warm(ctx); err != nil {
		return err
	}
	tasks, err := l.tasks(1)
	if err != nil {
		return err
	}
	submissions := slices.Concat(tasks, tasks)
	rand.New(rand.NewPCG(l.Seed, 0)).Shuffle(len(submissions), func(i, j int) { submissions[i], submissions[j] = submissions[j], submissions[i] })
	var bursts []burst
	for _, limit := range []mem.Bytes{sharedCap, 0} {
		ours, err := l.burstsOnFleet(ctx, tasks, submissions, limit)
		if err != nil {
			return err
		}
		theirs, err := l.burstsOnPython(ctx, submissions, limit)
		if err != nil {
			return err
		}
		bursts = slices.Concat(bursts, ours, theirs)
	}
	describeBursts(r, bursts)
	return nil
}

func (l *lab) burstsOnPython(ctx context.Context, submissions []workload.Task, limit mem.Bytes) (bursts []burst, err error) {
	if l.Python == "" {
		return nil, nil
	}
	for _, concurrency := range concurrencies {
		group, err := l.cappedGroup(limit)
		if err != nil {
			return nil, err
		}
		b := burst{Arm: direct, Cap: limit, Concurrency: concurrency}
		err = l.send(ctx, &b, submissions, func(ctx context.Context, task workload.Task) (run, error) { return l.execute(ctx, direct, task, group) })
		if err != nil {
			return nil, err
		}
		b.Peak = group.Peak()
		bursts = append(bursts, b)
	}
	return bursts, nil
}

func (l *lab) burstsOnFleet(ctx context.Context, tasks, submissions []workload.Task, limit mem.Bytes) (bursts []burst, err error) {
	options := l.Settings.Rig
	options.Bin = l.Program("")
	own, err := rig.New(ctx, options)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, own.Close()) }()
	budget := limit
	if limit == 0 {
		budget = 1024 * mem.GiB
	}
	fleet, err := own.Fleet(ctx, rig.FleetConfig{AdmitterFlags: []string{"--budget", strconv.FormatInt(int64(budget), 10)}})
	if err != nil {
		return nil, err
	}
	worker := fleet.Workers[0].Cgroup
	if limit > 0 {
		if err := worker.Cap(limit); err != nil {
			return nil, err
		}
	}
	s, err := upload(ctx, fleet.Gateways[0].Client(""), tasks)
	if err == nil { // the worker gets its copies of the inputs, as Python has its own
		err = l.send(ctx, &burst{Arm: bounded, Cap: limit, Concurrency: 1}, tasks, s.execute)
	}
	processes := []*rig.Process{fleet.NATS[0].Process, fleet.Redis.Process, fleet.MinIO.Process}
	for _, service := range fleet.Services() {
		processes = append(processes, service.Process)
	}
	for i := 0; err == nil && i < len(concurrencies); i++ {
		b := burst{Arm: bounded, Cap: limit, Concurrency: concurrencies[i]}
		stop := every(20*time.Millisecond, func() {
			b.Peak, b.Services = max(b.Peak, sum(worker.Jobs(), (*rig.Cgroup).Peak)), max(b.Services, sum(processes, (*rig.Process).Private))
		})
		err = l.send(ctx, &b, submissions, s.execute)
		stop()
		bursts = append(bursts, b)
	}
	return bursts, err
}

func sum[T any](items []T, size func(T) mem.Bytes) (total mem.Bytes) {
	for _, item := range items {
		total += size(item)
	}
	return total
}

// send keeps b.Concurrency submissions in flight until all have ended.
func (l *lab) send(ctx context.Context, b *burst, submissions []workload.Task, execute func(context.Context, workload.Task) (run, error)) error {
	b.Runs = make([]run, len(submissions))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(b.Concurrency)
	start := time.Now()
	for i, task := range submissions {
		group.Go(func() (err error) {
			b.Runs[i], err = execute(ctx, task)
			return err
		})
	}
	err := group.Wait()
	for _, one := range b.Runs {
		if one.Failure == "" {
			b.Completed++
		}
	}
	b.PerSecond = float64(b.Completed) / time.Since(start).Seconds()
	l.say("%s, %s, %d at a time: %s at %.2f/s", b.Arm, b.capName(), b.Concurrency, outOf(b.Completed, len(b.Runs)), b.PerSecond)
	return err
}

func (b burst) capName() string {
	if b.Cap == 0 {
		return "uncapped"
	}
	return "capped"
}

func describeBursts(r *report.Report, bursts []burst) {
	r.Row("Arm", "Cap", "Concurrency", "Completed", "Per second", "Jobs' peak, MiB", "Services, MiB")
	r.Chart = report.Chart{Title: "Right answers per second", X: "Submissions in flight", Y: "Per second", Joined: true, Log: true}
	for _, concurrency := range concurrencies {
		r.Chart.Labels = append(r.Chart.Labels, strconv.Itoa(concurrency))
	}
	unknown := math.NaN()
	best := map[string]float64{"Python, capped": unknown, "Python, uncapped": unknown}
	widest := map[string]burst{}
	for line := range slices.Chunk(bursts, len(concurrencies)) {
		series := report.Series{Name: fmt.Sprintf("%s, %s", line[0].Arm, line[0].capName())}
		for _, b := range line {
			services := unknown
			if b.Arm == bounded {
				services = mebibytes(b.Services)
			}
			r.Row(b.Arm, b.capName(), b.Concurrency, outOf(b.Completed, len(b.Runs)), b.PerSecond, mebibytes(b.Peak), services)
			series.Values, widest[series.Name] = append(series.Values, b.PerSecond), b
		}
		r.Chart.Series, best[series.Name] = append(r.Chart.Series, series), slices.Max(series.Values)
	}
	r.Chart.Series = append(r.Chart.Series,
		report.Series{Name: "Paper, bounded", Values: []float64{unknown, unknown, 0.462}, Paper: true},
		report.Series{Name: "Paper, direct", Values: []float64{unknown, unknown, 0.258}, Paper: true})
	ours, theirs := widest["SkillEffect, capped"], figure(unknown, "")
	if b, ran := widest["Python, capped"]; ran {
		theirs = outOf(b.Completed, len(b.Runs))
	}
	lead := ours.PerSecond / best["Python, capped"]
	r.Method = "The 24 tasks, twice each and shuffled, go through a gateway, an admitter, a worker and a publisher on NATS, Redis and MinIO. " +
		"The worker has the inputs already. The cap of 2 GiB is the pool's budget and the limit of a cgroup around the worker and its jobs, " +
		"or around all the Python processes. Memory is sampled every 20 ms: the peaks of the live jobs, and the private memory of the services and servers."
	r.Measurements = bursts
	r.Findings = []report.Finding{
		{Name: "Completed, 16 at a time", Ours: outOf(ours.Completed, len(ours.Runs)), Paper: "48/48", Target: "48/48", Missed: ours.Completed < len(ours.Runs)},
		{Name: "The same for Python", Ours: theirs, Paper: "36/48"},
		{Name: "Jobs' peak", Ours: figure(mebibytes(ours.Peak), " MiB"), Paper: "629.53 MiB", Target: "≤ 192 MiB", Missed: ours.Peak > 192*mem.MiB},
		{Name: "Services and servers", Ours: figure(mebibytes(ours.Services), " MiB")},
		{Name: "Goodput", Ours: figure(ours.PerSecond, "/s"), Paper: "0.462/s"},
		{Name: "Over Python at its best concurrency", Ours: figure(lead, "×"), Paper: "1.79×", Target: "≥ 20×", Missed: lead < 20},
		{Name: "The same, uncapped", Ours: figure(widest["SkillEffect, uncapped"].PerSecond/best["Python, uncapped"], "×"), Paper: "1.18×"},
	}
}
