package paper

import (
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"runtime"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/loadtest/report"
	"github.com/skilleffect/skilleffect/loadtest/workload"
)

const (
	soakClients   = 256
	soakIntervals = 20
	// soakScale gives a table of 1,000 rows.
	soakScale = 0.0005
)

type soakSample struct {
	Seconds float64   `json:"seconds"`
	Jobs    int64     `json:"jobs"`
	Memory  mem.Bytes `json:"memory_bytes"`
}

func soak(ctx context.Context, l *lab, r *report.Report) error {
	if l.Soak < time.Second {
		return errors.New("--duration must be at least 1s")
	}
	tasks, err := workload.Make(filepath.Join(l.Dir, "workload"), l.Seed, l.Scale*soakScale, workload.CSV)
	if err != nil {
		return err
	}
	theirs := math.NaN()
	if l.Python != "" {
		python := func(ctx context.Context, task workload.Task) (run, error) { return l.execute(ctx, direct, task, nil) }
		if theirs, err = flood(ctx, runtime.NumCPU(), l.Soak/soakIntervals, tasks, python, new(atomic.Int64)); err != nil {
			return err
		}
	}
	server, err := l.Serve(ctx, "serve", nil)
	if err != nil {
		return err
	}
	s, err := upload(ctx, server.Client(""), tasks)
	if err != nil {
		return err
	}
	var done atomic.Int64
	var samples []soakSample
	start := time.Now()
	stop := every(l.Soak/soakIntervals, func() {
		samples = append(samples, soakSample{time.Since(start).Seconds(), done.Load(), server.Private()})
		l.say("%d jobs, %v", done.Load(), server.Private())
	})
	ours, err := flood(ctx, soakClients, l.Soak, tasks, s.execute, &done)
	if stop(); err != nil {
		return err
	}
	describeSoak(r, samples, theirs)
	r.Findings = append(r.Findings,
		report.Finding{Name: "Jobs, each with its right answer", Ours: fmt.Sprint(done.Load()), Target: "none lost"},
		report.Finding{Name: "Jobs per second", Ours: figure(ours, "")},
		report.Finding{Name: "The same for Python", Ours: figure(theirs, "")},
		report.Finding{Name: "Over Python", Ours: figure(ours/theirs, "×"), Target: "≥ 50×", Missed: ours/theirs < 50})
	r.Method = fmt.Sprintf("%d clients each send pandas programs over 1,000 rows, one after another, for %v to `skilleffect serve` on the same machine. "+
		"Its durability is the default: every proposal, output and manifest is synced to disk before it counts. "+
		"Python runs the same programs, one process for each core at a time. Memory is the server's private memory.", soakClients, l.Soak)
	return nil
}

// flood has clients run tasks for a time, and returns how many completed per second. Any that does not is an error.
func flood(ctx context.Context, clients int, lasting time.Duration, tasks []workload.Task,
	execute func(context.Context, workload.Task) (run, error), done *atomic.Int64,
) (float64, error) {
	group, ctx := errgroup.WithContext(ctx)
	start := time.Now()
	for first := range clients {
		group.Go(func() error {
			for i := first; time.Since(start) < lasting; i++ {
				if _, err := completed(execute(ctx, tasks[i%len(tasks)])); err != nil {
					return err
				}
				done.Add(1)
			}
			return nil
		})
	}
	err := group.Wait()
	return float64(done.Load()) / time.Since(start).Seconds(), err
}

func describeSoak(r *report.Report, samples []soakSample, python float64) {
	r.Row("Second", "Jobs per second", "Memory, MiB")
	r.Chart = report.Chart{
		Title: "The soak", X: "Second", Y: "Jobs per second, or MiB", Joined: true,
		Series: []report.Series{{Name: "Jobs per second"}, {Name: "Server's memory, MiB"}, {Name: "Python's jobs per second"}},
	}
	for i, sample := range samples[1:] {
		rate := float64(sample.Jobs-samples[i].Jobs) / (sample.Seconds - samples[i].Seconds)
		r.Row(math.Round(sample.Seconds), rate, mebibytes(sample.Memory))
		r.Chart.Add(fmt.Sprint(math.Round(sample.Seconds)), rate, mebibytes(sample.Memory), python)
	}
	memory := r.Chart.Series[1].Values
	early, late := report.Median(memory[len(memory)/4:len(memory)/2]), report.Median(memory[len(memory)*3/4:])
	r.Measurements = samples
	r.Findings = []report.Finding{{
		Name: "Memory in the second and last quarters", Ours: figure(early, "") + " and " + figure(late, " MiB"), Target: "flat, within 10%", Missed: late > 1.1*early,
	}}
}
