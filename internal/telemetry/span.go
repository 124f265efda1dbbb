package telemetry

import (
	"context"
	"errors"
	"strings"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"github.com/skilleffect/skilleffect/internal/job"
)

// Span is one step of a job.
type Span struct {
	span    trace.Span
	step    string
	started time.Time
}

// Start begins a step of a job, as a child of the step in ctx.
func Start(ctx context.Context, step string, ref job.Ref) (context.Context, Span) {
	ctx, span := otel.Tracer(scope).Start(ctx, step, trace.WithAttributes(
		attribute.String("skilleffect.tenant", ref.Tenant),
		attribute.String("skilleffect.job", ref.ID),
	))
	return ctx, Span{span, step, time.Now()}
}

// Describe records a verdict's figures. It records nothing of the program or its output.
func (s Span) Describe(report *job.Report) {
	s.conclude(report.Outcome, report.Diagnostics)
	s.span.SetAttributes(
		attribute.StringSlice("skilleffect.relations", report.Relations),
		attribute.Int64("skilleffect.bound_bytes", int64(report.Bound)),
		attribute.Int64("skilleffect.peak_bytes", int64(report.Peak)),
	)
}

// DescribeRun is Describe for one attempt.
func (s Span) DescribeRun(order *job.Order, execution *job.Execution) {
	report := job.NewReport(execution.Result.Outcome, execution.DecidedBy, &order.Record, execution.Result.Diagnostics)
	report.Peak = execution.Usage.Peak
	s.Describe(&report)
	s.span.SetAttributes(attribute.Int("skilleffect.attempt", order.Attempt))
}

func (s Span) conclude(outcome job.Outcome, diagnostics []job.Diagnostic) {
	s.span.SetAttributes(attribute.String("skilleffect.outcome", string(outcome)))
	code := firstCode(diagnostics) // its cause would quote the program
	if code != "" {
		s.span.SetAttributes(attribute.String("skilleffect.code", code))
	}
	if outcome == job.Failed {
		s.span.SetStatus(codes.Error, code)
	}
}

// End finishes the step. An error makes it a failure, unless it is a decline of another kind.
func (s Span) End(err error) {
	if decline, ok := errors.AsType[*job.Decline](err); ok {
		s.conclude(decline.Outcome, decline.Diagnostics)
	} else if err != nil {
		s.span.SetStatus(codes.Error, err.Error())
	}
	s.span.End()
	if m := current.Load(); m != nil {
		m.stepTime.Record(context.Background(), time.Since(s.started).Seconds(), by("step", s.step))
	}
}

// Inject writes the W3C trace context of ctx into NATS or HTTP headers.
func Inject(ctx context.Context, headers map[string][]string) {
	propagation.TraceContext{}.Inject(ctx, carrier(headers))
}

// Extract continues the trace that NATS or HTTP headers name.
func Extract(ctx context.Context, headers map[string][]string) context.Context {
	return propagation.TraceContext{}.Extract(ctx, carrier(headers))
}

// carrier writes names as given and reads them in any case, as NATS keeps the sender's.
type carrier map[string][]string

func (c carrier) Set(name, value string) { c[name] = []string{value} }

func (c carrier) Keys() []string { return propagation.HeaderCarrier(c).Keys() }

func (c carrier) Get(name string) string {
	for key, values := range c {
		if strings.EqualFold(key, name) && len(values) > 0 {
			return values[0]
		}
	}
	return ""
}
