// Package ledger leases memory to jobs. The live leases of a pool never sum to
// more than its budget, because every change is one atomic script, and every
// script is safe to send twice. A lease that is not renewed expires by the
// server's clock, so its holder must stop first.
package ledger

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/tls"
	"embed"
	"errors"
	"fmt"
	"path"
	"strings"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/mem"
)

// Defaults of Config.
const (
	DefaultBudget = mem.GiB
	DefaultTerm   = 5 * time.Second
)

// maxBytes keeps every number in a script below 10^14.
const maxBytes = 64 * mem.TiB

// Why an operation on a lease did not happen.
var (
	ErrWait      = errors.New("the pool has no room, or it is another job's turn")
	ErrLost      = errors.New("the lease has expired or was released")
	ErrAbandoned = errors.New("the lease expired while a worker was running its job")
	ErrTaken     = errors.New("the lease is already claimed")
	ErrNoRoom    = errors.New("the lease does not fit this worker")
	ErrConflict  = errors.New("the lease is for another program or in another state")
)

var errUnavailable = errors.New("cannot use the ledger")

//go:embed lua/*.lua
var sources embed.FS

// Config names a pool and its limits.
type Config struct {
	// TLS, if set, holds the authorities and the certificate for a rediss:// address.
	TLS *tls.Config
	// Pool separates ledgers that share a server.
	Pool string
	// Budget replaces the pool's budget. Zero keeps it, or starts it at DefaultBudget.
	Budget mem.Bytes
	// Quota, if set, is what this client's demands will carry. It lowers every client's Ceiling, unless it is zero.
	Quota *mem.Bytes
	// Term is how long a lease, a place in line or a worker's offer lasts unrenewed.
	Term time.Duration
}

// A server runs scripts, one at a time.
type server interface {
	eval(ctx context.Context, s *script, keys []string, r *request) ([]any, error)
	// listen calls heard after each message on a channel, and whenever one may have been missed.
	listen(ctx context.Context, channel string, heard func())
	close()
}

type script struct {
	*redis.Script
	source string
}

func newScript(source string) *script { return &script{redis.NewScript(source), source} }

// Ledger is a client of one pool. It is safe for concurrent use.
type Ledger struct {
	server  server
	config  Config
	keys    []string
	scripts map[string]*script
	epoch   atomic.Value // the string last seen
	budget  atomic.Int64 // the stored budget last seen
	changes changes
}

func newLedger(server server, config Config) (*Ledger, error) {
	if config.Budget > maxBytes {
		return nil, fmt.Errorf("a budget of %v is above the limit of %v", config.Budget, maxBytes)
	}
	config.Term = cmp.Or(config.Term, DefaultTerm)
	l := &Ledger{server: server, config: config, scripts: map[string]*script{}}
	l.epoch.Store("")
	for _, name := range []string{"meta", "leases", "workers", "tickets"} {
		l.keys = append(l.keys, "skilleffect:{"+cmp.Or(config.Pool, "default")+"}:"+name)
	}
	prelude, err := sources.ReadFile("lua/prelude.lua")
	if err != nil {
		return nil, err
	}
	files, err := sources.ReadDir("lua")
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		body, err := sources.ReadFile(path.Join("lua", file.Name()))
		if err != nil {
			return nil, err
		}
		l.scripts[strings.TrimSuffix(file.Name(), ".lua")] = newScript(string(prelude) + string(body))
	}
	return l, nil
}

// Close ends the connection.
func (l *Ledger) Close() { l.server.close() }

// Term is how long a lease lasts unrenewed.
func (l *Ledger) Term() time.Duration { return l.config.Term }

// request is the one argument of every script.
type request struct {
	job.Lease
	NewEpoch      string    `json:"new_epoch"`
	KnownEpoch    string    `json:"known_epoch"`
	Term          int64     `json:"term"`
	Budget        mem.Bytes `json:"budget"`
	BudgetIsSet   bool      `json:"budget_is_set,omitempty"`
	DefaultBudget mem.Bytes `json:"default_budget"`
	PoolQuota     string    `json:"pool_quota,omitempty"`
	Tenant        string    `json:"tenant,omitempty"`
	Job           string    `json:"job,omitempty"`
	Quota         mem.Bytes `json:"quota"`
	Bytes         mem.Bytes `json:"bytes"`
	Digest        string    `json:"digest,omitempty"`
	Worker        string    `json:"worker,omitempty"`
	Slots         int       `json:"slots"`
	HostBytes     mem.Bytes `json:"host_bytes"`
	Claim         string    `json:"claim,omitempty"`
	IfIdle        bool      `json:"if_idle,omitempty"`
	Server        string    `json:"server,omitempty"`
	Uptime        int64     `json:"uptime"`
}

// An answer is a script's reply, less its status.
type answer struct {
	epoch  string
	number int64
	rest   []any
}

func (l *Ledger) run(ctx context.Context, script string, r request) (answer, error) {
	return l.runOn(ctx, l.server, script, r)
}

