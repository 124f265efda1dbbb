package telemetry

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"

	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/mem"
)

// current is nil, and nothing is measured, until Setup.
var current atomic.Pointer[instruments]

type instruments struct {
	meter    metric.Meter
	registry *prometheus.Registry

	jobs, abstentions, failures                  metric.Int64Counter
	queueWait, stepTime, peakOverBound           metric.Float64Histogram
	budget, leased, workers, slots, busy, queued metric.Int64ObservableGauge
	reachable                                    metric.Int64ObservableGauge
}

func newInstruments(meter metric.Meter, registry *prometheus.Registry) (_ *instruments, failed error) {
	counter := func(name, description string) metric.Int64Counter {
		made, err := meter.Int64Counter("skilleffect."+name, metric.WithUnit("{job}"), metric.WithDescription(description))
		failed = errors.Join(failed, err)
		return made
	}
	histogram := func(name, unit, description string, bounds ...float64) metric.Float64Histogram {
		made, err := meter.Float64Histogram("skilleffect."+name, metric.WithUnit(unit), metric.WithDescription(description),
			metric.WithExplicitBucketBoundaries(bounds...))
		failed = errors.Join(failed, err)
		return made
	}
	gauge := func(name, unit, description string) metric.Int64ObservableGauge {
		made, err := meter.Int64ObservableGauge("skilleffect."+name, metric.WithUnit(unit), metric.WithDescription(description))
		failed = errors.Join(failed, err)
		return made
	}
	seconds := []float64{0.001, 0.005, 0.025, 0.1, 0.25, 1, 2.5, 10, 30, 60, 300, 900, 3600}
	made := &instruments{
		meter: meter, registry: registry,
		jobs:          counter("jobs", "Verdicts, by outcome."),
		abstentions:   counter("abstentions", "Abstentions, by the code of the first diagnostic."),
		failures:      counter("failures", "Failed jobs, by the code of the first diagnostic."),
		queueWait:     histogram("queue.wait", "s", "Time from a job's submission to the start of its first attempt.", seconds...),
		stepTime:      histogram("step.duration", "s", "Time in each span of a job.", seconds...),
		peakOverBound: histogram("peak_over_bound", "", "Measured peak memory of a job as a share of its bound.", 0.1, 0.25, 0.5, 0.75, 0.9, 0.99, 1),
		budget:        gauge("pool.budget", "By", "The most that all leases may sum to."),
		leased:        gauge("pool.leased", "By", "The sum of the live leases."),
		workers:       gauge("pool.workers", "{worker}", "Workers that offer slots."),
		slots:         gauge("pool.slots", "{slot}", "Slots on offer."),
		busy:          gauge("pool.busy_slots", "{slot}", "Slots that run a job."),
		queued:        gauge("queue.jobs", "{job}", "Jobs without a verdict, by stream."),
		reachable:     gauge("dependency.up", "", "1 if this process can use the server, else 0."),
	}
	return made, failed
}

func by(name, value string) metric.MeasurementOption {
	return metric.WithAttributes(attribute.String(name, value))
}

// CountFromZero starts the series that alerts watch, so that a rate sees their first event.
func CountFromZero(ctx context.Context) {
	if m := current.Load(); m != nil {
		for _, outcome := range []job.Outcome{job.Published, job.Raised, job.Abstained, job.Rejected, job.Failed, job.Cancelled} {
			m.jobs.Add(ctx, 0, by("outcome", string(outcome)))
		}
		for _, code := range []job.Code{job.CodeInfrastructure, job.CodeInternal, job.CodePostcondition} {
			m.failures.Add(ctx, 0, by("code", string(code)))
		}
	}
}

// CountVerdict is for whoever has committed a job's manifest.
func CountVerdict(ctx context.Context, report *job.Report) {
	m := current.Load()
	if m == nil {
		return
	}
	m.jobs.Add(ctx, 1, by("outcome", string(report.Outcome)))
	switch code := by("code", firstCode(report.Diagnostics)); report.Outcome {
	case job.Abstained:
		m.abstentions.Add(ctx, 1, code)
	case job.Failed:
		m.failures.Add(ctx, 1, code)
	}
	if report.Peak > 0 && report.Bound > 0 {
		m.peakOverBound.Record(ctx, float64(report.Peak)/float64(report.Bound))
	}
}

func firstCode(diagnostics []job.Diagnostic) string {
	if len(diagnostics) == 0 {
		return ""
	}
	return string(diagnostics[0].Code)
}

// CountWait is for a worker that starts an attempt. It compares the queue's clock with this host's.
func CountWait(ctx context.Context, order *job.Order) {
	if m := current.Load(); m != nil && order.Attempt == 1 && !order.Job.SubmittedAt.IsZero() {
		m.queueWait.Record(ctx, max(0, time.Since(order.Job.SubmittedAt).Seconds()))
	}
}

// Pool is a fleet at one instant.
type Pool struct {
	Budget, Leased            mem.Bytes
	Workers, Slots, BusySlots int
	// Queued counts the jobs in each stream.
	Queued map[string]int
}

// WatchPool has read called for each scrape and export, until stop is called.
func WatchPool(read func(context.Context) (Pool, error)) (stop func()) {
	m := current.Load()
	if m == nil {
		return func() {}
	}
	return m.watch(func(ctx context.Context, o metric.Observer) {
		pool, err := read(ctx)
		if err != nil { // no figure is better than a stale one, and dependency.up tells why
			return
		}
		o.ObserveInt64(m.budget, int64(pool.Budget))
		o.ObserveInt64(m.leased, int64(pool.Leased))
		o.ObserveInt64(m.workers, int64(pool.Workers))
		o.ObserveInt64(m.slots, int64(pool.Slots))
		o.ObserveInt64(m.busy, int64(pool.BusySlots))
		for stream, jobs := range pool.Queued {
			o.ObserveInt64(m.queued, int64(jobs), by("stream", stream))
		}
	}, m.budget, m.leased, m.workers, m.slots, m.busy, m.queued)
}

func (m *instruments) watch(observe func(context.Context, metric.Observer), gauges ...metric.Observable) (stop func()) {
	// It fails only for the gauges of another meter.
	registration, _ := m.meter.RegisterCallback(func(ctx context.Context, o metric.Observer) error {
		ctx, cancel := context.WithTimeout(ctx, probeTime)
		defer cancel()
		observe(ctx, o)
		return nil
	}, gauges...)
	return func() { _ = registration.Unregister() }
}
