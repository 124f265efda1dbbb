// Package gateway is the HTTP door to a fleet. It keeps no state and decides no
// verdict: a token names a tenant, and each request sees that tenant's inputs,
// jobs and outputs alone.
package gateway

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/queue"
	"github.com/skilleffect/skilleffect/internal/store"
	"github.com/skilleffect/skilleffect/internal/telemetry"
)

// Limits of one request.
const (
	maxInputBytes = 1 << 40
	maxWait       = time.Minute
	// drainTime is how long transfers may go on after the gateway is told to stop.
	drainTime = 10 * time.Second
)

// Gateway serves the HTTP API.
type Gateway struct {
	Queue *queue.Queue
	Store store.Store
	// Tokens maps each bearer token to its tenant.
	Tokens map[string]string
	// Complete, if set, may add inputs that the server holds to a tenant's proposal.
	Complete func(ctx context.Context, tenant string, proposal *job.Proposal) error
}

// A call is a request whose tenant is known.
type call struct {
	http.ResponseWriter
	*http.Request
	tenant string
	// stopping ends when the gateway is told to stop, and with it any long wait.
	stopping context.Context
}

// A refusal is an error that is the caller's to mend.
type refusal struct {
	status  int
	problem job.Problem
}

func (r *refusal) Error() string { return r.problem.Error }

func refuse(status int, format string, args ...any) *refusal {
	return &refusal{status, job.Problem{Error: fmt.Sprintf(format, args...)}}
}

// Serve answers requests until ctx ends, and then lets transfers finish.
func (g *Gateway) Serve(ctx context.Context, listener net.Listener) error {
	server := &http.Server{Handler: g.routes(ctx), ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	drain, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTime)
	defer cancel()
	if server.Shutdown(drain) != nil {
		return server.Close()
	}
	return nil
}

func (g *Gateway) routes(stopping context.Context) http.Handler {
	// Looking up a token's hash takes a time that says nothing of the token.
	tenants := map[[sha256.Size]byte]string{}
	for token, tenant := range g.Tokens {
		tenants[sha256.Sum256([]byte(token))] = tenant
	}
	mux := http.NewServeMux()
	for pattern, handle := range map[string]func(call) error{
		"POST /v1/inputs/missing":   g.listMissing,
		"PUT /v1/inputs/{digest}":   g.upload,
		"POST /v1/jobs":             g.submit,
		"PUT /v1/jobs/{id}":         g.submit,
		"GET /v1/jobs/{id}":         g.wait,
		"POST /v1/jobs/{id}/cancel": g.cancel,
		"GET /v1/outputs/{digest}":  g.download,
	} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("X-Content-Type-Options", "nosniff")
			scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
			tenant, known := tenants[sha256.Sum256([]byte(token))]
			c := call{w, r.WithContext(telemetry.Extract(r.Context(), r.Header)), tenant, stopping}
			if !known || token == "" || !strings.EqualFold(scheme, "Bearer") {
				w.Header().Set("WWW-Authenticate", "Bearer")
				c.fail(refuse(http.StatusUnauthorized, "the token is missing or wrong; set SKILLEFFECT_TOKEN to the server's"))
			} else if err := handle(c); err != nil {
				c.fail(err)
			}
		})
	}
	return mux
}

func (c call) setHeader(name, value string) { c.ResponseWriter.Header().Set(name, value) }

func (c call) reply(status int, body any) {
	c.setHeader("Content-Type", "application/json")
	c.WriteHeader(status)
	_ = json.NewEncoder(c.ResponseWriter).Encode(body) // the caller has gone
}

func (c call) fail(err error) {
	var r *refusal
	var tooLarge *http.MaxBytesError
	switch {
	case errors.As(err, &r):
	case errors.As(err, &tooLarge):
		r = refuse(http.StatusRequestEntityTooLarge, "the request is larger than the limit of %d bytes", tooLarge.Limit)
	case c.Context().Err() != nil:
		return
	default:
		slog.ErrorContext(c.Context(), "a request failed", "route", c.Pattern, "tenant", c.tenant, "error", err)
		r = refuse(http.StatusServiceUnavailable, "the server cannot use its queue or store; its log has the cause")
	}
	c.reply(r.status, r.problem)
}

// limitBody refuses a body past limit, before reading any if its length is declared.
func (c call) limitBody(limit int64) error {
	if c.ContentLength > limit {
		return &http.MaxBytesError{Limit: limit}
	}
	c.Body = http.MaxBytesReader(c.ResponseWriter, c.Body, limit)
	return nil
}
