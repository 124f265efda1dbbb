package telemetry

import (
	"context"
	"fmt"
	"maps"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus/promhttp"
	"go.opentelemetry.io/otel/metric"
)

// probeTime is how long a server has to answer a probe or a scrape.
const probeTime = 2 * time.Second

// Probes try each server that a process needs, by its name.
type Probes map[string]func(context.Context) error

// unreachable names the servers that fail their probe.
func (p Probes) unreachable(ctx context.Context) []string {
	names := slices.Sorted(maps.Keys(p))
	var group sync.WaitGroup
	for i, name := range names {
		group.Go(func() {
			if p[name](ctx) == nil {
				names[i] = ""
			}
		})
	}
	group.Wait()
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

// A Monitor answers for one process at /healthz, /readyz and /metrics. It asks
// for no token, so it tells nothing of tenants, jobs or addresses.
type Monitor struct {
	probes atomic.Pointer[Probes]
}

// Ready marks the process as ready while its probes pass, until unready is called.
func (m *Monitor) Ready(probes Probes) (unready func()) {
	m.probes.Store(&probes)
	stop := func() {}
	if in := current.Load(); in != nil {
		stop = in.watch(func(ctx context.Context, o metric.Observer) {
			down := probes.unreachable(ctx)
			for name := range probes {
				up := int64(1)
				if slices.Contains(down, name) {
					up = 0
				}
				o.ObserveInt64(in.reachable, up, by("dependency", name))
			}
		}, in.reachable)
	}
	return func() {
		m.probes.Store(nil)
		stop()
	}
}

// Serve answers until ctx ends.
func (m *Monitor) Serve(ctx context.Context, listener net.Listener) error {
	routes := http.NewServeMux()
	routes.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	routes.HandleFunc("GET /readyz", m.readiness)
	if in := current.Load(); in != nil {
		routes.Handle("GET /metrics", promhttp.HandlerFor(in.registry, promhttp.HandlerOpts{MaxRequestsInFlight: 8}))
	}
	server := &http.Server{Handler: routes, ReadTimeout: 10 * time.Second, WriteTimeout: 30 * time.Second, IdleTimeout: 2 * time.Minute}
	defer context.AfterFunc(ctx, func() { server.Close() })()
	if err := server.Serve(listener); ctx.Err() == nil {
		return err
	}
	return nil
}

func (m *Monitor) readiness(w http.ResponseWriter, r *http.Request) {
	probes := m.probes.Load()
	if probes == nil {
		http.Error(w, "starting or draining", http.StatusServiceUnavailable)
		return
	}
	ctx, cancel := context.WithTimeout(r.Context(), probeTime)
	defer cancel()
	if down := probes.unreachable(ctx); len(down) > 0 {
		http.Error(w, "cannot reach "+strings.Join(down, ", "), http.StatusServiceUnavailable)
		return
	}
	fmt.Fprintln(w, "ok")
}
