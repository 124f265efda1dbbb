// Package telemetry gives each job one OpenTelemetry trace, logs that name it,
// and the fleet's metrics. Nothing is sent unless the standard OTEL_* variables
// ask. No span holds a program or its output, and no metric names a tenant.
package telemetry

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	otelprometheus "go.opentelemetry.io/otel/exporters/prometheus"
	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
)

const scope = "github.com/skilleffect/skilleffect"

// flushTime is how long a stopping process waits for a collector.
const flushTime = 5 * time.Second

// Setup sends this process's logs to w, and its traces and metrics wherever the
// environment says. Calling flush exports what is left.
func Setup(ctx context.Context, service string, w io.Writer) (flush func(), err error) {
	if err := setupLogs(w); err != nil {
		return nil, err
	}
	if strings.EqualFold(os.Getenv("OTEL_SDK_DISABLED"), "true") {
		return func() {}, nil
	}
	// Without an instance id, the counters of two publishers would be taken for one.
	source, err := resource.New(ctx,
		resource.WithAttributes(attribute.String("service.name", service), attribute.String("service.instance.id", rand.Text())),
		resource.WithHost(), resource.WithTelemetrySDK(), resource.WithFromEnv())
	if err != nil {
		return nil, fmt.Errorf("OTEL_RESOURCE_ATTRIBUTES: %w", err)
	}
	traces, err := startTraces(ctx, source)
	if err != nil {
		return nil, err
	}
	metrics, err := startMetrics(ctx, source)
	if err != nil {
		return nil, errors.Join(err, traces.Shutdown(ctx))
	}
	return func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), flushTime)
		defer cancel()
		if err := errors.Join(traces.Shutdown(ctx), metrics.Shutdown(ctx)); err != nil {
			slog.Warn("some telemetry was not exported", "error", err)
		}
	}, nil
}

// startTraces makes spans even if none is exported, because their ids tie a job's logs together.
func startTraces(ctx context.Context, source *resource.Resource) (*sdktrace.TracerProvider, error) {
	options := []sdktrace.TracerProviderOption{sdktrace.WithResource(source)}
	switch exporter, err := spanExporter(ctx); {
	case err != nil:
		return nil, err
	case exporter != nil:
		options = append(options, sdktrace.WithBatcher(exporter))
	}
	provider := sdktrace.NewTracerProvider(options...)
	otel.SetTracerProvider(provider)
	return provider, nil
}

func startMetrics(ctx context.Context, source *resource.Resource) (*sdkmetric.MeterProvider, error) {
	registry := prometheus.NewRegistry()
	scraped, err := otelprometheus.New(otelprometheus.WithRegisterer(registry), otelprometheus.WithoutScopeInfo())
	if err != nil {
		return nil, err
	}
	options := []sdkmetric.Option{sdkmetric.WithResource(source), sdkmetric.WithReader(scraped)}
	switch exporter, err := metricExporter(ctx); {
	case err != nil:
		return nil, err
	case exporter != nil:
		options = append(options, sdkmetric.WithReader(sdkmetric.NewPeriodicReader(exporter)))
	}
	provider := sdkmetric.NewMeterProvider(options...)
	made, err := newInstruments(provider.Meter(scope), registry)
	current.Store(made)
	return provider, err
}
