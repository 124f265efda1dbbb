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

func TestTracesAreOffUnlessAskedFor(t *testing.T) {
	for _, c := range []struct {
		settings        string
		wanted, refused bool
	}{
		{"", false, false},
		{"SERVICE_NAME=x", false, false},
		{"TRACES_EXPORTER=otlp", true, false},
		{"EXPORTER_OTLP_TRACES_ENDPOINT=x", true, false},
		{"EXPORTER_OTLP_ENDPOINT=x SDK_DISABLED=TRUE", false, false},
		{"EXPORTER_OTLP_ENDPOINT=x TRACES_EXPORTER=none", false, false},
		{"EXPORTER_OTLP_ENDPOINT=x EXPORTER_OTLP_PROTOCOL=grpc", false, true},
		{"TRACES_EXPORTER=zipkin", false, true},
	} {
		setEnvironment(t, strings.Fields(c.settings)...)
		if wanted, err := tracesWanted(); wanted != c.wanted || (err != nil) != c.refused {
			t.Errorf("%q: got %v, %v", c.settings, wanted, err)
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
	setEnvironment(t, "EXPORTER_OTLP_ENDPOINT="+receiver.URL)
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
