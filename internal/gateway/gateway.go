// Package gateway is the door to a fleet, over HTTP and for other doors in the
// same process. It keeps no job and decides no verdict: a token names a tenant,
// and each request sees that tenant's inputs, jobs and outputs alone.
package gateway

import (
	"context"
	"errors"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/skilleffect/skilleffect/internal/gateway/console"
	"github.com/skilleffect/skilleffect/internal/history"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/ledger"
	"github.com/skilleffect/skilleffect/internal/queue"
	"github.com/skilleffect/skilleffect/internal/store"
	"github.com/skilleffect/skilleffect/internal/telemetry"
	"github.com/skilleffect/skilleffect/schemas"
)

// drainTime is how long transfers may go on after the gateway is told to stop.
const drainTime = 10 * time.Second

// Gateway serves the HTTP API. Its methods that take a tenant do the same work
// with no transport, and return a *Refusal for what is the caller's to mend.
type Gateway struct {
	Queue  *queue.Queue
	Store  store.Store
	Ledger *ledger.Ledger
	Tokens Tokens
	// Rate limits each tenant's requests in a second. Zero means DefaultRate.
	Rate int
	// Plan checks a proposal as admission does, lowering its cap to the pool's.
	Plan func(ctx context.Context, tenant string, proposal *job.Proposal) (*job.Record, error)
	// Complete, if set, may add inputs that the server holds to a tenant's proposal.
	Complete func(ctx context.Context, tenant string, proposal *job.Proposal) error

	mounts    map[string]http.Handler
	samples   samples
	sightings store.Sightings
	// starting has a channel for each job.Ref whose id is being taken, which closes once it is.
	starting sync.Map
	// unmarked has the proposal digest of each job.Ref that a request has sent and not yet marked as pending.
	unmarked sync.Map

	prepare sync.Once
	limits  *limits
	// stopping ends when the gateway is told to stop, and with it any long wait.
	stopping context.Context
	stop     context.CancelFunc
}

func (g *Gateway) ready() {
	g.prepare.Do(func() {
		g.limits = newLimits(g.Tokens, g.Rate)
		g.stopping, g.stop = context.WithCancel(context.Background())
	})
}

func (g *Gateway) history() *history.Log { return g.Queue.History() }

// Mount serves a handler behind the token and the limits, at a pattern of
// http.ServeMux. It finds its tenant with CallerOf. Call it before Serve.
func (g *Gateway) Mount(pattern string, handler http.Handler) {
	if g.mounts == nil {
		g.mounts = map[string]http.Handler{}
	}
	g.mounts[pattern] = handler
}

// Serve answers requests until ctx ends, and then lets transfers finish.
func (g *Gateway) Serve(ctx context.Context, listener net.Listener) error {
	// The requests that a crash cut off had not marked their jobs, whose ids would be free to take.
	if g.Queue.Embedded() {
		if err := g.Queue.MarkUnfinished(context.WithoutCancel(ctx)); err != nil {
			return errors.Join(err, listener.Close())
		}
	}
	server := &http.Server{
		Handler: g.Handler(), ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 64 << 10,
	}
	var sampling sync.WaitGroup
	defer sampling.Wait()
	defer g.stop()
	sampling.Go(func() { g.sample(g.stopping) })
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	g.stop()
	drain, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTime)
	defer cancel()
	if server.Shutdown(drain) != nil {
		return server.Close()
	}
	return nil
}

// routes are those of the OpenAPI document that need a token.
func (g *Gateway) routes() map[string]func(call) error {
	return map[string]func(call) error{
		"POST /v1/inputs/missing":     g.serveMissing,
		"PUT /v1/inputs/{digest}":     g.serveUpload,
		"GET /v1/outputs/{digest}":    g.serveOutput,
		"POST /v1/check":              g.serveCheck,
		"POST /v1/jobs":               g.serveSubmit,
		"PUT /v1/jobs/{id}":           g.serveSubmit,
		"GET /v1/jobs/{id}":           g.serveWait,
		"POST /v1/jobs/{id}/cancel":   g.serveCancel,
		"POST /v1/jobs/{id}/resubmit": g.serveResubmit,
		"GET /v1/jobs":                g.serveList,
		"GET /v1/jobs/{id}/detail":    g.serveDetail,
		"GET /v1/abstentions":         g.serveAbstentions,
		"GET /v1/status":              g.serveStatus,
	}
}

// Handler returns the API, the console and what was mounted.
func (g *Gateway) Handler() http.Handler {
	g.ready()
	mux := http.NewServeMux()
	for pattern, handle := range g.routes() {
		mux.Handle(pattern, g.guard(handle))
	}
	for pattern, handler := range g.mounts {
		mux.Handle(pattern, g.guard(func(c call) error {
			release, err := g.admitBody(c, job.MaxProposalBytes, job.MaxProposalBytes)
			if err == nil {
				defer release()
				handler.ServeHTTP(c.ResponseWriter, c.Request)
			}
			return err
		}))
	}
	mux.HandleFunc("GET /v1/openapi.json", func(w http.ResponseWriter, r *http.Request) {
		http.ServeFileFS(w, r, schemas.Files, "v1/openapi.json")
	})
	mux.Handle("GET "+console.Path, console.Handler())
	mux.Handle("GET /{$}", http.RedirectHandler(console.Path, http.StatusFound))
	mux.Handle("/v1/", g.guard(func(c call) error {
		return refuse(job.ReasonNotFound, "there is no route %.20s %.100q; GET /v1/openapi.json lists them", c.Method, c.URL.Path)
	}))
	return mux
}

// guard lets through the requests of known tenants that are within their rate.
func (g *Gateway) guard(handle func(call) error) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-store")
		c := call{ResponseWriter: w, Request: r}
		err := g.identify(&c)
		if err == nil {
			c.Request = r.WithContext(context.WithValue(telemetry.Extract(r.Context(), r.Header), callerKey{}, c.Caller))
			err = handle(c)
		}
		if err != nil {
			c.fail(err)
		}
	})
}

func (g *Gateway) identify(c *call) error {
	caller, known := g.Tokens.find(c.Request.Header.Get("Authorization"))
	if !known {
		return refuse(job.ReasonUnauthorized, "the token is missing or wrong; set SKILLEFFECT_TOKEN to the server's")
	}
	c.Caller, c.share = caller, g.limits.shares[caller.Tenant]
	if !c.share.rate.Allow() {
		return refuse(job.ReasonRate, "more than %v requests a second; try again in a second", c.share.rate.Limit())
	}
	if tenant := c.query("tenant"); tenant != "" && tenant != caller.Tenant {
		if !caller.Operator {
			return refuse(job.ReasonForbidden, "only an operator's token may name another tenant")
		}
		c.Tenant = tenant
		return invalid(job.ValidateName("tenant", tenant))
	}
	return nil
}
