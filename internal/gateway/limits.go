package gateway

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"runtime"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"

	"github.com/skilleffect/skilleffect/internal/job"
)

// DefaultRate is several times what one gateway's queue can take.
const DefaultRate = 20_000

const (
	// Bytes of bodies in memory. One tenant cannot take them all.
	tenantBodies = 8 * job.MaxProposalBytes
	allBodies    = 2 * tenantBodies
	// smallBody costs about what its connection does, and never waits behind large ones.
	smallBody = 64 << 10
	// maxSilence is how long a caller may pause within a body.
	maxSilence = time.Minute
)

type limits struct {
	shares map[string]*share // by tenant
	bodies *semaphore.Weighted
	checks *semaphore.Weighted
	// patience is how long a request waits for memory before it is told to come back.
	patience time.Duration
}

// A share is one tenant's part of a gateway.
type share struct {
	rate   *rate.Limiter
	bodies *semaphore.Weighted
}

func newLimits(tokens Tokens, perSecond int) *limits {
	perSecond = cmp.Or(perSecond, DefaultRate)
	l := &limits{map[string]*share{}, semaphore.NewWeighted(allBodies), semaphore.NewWeighted(int64(runtime.GOMAXPROCS(0))), 5 * time.Second}
	for _, caller := range tokens {
		l.shares[caller.Tenant] = &share{rate.NewLimiter(rate.Limit(perSecond), perSecond), semaphore.NewWeighted(tenantBodies)}
	}
	return l
}

// hold reserves memory for a call. Release may be called more than once.
func (g *Gateway) hold(c call, size int64) (release func(), err error) {
	if size <= smallBody {
		return func() {}, nil
	}
	ctx, cancel := context.WithTimeout(c.Context(), g.limits.patience)
	defer cancel()
	if c.share.bodies.Acquire(ctx, size) == nil {
		if g.limits.bodies.Acquire(ctx, size) == nil {
			return sync.OnceFunc(func() { g.limits.bodies.Release(size); c.share.bodies.Release(size) }), nil
		}
		c.share.bodies.Release(size)
	}
	return nil, refuse(job.ReasonBusy, "too many large requests are under way; try again in a second")
}

// admitBody limits a call's body, and reserves memory for as much of it as is held at a time.
func (g *Gateway) admitBody(c call, limit, held int64) (release func(), err error) {
	size := c.ContentLength
	if size > limit {
		return nil, errTooLarge(limit)
	}
	c.Body = body{http.MaxBytesReader(c.ResponseWriter, c.Body, limit), http.NewResponseController(c.ResponseWriter)}
	if size < 0 { // its start shows whether it is small
		start, err := io.ReadAll(io.LimitReader(c.Body, smallBody+1))
		if err != nil {
			return nil, err
		}
		if size = int64(len(start)); size > smallBody {
			size = limit
		}
		c.Body = io.NopCloser(io.MultiReader(bytes.NewReader(start), c.Body))
	}
	return g.hold(c, min(size, held))
}

// readMessage returns a body of JSON, whose memory is reserved until release.
func (g *Gateway) readMessage(c call) (message []byte, release func(), err error) {
	if release, err = g.admitBody(c, job.MaxProposalBytes, job.MaxProposalBytes); err != nil {
		return nil, nil, err
	}
	if message, err = io.ReadAll(c.Body); err != nil {
		release()
	}
	return message, release, err
}

func errTooLarge(limit int64) error {
	return refuse(job.ReasonTooLarge, "the request is larger than the limit of %d bytes", limit)
}

// A body gives up on a silent caller, and its errors are refusals.
type body struct {
	io.ReadCloser
	connection *http.ResponseController
}

func (b body) Read(p []byte) (int, error) {
	_ = b.connection.SetReadDeadline(time.Now().Add(maxSilence))
	n, err := b.ReadCloser.Read(p)
	if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return n, errTooLarge(tooLarge.Limit)
	} else if err != nil && !errors.Is(err, io.EOF) {
		return n, refuse(job.ReasonInvalid, "the body broke off: %v", err)
	}
	_ = b.connection.SetReadDeadline(time.Time{}) // or it would end the wait for a verdict
	return n, err
}
