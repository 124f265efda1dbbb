package telemetry

import (
	"bytes"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/skilleffect/skilleffect/internal/job"
)

func setEnvironment(t *testing.T, settings ...string) {
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "OTEL_") {
			t.Setenv(name, "")
		}
	}
	for _, setting := range settings {
		name, value, _ := strings.Cut(setting, "=")
		t.Setenv("OTEL_"+name, value)
	}
}

func TestNothingIsSentUnlessAskedFor(t *testing.T) {
	for _, c := range []struct {
		settings, traces, metrics string
		refused                   bool
	}{
		{"", "", "", false},
		{"SERVICE_NAME=x", "", "", false},
		{"TRACES_EXPORTER=otlp", overHTTP, "", false},
		{"METRICS_EXPORTER=prometheus,otlp", "", overHTTP, false},
		{"EXPORTER_OTLP_TRACES_ENDPOINT=http://x", overHTTP, "", false},
		{"EXPORTER_OTLP_ENDPOINT=http://x TRACES_EXPORTER=none", "", overHTTP, false},
		{"EXPORTER_OTLP_ENDPOINT=http://x METRICS_EXPORTER=prometheus", overHTTP, "", false},
		{"EXPORTER_OTLP_ENDPOINT=http://x EXPORTER_OTLP_METRICS_PROTOCOL=grpc", overHTTP, overGRPC, false},
		{"EXPORTER_OTLP_ENDPOINT=http://x EXPORTER_OTLP_PROTOCOL=http/json", "", "", true},
		{"EXPORTER_OTLP_ENDPOINT=x:4318", "", "", true},
		{"TRACES_EXPORTER=zipkin", "", "", true},
	} {
		setEnvironment(t, strings.Fields(c.settings)...)
		traces, err := otlpProtocol("TRACES")
		if metrics, _ := otlpProtocol("METRICS"); traces != c.traces || metrics != c.metrics || (err != nil) != c.refused {
			t.Errorf("%q: got %q, %q, %v", c.settings, traces, metrics, err)
		}
	}
}

func TestSpansContinueTheCallersTraceAndAreExported(t *testing.T) {
	exports := make(chan []byte, 1)
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		exports <- body
	}))
	defer receiver.Close()
	setEnvironment(t, "EXPORTER_OTLP_TRACES_ENDPOINT="+receiver.URL)
	var logs bytes.Buffer
	flush, err := Setup(t.Context(), "the-service", &logs)
	if err != nil {
		t.Fatal(err)
	}

	const id = "0af7651916cd43dd8448eb211c80319c"
	ctx := Extract(t.Context(), http.Header{"Traceparent": {"00-" + id + "-b7ad6b7169203331-01"}})
	ctx, span := Start(ctx, "the-step", job.Ref{Tenant: "a", ID: "the-job"})
	slog.InfoContext(ctx, "working")
	headers := map[string][]string{}
	Inject(ctx, headers)
	span.End(nil)
	flush()

	if !strings.Contains(logs.String(), "trace_id="+id) || !strings.Contains(headers["traceparent"][0], id) {
		t.Errorf("the trace id is missing from %q or %v", &logs, headers)
	}
	exported := <-exports
	for _, text := range []string{"the-service", "the-step", "the-job"} {
		if !bytes.Contains(exported, []byte(text)) {
			t.Errorf("the export lacks %q", text)
		}
	}
}
