package paper

import (
	"context"
	"slices"
	"time"

	"github.com/skilleffect/skilleffect/internal/checker"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/relations/registry"
	"github.com/skilleffect/skilleffect/loadtest/report"
	"github.com/skilleffect/skilleffect/loadtest/workload"
)

const pairs, checks = 2, 50

type timings struct {
	Task    string            `json:"task"`
	Seconds map[arm][]float64 `json:"seconds"`
	// Checker is the median time of a check, in milliseconds.
	Checker float64 `json:"checker_ms"`
}

func latency(ctx context.Context, l *lab, r *report.Report) error {
	if err := l.warm(ctx); err != nil {
		return err
	}
	tasks, err := l.tasks(1)
	if err != nil {
		return err
	}
	r.Row("Task", "Ours, s", "Python, s", "Ours / Python", "Checker, ms")
	r.Chart = report.Chart{Title: "Time as a share of Python's", Y: "Ours / Python", Log: true, Series: []report.Series{{Name: "Ours"}}}
	var all []timings
	var ratios, checking []float64
	for _, task := range tasks {
		t, err := l.timePairs(ctx, task)
		if err != nil {
			return err
		}
		ours, theirs := report.Median(t.Seconds[bounded]), report.Median(t.Seconds[direct])
		all, ratios, checking = append(all, t), append(ratios, ours/theirs), append(checking, t.Checker)
		r.Row(task.Name, ours, theirs, ours/theirs, t.Checker)
		r.Chart.Add(task.Name, ours/theirs)
	}
	r.Chart.Level("Paper, 0.811", 0.811)
	ratio, check := report.Median(ratios), report.Median(checking)
	r.Method = "Each task runs twice on each arm, in alternating order, as a whole command with its input in the page cache. " +
		"The checker's time is the median of 50 checks in one process, and includes reading each input's facts."
	r.Measurements = all
	r.Findings = []report.Finding{
		{Name: "Bounded / direct, median task", Ours: figure(ratio, ""), Paper: "0.811", Target: "≤ 0.05", Missed: ratio > 0.05},
		{Name: "Bounded / direct, worst task", Ours: figure(slices.Max(ratios), "")},
		{Name: "Checker, median task", Ours: figure(check, " ms"), Paper: "0.839 ms", Target: "< 1 ms", Missed: check >= 1},
		{Name: "Checker, worst task", Ours: figure(slices.Max(checking), " ms")},
	}
	return nil
}

func (l *lab) timePairs(ctx context.Context, task workload.Task) (t timings, err error) {
	l.say("Timing %s", task.Name)
	t = timings{Task: task.Name, Seconds: map[arm][]float64{}}
	order := l.arms()
	for range pairs {
		for _, by := range order {
			result, err := completed(l.execute(ctx, by, task, nil))
			if err != nil {
				return t, err
			}
			t.Seconds[by] = append(t.Seconds[by], result.Seconds)
		}
		slices.Reverse(order)
	}
	check := newChecker()
	var took []float64
	for range checks {
		start := time.Now()
		files, err := checker.NewLocal(task.Dir)
		if err == nil {
			_, err = check.Check(ctx, &job.Proposal{Source: task.Source}, files)
		}
		if err != nil {
			return t, err
		}
		took = append(took, 1000*time.Since(start).Seconds())
	}
	t.Checker = report.Median(took)
	return t, nil
}

func newChecker() *checker.Checker { return checker.New(registry.Relations(), registry.Library()) }
