package paper

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/loadtest/report"
	"github.com/skilleffect/skilleffect/loadtest/workload"
)

// A trial is the attempts of one task, as its report gives them.
type trial struct {
	Task     string      `json:"task"`
	Scale    float64     `json:"scale"`
	Cold     bool        `json:"cold"`
	Attempts []job.Usage `json:"attempts"`
}

func calibrate(ctx context.Context, l *lab, r *report.Report) error {
	reserves, err := l.measureReserves(ctx)
	if err != nil {
		return err
	}
	var trials []trial
	for _, multiple := range []float64{0.25, 3} {
		tasks, err := l.tasks(multiple)
		if err != nil {
			return err
		}
		for _, cold := range []bool{false, true} {
			for _, task := range tasks {
				attempts, err := l.attempts(ctx, task, cold)
				if err != nil {
					return err
				}
				trials = append(trials, trial{task.Name, l.Scale * multiple, cold, attempts})
			}
		}
	}
	describeTrials(r, trials)
	for _, reserve := range reserves {
		r.Findings = append(r.Findings, report.Finding{
			Name: reserve.Name, Ours: figure(reserve.Measured, reserve.Unit),
			Target: "≤ " + figure(reserve.Reserved, reserve.Unit) + " reserved", Missed: reserve.Measured > reserve.Reserved,
		})
	}
	r.Method = "Each task runs at two scales, with its input in the page cache and evicted from it. P is the peak of the job's own cgroup, " +
		"and U the bound of its first attempt. The reserves are measured by probes that are submitted with records of chosen configurations."
	r.Measurements = map[string]any{"reserves": reserves, "trials": trials}
	return nil
}

func (l *lab) attempts(ctx context.Context, task workload.Task, cold bool) ([]job.Usage, error) {
	if cold {
		if err := evict(ctx, task.Dir); err != nil {
			return nil, err
		}
	}
	path := filepath.Join(l.Dir, "report.json")
	if _, err := completed(l.execute(ctx, bounded, task, nil, "--report", path)); err != nil {
		return nil, err
	}
	var verdict job.Report
	encoded, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(encoded, &verdict)
	}
	if err == nil && verdict.Enforcement == job.ArenaOnly {
		err = fmt.Errorf("%s ran in no cgroup, so its peak proves nothing", task.Name)
	}
	return verdict.Attempts, err
}

// evict drops the files below dir from the page cache.
func evict(ctx context.Context, dir string) error {
	return filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		return exec.CommandContext(ctx, "dd", "if="+path, "of="+path, "count=0", "iflag=nocache", "oflag=nocache", "conv=notrunc,fdatasync").Run()
	})
}

func describeTrials(r *report.Report, trials []trial) {
	r.Row("Task", "U, MiB", "Highest P warm, MiB", "Highest P cold, MiB", "Runs past U")
	r.Chart = report.Chart{Title: "Bounds and peaks", Y: "MiB", Series: []report.Series{{Name: "Bound U"}, {Name: "Peak, warm"}, {Name: "Peak, cold"}}}
	var exceeded, modest int
	var bounds, spare []float64
	for _, first := range trials {
		if slices.Contains(r.Chart.Labels, first.Task) {
			break
		}
		var bound mem.Bytes
		peaks, past := map[bool]mem.Bytes{}, 0
		for _, t := range trials {
			if used := t.Attempts[0]; t.Task == first.Task {
				bound, peaks[t.Cold] = max(bound, used.Bound), max(peaks[t.Cold], used.Peak)
				spare = append(spare, 100*(1-float64(used.Peak)/float64(used.Bound)))
				if len(t.Attempts) > 1 || used.LimitEvents > 0 || used.Peak > used.Bound {
					past++
				}
			}
		}
		if exceeded, bounds = exceeded+past, append(bounds, mebibytes(bound)); bound <= 16*mem.MiB {
			modest++
		}
		r.Row(first.Task, mebibytes(bound), mebibytes(peaks[false]), mebibytes(peaks[true]), past)
		r.Chart.Add(first.Task, mebibytes(bound), mebibytes(peaks[false]), mebibytes(peaks[true]))
	}
	r.Chart.Level("Paper's bound", 80)
	r.Findings = []report.Finding{
		{Name: "Runs with a limit event or a second attempt", Ours: outOf(exceeded, len(trials)), Target: "none", Missed: exceeded > 0},
		{Name: "Tasks with U ≤ 16 MiB", Ours: outOf(modest, len(bounds)), Target: "all that stream", Missed: modest < len(bounds)},
		{Name: "Largest U", Ours: figure(slices.Max(bounds), " MiB"), Paper: "80 MiB"},
		{Name: "Median share of U left unused", Ours: figure(report.Median(spare), "%"), Paper: "44.7% (its reserve overhead)"},
	}
}
