package paper

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/skilleffect/skilleffect/loadtest/report"
)

// operatorTasks names for each family the task nearest to the paper's operator.
var operatorTasks = []string{"csv-revenue", "fasta-gc", "fcs-metadata", "zarr-mean", "xlsx-approved", "topk-risk"}

func operators(ctx context.Context, l *lab, r *report.Report) error {
	if err := l.warm(ctx); err != nil {
		return err
	}
	r.Row("Task", "Scale", "Ours, MiB", "Python, MiB", "Python / ours")
	r.Chart = report.Chart{Title: "How many times lower the peak is", Y: "Python's peak / ours", Log: true}
	var runs []run
	var ratios []float64
	for _, multiple := range []float64{0.5, 1, 2} {
		tasks, err := l.tasks(multiple)
		if err != nil {
			return err
		}
		series := report.Series{Name: fmt.Sprintf("Scale %g", l.Scale*multiple)}
		r.Chart.Labels = nil
		for _, task := range tasks {
			if !slices.Contains(operatorTasks, task.Name) {
				continue
			}
			peaks := map[arm]float64{direct: math.NaN()}
			for _, by := range l.arms() {
				result, err := completed(l.alone(ctx, by, task, 0))
				if err != nil {
					return err
				}
				runs, peaks[by] = append(runs, result), mebibytes(result.Peak)
			}
			ratio := peaks[direct] / peaks[bounded]
			r.Row(task.Name, l.Scale*multiple, peaks[bounded], peaks[direct], ratio)
			r.Chart.Labels, series.Values = append(r.Chart.Labels, task.Name), append(series.Values, ratio)
		}
		r.Chart.Series, ratios = append(r.Chart.Series, series), append(ratios, series.Values...)
	}
	r.Chart.Level("Paper's median, 8.45", 8.45)
	median := report.Median(ratios)
	r.Method = "One task of each family at three scales, with no cap. A peak is that of a cgroup around the whole command, " +
		"so ours counts `run` as well as the job. Inputs and libraries are already in the page cache."
	r.Measurements = runs
	r.Findings = []report.Finding{
		{Name: "Peak lower by, median", Ours: figure(median, "×"), Paper: "8.45×", Target: "≥ 50×", Missed: median < 50},
		{Name: "Peak lower by, least", Ours: figure(slices.Min(ratios), "×"), Paper: "3.75×"},
		{Name: "Peak lower by, most", Ours: figure(slices.Max(ratios), "×"), Paper: "24.25×"},
	}
	return nil
}