func (l *Ledger) runOn(ctx context.Context, server server, script string, r request) (answer, error) {
	r.NewEpoch, r.KnownEpoch = job.NewID(), l.epoch.Load().(string)
	r.Term = l.config.Term.Milliseconds()
	r.Budget, r.BudgetIsSet, r.DefaultBudget = cmp.Or(l.config.Budget, mem.Bytes(l.budget.Load())), l.config.Budget > 0, DefaultBudget
	r.Quota, r.HostBytes = min(r.Quota, maxBytes), min(r.HostBytes, maxBytes)
	if l.config.Quota != nil {
		r.PoolQuota = fmt.Sprint(int64(min(*l.config.Quota, maxBytes)))
	}
	reply, err := server.eval(ctx, l.scripts[script], l.keys, &r)
	if err != nil {
		return answer{}, fmt.Errorf("%w: %s: %w", errUnavailable, script, err)
	}
	a := answer{epoch: reply[0].(string), number: reply[3].(int64), rest: reply[4:]}
	l.epoch.Store(a.epoch)
	l.budget.Store(reply[1].(int64))
	return a, statusError(reply[2].(string))
}

func statusError(status string) error {
	switch status {
	case "ok":
		return nil
	case "wait":
		return ErrWait
	case "lost":
		return ErrLost
	case "abandoned":
		return ErrAbandoned
	case "taken":
		return ErrTaken
	case "no-room":
		return ErrNoRoom
	default:
		return ErrConflict
	}
}

func (l *Ledger) do(ctx context.Context, script string, r request) error {
	_, err := l.run(ctx, script, r)
	return err
}

// Demand asks for a lease.
type Demand struct {
	// ID names the attempt. Asking again while its lease lives returns the same lease.
	ID  string
	Job job.Ref
	// Quota limits the sum of the tenant's leases. Zero means the budget alone.
	Quota mem.Bytes
	Bytes mem.Bytes
	// Digest names the only program that may run on the lease.
	Digest string
}

// TryAcquire reserves bytes and a slot, or returns ErrWait and keeps the
// demand's place in line for one term. The line is first come, first served, so
// small demands cannot starve a large one.
func (l *Ledger) TryAcquire(ctx context.Context, d Demand) (job.Lease, error) {
	if d.Bytes <= 0 || d.Bytes > maxBytes {
		return job.Lease{}, fmt.Errorf("ledger: cannot lease %v", d.Bytes)
	}
	granted, err := l.run(ctx, "acquire", request{
		Lease: job.Lease{ID: d.ID}, Tenant: d.Job.Tenant, Job: d.Job.ID, Quota: d.Quota, Bytes: d.Bytes, Digest: d.Digest,
	})
	if err != nil {
		return job.Lease{}, err
	}
	return job.Lease{ID: d.ID, Epoch: granted.epoch, Fence: granted.number}, nil
}

// Host is what one worker can run at a time.
type Host struct {
	Worker string
	Slots  int
	Bytes  mem.Bytes
}

// Offer makes a worker's slots available for one term. An offer of no slots withdraws them.
func (l *Ledger) Offer(ctx context.Context, h Host) error {
	return l.do(ctx, "offer", request{Worker: h.Worker, Slots: h.Slots, HostBytes: h.Bytes})
}

// Claim moves a lease from reserved to running, if it is for this program and
// these bytes. Of any number of calls, one succeeds.
func (l *Ledger) Claim(ctx context.Context, lease job.Lease, h Host, digest string, bytes mem.Bytes) error {
	return l.do(ctx, "claim", request{
		Lease: lease, Worker: h.Worker, HostBytes: h.Bytes, Digest: digest, Bytes: bytes, Claim: rand.Text(),
	})
}

// Renew extends a lease by one term from now.
func (l *Ledger) Renew(ctx context.Context, lease job.Lease) error {
	return l.do(ctx, "renew", request{Lease: lease})
}

// Vacate frees a running lease's slot. Its bytes stay leased until the verdict.
func (l *Ledger) Vacate(ctx context.Context, lease job.Lease) error {
	return l.do(ctx, "vacate", request{Lease: lease})
}

// Verify moves a lease from running to verified.
func (l *Ledger) Verify(ctx context.Context, lease job.Lease) error {
	return l.do(ctx, "verify", request{Lease: lease})
}

// Release ends a lease. Releasing one that has ended is no error.
func (l *Ledger) Release(ctx context.Context, lease job.Lease) error {
	return l.do(ctx, "release", request{Lease: lease})
}

// Forgo is Release for a caller that did not run the job. It returns ErrTaken
// while a worker holds the lease, because that worker's VM may still use the bytes.
func (l *Ledger) Forgo(ctx context.Context, lease job.Lease) error {
	return l.do(ctx, "release", request{Lease: lease, IfIdle: true})
}

// Epoch names the pool's data. Two clients see the same one only if they share a pool.
func (l *Ledger) Epoch(ctx context.Context) (string, error) {
	a, err := l.run(ctx, "leased", request{})
	return a.epoch, err
}

// Ceiling is the largest lease that the idle pool could grant to a tenant.
func (l *Ledger) Ceiling(ctx context.Context) (mem.Bytes, error) {
	a, err := l.run(ctx, "ceiling", request{})
	return mem.Bytes(a.number), err
}

// Leased is the sum of the live leases.
func (l *Ledger) Leased(ctx context.Context) (mem.Bytes, error) {
	a, err := l.run(ctx, "leased", request{})
	return mem.Bytes(a.number), err
}
