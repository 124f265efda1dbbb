package paper

import (
	"context"
	"fmt"
	"math"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/loadtest/report"
	"github.com/skilleffect/skilleffect/loadtest/workload"
)

var caps = []mem.Bytes{16 * mem.MiB, 32 * mem.MiB, 64 * mem.MiB, 128 * mem.MiB, 256 * mem.MiB, 512 * mem.MiB, mem.GiB, 2 * mem.GiB}

func capsweep(ctx context.Context, l *lab, r *report.Report) error {
	if err := l.warm(ctx); err != nil {
		return err
	}
	tasks, err := l.tasks(1)
	if err != nil {
		return err
	}
	unknown := math.NaN()
	paper := []float64{unknown, unknown, 12, 24, 24, 24, 24, 24}
	passed := map[arm][]float64{bounded: make([]float64, len(caps)), direct: slices.Repeat([]float64{unknown}, len(caps))}
	r.Row("Cap, MiB", "Ours", "Python", "Paper")
	r.Chart = report.Chart{Title: "Tasks that complete under a cap", X: "Cap, MiB", Y: "Tasks of 24", Joined: true}
	var all []run
	for i, limit := range caps {
		for _, by := range l.arms() {
			runs, err := l.sweep(ctx, by, tasks, limit)
			if err != nil {
				return err
			}
			all = append(all, runs...)
			passed[by][i] = float64(len(slices.DeleteFunc(runs, func(one run) bool { return one.Failure != "" })))
			l.say("%s completes %g under %v", by, passed[by][i], limit)
		}
		r.Row(mebibytes(limit), passed[bounded][i], passed[direct][i], paper[i])
		r.Chart.Labels = append(r.Chart.Labels, fmt.Sprint(mebibytes(limit)))
	}
	r.Chart.Series = []report.Series{{Name: "Ours", Values: passed[bounded]}, {Name: "Python", Values: passed[direct]}, {Name: "Paper", Values: paper, Paper: true}}
	ours := func(i int) string { return outOf(int(passed[bounded][i]), len(tasks)) }
	r.Method = "Each of the 24 tasks runs once under each cap, with the whole command in a cgroup of that limit and no swap. " +
		"AUC is the share completed, by the trapezoid rule over log2(cap) from 64 to 2048 MiB."
	r.Measurements = all
	r.Findings = []report.Finding{
		{Name: "Completed at 16 MiB", Ours: ours(0), Target: "≥ 20/24", Missed: passed[bounded][0] < 20},
		{Name: "Completed at 32 MiB", Ours: ours(1), Target: "24/24", Missed: passed[bounded][1] < 24},
		{Name: "Completed at 64 MiB", Ours: ours(2), Paper: "12/24"},
		{Name: "AUC", Ours: figure(area(passed[bounded][2:], len(tasks)), ""), Paper: "0.950"},
		{Name: "AUC of Python", Ours: figure(area(passed[direct][2:], len(tasks)), ""), Paper: "0.467"},
	}
	return nil
}

// sweep runs tasks side by side, since only their memory is measured.
func (l *lab) sweep(ctx context.Context, by arm, tasks []workload.Task, limit mem.Bytes) ([]run, error) {
	runs := make([]run, len(tasks))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(min(runtime.NumCPU(), 4))
	for i, task := range tasks {
		group.Go(func() (err error) {
			runs[i], err = l.alone(ctx, by, task, limit)
			return err
		})
	}
	return runs, group.Wait()
}

// area is the mean height of evenly spaced counts by the trapezoid rule, as a share of total.
func area(counts []float64, total int) (sum float64) {
	for i := 1; i < len(counts); i++ {
		sum += (counts[i-1] + counts[i]) / 2
	}
	return sum / float64((len(counts)-1)*total)
}
