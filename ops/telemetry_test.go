package ops

import (
	"context"
	"encoding/hex"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/alicebob/miniredis/v2"
	metricservice "go.opentelemetry.io/proto/otlp/collector/metrics/v1"
	traceservice "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	common "go.opentelemetry.io/proto/otlp/common/v1"
	traces "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"
)

type span struct {
	*traces.Span
	service string
}

func attribute(attributes []*common.KeyValue, name string) *common.AnyValue {
	for _, a := range attributes {
		if a.Key == name {
			return a.Value
		}
	}
	return nil
}

// collector is an OTLP receiver.
type collector struct {
	traceservice.UnimplementedTraceServiceServer
	mu      sync.Mutex
	spans   []span
	metrics []string
}

func (c *collector) Export(_ context.Context, request *traceservice.ExportTraceServiceRequest) (*traceservice.ExportTraceServiceResponse, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, source := range request.ResourceSpans {
		for _, scope := range source.ScopeSpans {
			for _, s := range scope.Spans {
				c.spans = append(c.spans, span{s, attribute(source.Resource.Attributes, "service.name").GetStringValue()})
			}
		}
	}
	return &traceservice.ExportTraceServiceResponse{}, nil
}

func (c *collector) ServeHTTP(_ http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	if spans := new(traceservice.ExportTraceServiceRequest); r.URL.Path == "/v1/traces" && proto.Unmarshal(body, spans) == nil {
		_, _ = c.Export(r.Context(), spans)
	} else if metrics := new(metricservice.ExportMetricsServiceRequest); proto.Unmarshal(body, metrics) == nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		for _, scope := range metrics.ResourceMetrics[0].ScopeMetrics {
			for _, metric := range scope.Metrics {
				c.metrics = append(c.metrics, metric.Name)
			}
		}
	}
}

// traced sends every request as part of one caller's trace.
type traced string

func (parent traced) RoundTrip(r *http.Request) (*http.Response, error) {
	r.Header.Set("Traceparent", string(parent))
	return http.DefaultTransport.RoundTrip(r)
}

// startStages runs each service as a process of its own.
func startStages(t *testing.T, redis *miniredis.Miniredis, environment ...string) map[string]*process {
	environment = with(environment, "SKILLEFFECT_NATS="+startNATSWith(t, "").ClientURL(), "SKILLEFFECT_REDIS=redis://"+redis.Addr(), "SKILLEFFECT_STORE="+t.TempDir())
	stages := map[string]*process{}
	for _, name := range []string{"publisher", "worker", "admitter", "gateway"} {
		stages[name] = start(t, environment, name)
	}
	return stages
}

const (
	summing = "import pandas as pd\nprint(pd.read_csv('private.csv')['n'].sum())"
	numbers = "n\n40\n2\n"
)

func TestAJobIsOneTraceAcrossProcesses(t *testing.T) {
	const traceID, callerID = "0af7651916cd43dd8448eb211c80319c", "b7ad6b7169203331"
	for _, protocol := range []string{"http/protobuf", "grpc"} {
		t.Run(protocol, func(t *testing.T) {
			c := &collector{}
			overHTTP := httptest.NewServer(c)
			defer overHTTP.Close()
			environment := []string{"SKILLEFFECT_LOG_FORMAT=json", "OTEL_METRIC_EXPORT_INTERVAL=100", "OTEL_EXPORTER_OTLP_ENDPOINT=" + overHTTP.URL}
			if protocol == "grpc" {
				listener, err := net.Listen("tcp", "127.0.0.1:0")
				must(t, err)
				overGRPC := grpc.NewServer()
				traceservice.RegisterTraceServiceServer(overGRPC, c)
				go func() { _ = overGRPC.Serve(listener) }()
				defer overGRPC.Stop()
				environment = with(environment, "OTEL_EXPORTER_OTLP_TRACES_PROTOCOL=grpc", "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT=http://"+listener.Addr().String())
			}
			stages := startStages(t, miniredis.RunT(t), environment...)
			door := stages["gateway"].client()
			door.HTTP = &http.Client{Transport: traced("00-" + traceID + "-" + callerID + "-01")}
			verdict := run(t, door, summing, "private.csv", numbers)
			wantOutput(t, verdict, "42\n")
			door.HTTP = nil
			run(t, door, "import private_module")
			eventually(t, "the metrics", func() bool {
				c.mu.Lock()
				defer c.mu.Unlock()
				return !slices.ContainsFunc([]string{"pool.budget", "pool.leased", "queue.wait", "jobs", "abstentions", "peak_over_bound"},
					func(name string) bool { return !slices.Contains(c.metrics, "skilleffect."+name) })
			})
			for _, stage := range stages {
				stage.stop()
			}

			c.mu.Lock()
			defer c.mu.Unlock()
			steps, ids := map[string]span{}, map[string]bool{callerID: true}
			for _, s := range c.spans {
				if strings.Contains(s.String(), "private") || s.Status.GetCode() == traces.Status_STATUS_CODE_ERROR {
					t.Errorf("a span quotes its program, or takes an abstention for an error: %v", s)
				}
				if ours := attribute(s.Attributes, "skilleffect.job").GetStringValue() == verdict.Job.ID; ours != (hex.EncodeToString(s.TraceId) == traceID) {
					t.Errorf("a span is in the wrong trace: %v", s)
				} else if ours {
					steps[s.Name], ids[hex.EncodeToString(s.SpanId)] = s, true
				}
			}
			for _, s := range steps {
				if !ids[hex.EncodeToString(s.ParentSpanId)] {
					t.Errorf("the parent of %s is missing", s.Name)
				}
			}
			for step, service := range map[string]string{
				"submit": "", "check": "-admitter", "lease wait": "-admitter", "execute": "-worker", "verify": "-publisher", "commit": "-publisher",
			} {
				if steps[step].service != "skilleffect"+service {
					t.Fatalf("%s came from %q; the trace has %v", step, steps[step].service, slices.Collect(maps.Keys(steps)))
				}
			}
			for _, step := range []string{"execute", "verify", "commit"} {
				a, report := steps[step].Attributes, verdict.Report
				if attribute(a, "skilleffect.outcome").GetStringValue() != "published" ||
					!strings.Contains(attribute(a, "skilleffect.relations").String(), report.Relations[0]) ||
					attribute(a, "skilleffect.bound_bytes").GetIntValue() != int64(report.Bound) ||
					attribute(a, "skilleffect.peak_bytes").GetIntValue() != int64(report.Peak) {
					t.Errorf("%s has %v for %+v", step, a, report)
				}
			}
			if verdict.TraceID != traceID || !strings.Contains(stages["publisher"].output(), `"trace_id":"`+traceID) {
				t.Error("the verdict or the log lacks the trace id")
			}
		})
	}
}

