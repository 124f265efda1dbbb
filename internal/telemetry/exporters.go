package telemetry

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"os"
	"slices"
	"strings"

	"go.opentelemetry.io/otel/exporters/otlp/otlpmetric/otlpmetricgrpc"
	"go.opentelemetry.io/otel/exporters/otlp/otlpmetric/otlpmetrichttp"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracegrpc"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
)

// The protocols of OTLP.
const (
	overHTTP = "http/protobuf"
	overGRPC = "grpc"
)

func spanExporter(ctx context.Context) (sdktrace.SpanExporter, error) {
	switch protocol, err := otlpProtocol("TRACES"); protocol {
	case overHTTP:
		return otlptracehttp.New(ctx)
	case overGRPC:
		return otlptracegrpc.New(ctx)
	default:
		return nil, err
	}
}

func metricExporter(ctx context.Context) (sdkmetric.Exporter, error) {
	switch protocol, err := otlpProtocol("METRICS"); protocol {
	case overHTTP:
		return otlpmetrichttp.New(ctx)
	case overGRPC:
		return otlpmetricgrpc.New(ctx)
	default:
		return nil, err
	}
}

func exporterNames(signal string) []string {
	return strings.Fields(strings.ReplaceAll(strings.ToLower(os.Getenv("OTEL_"+signal+"_EXPORTER")), ",", " "))
}

// otlpProtocol says how TRACES or METRICS are sent, if the environment asks for that.
func otlpProtocol(signal string) (string, error) {
	setting := func(name string) string {
		return cmp.Or(os.Getenv("OTEL_EXPORTER_OTLP_"+signal+"_"+name), os.Getenv("OTEL_EXPORTER_OTLP_"+name))
	}
	known := []string{"otlp", "none"}
	if signal == "METRICS" {
		known = append(known, "prometheus")
	}
	names := exporterNames(signal)
	for _, name := range names {
		if !slices.Contains(known, name) {
			return "", fmt.Errorf("OTEL_%s_EXPORTER has %q; use one of %s", signal, name, strings.Join(known, ", "))
		}
	}
	endpoint, protocol := setting("ENDPOINT"), cmp.Or(setting("PROTOCOL"), overHTTP)
	switch {
	case !slices.Contains(names, "otlp") && (len(names) > 0 || endpoint == ""):
		return "", nil
	case protocol != overHTTP && protocol != overGRPC:
		return "", fmt.Errorf("the OTLP protocol is %q; use %s or %s", protocol, overHTTP, overGRPC)
	case endpoint != "" && !strings.Contains(endpoint, "://"): // the SDK would go on with another host
		return "", fmt.Errorf("the OTLP endpoint for %s must be a URL, as in http://HOST:4318", strings.ToLower(signal))
	}
	return protocol, nil
}

// PrometheusAddress is where the environment asks for metrics to be served, if it does.
func PrometheusAddress() string {
	if !slices.Contains(exporterNames("METRICS"), "prometheus") {
		return ""
	}
	return net.JoinHostPort(cmp.Or(os.Getenv("OTEL_EXPORTER_PROMETHEUS_HOST"), "localhost"), cmp.Or(os.Getenv("OTEL_EXPORTER_PROMETHEUS_PORT"), "9464"))
}
