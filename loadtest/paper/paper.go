// Package paper replays the experiments of the SkillEffect paper on our own
// workload. Each runs the same programs on the product and directly on Python,
// and fails if either prints anything but the workload's answer. A missed
// target is a finding, not a failure.
package paper

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"strings"
	"time"

	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/loadtest/report"
	"github.com/skilleffect/skilleffect/loadtest/rig"
	"github.com/skilleffect/skilleffect/loadtest/workload"
)

// Settings are the flags of the experiments.
type Settings struct {
	Rig rig.Options
	// Python, if empty, leaves out the direct arm.
	Python string
	Out    string
	Seed   uint64
	Scale  float64
	Soak   time.Duration
}

// Experiment is one row of the paper's evaluation.
type Experiment struct {
	Name, Summary string
	run           func(context.Context, *lab, *report.Report) error
}

// Experiments lists them all.
var Experiments = []Experiment{
	{"mutations", "Offer the checker legal and altered records", mutate},
	{"latency", "Time each task on both arms, and the checker alone", latency},
	{"operators", "Compare the peaks of the two arms at three scales", operators},
	{"capsweep", "Count the tasks that complete under each memory cap", capsweep},
	{"calibrate", "Measure the platform's reserves, and check peaks against bounds", calibrate},
	{"goodput", "Send 48 jobs through a fleet under one shared cap", goodput},
	{"soak", "Send small jobs from 256 clients for ten minutes", soak},
}

// lab is what one experiment works with.
type lab struct {
	Settings
	*rig.Rig
	progress io.Writer
}

// Run runs experiments in turn, saving each one's report and printing its tables to stdout.
func Run(ctx context.Context, settings Settings, stdout, progress io.Writer, experiments ...Experiment) (err error) {
	if !(settings.Scale > 0) {
		return errors.New("--scale must be above zero")
	}
	if settings.Python == "" {
		fmt.Fprintln(progress, "Only our arm runs: name the reference Python with --python for the direct one.")
	} else if settings.Python, err = filepath.Abs(settings.Python); err != nil { // tasks run in their own directories
		return err
	}
	for _, experiment := range experiments {
		equipment, err := rig.New(ctx, settings.Rig)
		if err != nil {
			return err
		}
		result := &report.Report{Experiment: experiment.Name}
		err = experiment.run(ctx, &lab{settings, equipment, progress}, result)
		if err := errors.Join(err, ctx.Err(), equipment.Close()); err != nil {
			return fmt.Errorf("%s: %w", experiment.Name, err)
		}
		result.Method += fmt.Sprintf(" Seed %d, scale %g.", settings.Seed, settings.Scale)
		if err := result.Save(settings.Out, stdout); err != nil {
			return err
		}
	}
	return nil
}

func (l *lab) say(format string, args ...any) { fmt.Fprintf(l.progress, format+"\n", args...) }

// tasks writes all 24 tasks at a multiple of the chosen scale, over any earlier ones.
func (l *lab) tasks(multiple float64) ([]workload.Task, error) {
	l.say("Writing inputs at scale %g", l.Scale*multiple)
	return workload.Make(filepath.Join(l.Dir, "workload"), l.Seed, l.Scale*multiple, workload.Families()...)
}

func mebibytes(size mem.Bytes) float64 { return float64(size) / float64(mem.MiB) }

// figure writes a measured number with its unit.
func figure(value float64, unit string) string {
	if math.IsNaN(value) {
		return "not measured"
	}
	return report.Number(value) + unit
}

func outOf(count, total int) string { return fmt.Sprintf("%d/%d", count, total) }

func lastLine(text string) string {
	text = strings.TrimSpace(text)
	return text[strings.LastIndexByte(text, '\n')+1:]
}