func TestProbesAndMetricsByDefault(t *testing.T) {
	redis := miniredis.RunT(t)
	stages := startStages(t, redis)
	wantOutput(t, run(t, stages["gateway"].client(), summing, "private.csv", numbers), "42\n")
	run(t, stages["gateway"].client(), "import socket")
	stages["publisher"].await(`msg=decided .*outcome=abstained .*trace_id=[0-9a-f]{32}`)
	stages["publisher"].await(`msg=decided .*outcome=published`)
	stages["second publisher"] = start(t, stages["publisher"].Env, "publisher")

	var exported string
	for name, stage := range stages {
		for _, path := range []string{"/healthz", "/readyz", "/metrics"} {
			status, body := stage.get(path)
			if exported += body; status != http.StatusOK || strings.Contains(body, `"default`) {
				t.Errorf("%s gave %d at %s, or names a tenant: %s", name, status, path, body)
			}
		}
	}
	for _, line := range []string{
		`skilleffect_jobs_total{outcome="published"} 1`, `skilleffect_jobs_total{outcome="abstained"} 1`, `skilleffect_jobs_total{outcome="failed"} 0`,
		`skilleffect_abstentions_total{code="unsupported"} 1`, `skilleffect_queue_wait_seconds_count 1`, `skilleffect_peak_over_bound_bucket{le="1"} 1`,
		`skilleffect_pool_budget_bytes 1.073741824e+09`, `skilleffect_pool_workers 1`, `skilleffect_dependency_up{dependency="redis"} 1`,
	} {
		if !strings.Contains(exported, "\n"+line+"\n") {
			t.Errorf("no service exports %s", line)
		}
	}

	t.Run("the alerts and the manual name only what is exported", func(t *testing.T) {
		for _, file := range []string{"prometheus/alerts.yml", "../docs/operations.md"} {
			text, err := os.ReadFile(file)
			must(t, err)
			selectors := regexp.MustCompile(`(skilleffect_\w+)(?:\{(\w+)=~?"([^"]*)"\})?`).FindAllStringSubmatch(string(text), -1)
			if len(selectors) == 0 {
				t.Errorf("%s names no metric", file)
			}
			for _, selector := range selectors {
				for value := range strings.SplitSeq(selector[3], "|") {
					series := `(?m)^(# TYPE )?` + selector[1] + `[{ ]`
					if value != "" {
						series += selector[2] + `="` + value + `"`
					}
					if !regexp.MustCompile(series).MatchString(exported) {
						t.Errorf("%s names %s, and nothing matches %s", file, selector[0], series)
					}
				}
			}
		}
	})

	t.Run("without Redis a stage is live and not ready", func(t *testing.T) {
		redis.Close()
		defer func() { must(t, redis.Restart()) }()
		if status, body := stages["worker"].get("/readyz"); status != http.StatusServiceUnavailable || body != "cannot reach redis\n" {
			t.Errorf("got %d and %q", status, body)
		}
		if status, _ := stages["worker"].get("/healthz"); status != http.StatusOK {
			t.Errorf("got %d", status)
		}
	})
}
