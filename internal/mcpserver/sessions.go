package mcpserver

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skilleffect/skilleffect/internal/job"
)

// Limits for each tenant. The checker's limits on source bound what one session holds.
const (
	maxSessions = 256
	maxRequests = 256
)

// session is the cells of one connection.
type session struct {
	// turn has an element while a cell runs, since each follows the one before.
	turn chan struct{}
	// next is the proposal of the next cell, without its source. It is replaced and never changed.
	next atomic.Pointer[job.Proposal]
	// used is the number of its latest request, among all the tenant's. Busy counts those under way.
	used, busy int
}

func (s *session) proposal(code string) *job.Proposal {
	proposal := *s.next.Load()
	proposal.Version, proposal.Notebook, proposal.Source, proposal.Inputs = job.Version, true, code, slices.Clone(proposal.Inputs)
	return &proposal
}

// after returns what next becomes once a cell has run.
func (s *session) after(code string) *job.Proposal {
	before := s.next.Load()
	return &job.Proposal{Cells: append(slices.Clone(before.Cells), code), Inputs: slices.Clone(before.Inputs)}
}

type sessions struct {
	mu             sync.Mutex
	open           map[*mcp.ServerSession]*session
	requests, busy int
}

func newSessions() *sessions { return &sessions{open: map[*mcp.ServerSession]*session{}} }

type sessionKey struct{}

func sessionOf(ctx context.Context) *session { return ctx.Value(sessionKey{}).(*session) }

// admit gives each request its session, within the limits.
func (all *sessions) admit(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		s := all.enter(request.GetSession().(*mcp.ServerSession))
		if s == nil {
			return nil, fmt.Errorf("%d requests are under way, which is the limit; wait for one to end", maxRequests)
		}
		defer all.leave(s)
		return next(context.WithValue(ctx, sessionKey{}, s), method, request)
	}
}

func (all *sessions) enter(connection *mcp.ServerSession) *session {
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.busy >= maxRequests {
		return nil
	}
	s := all.open[connection]
	if s == nil {
		if len(all.open) >= maxSessions {
			all.evict()
		}
		s = &session{turn: make(chan struct{}, 1)}
		s.next.Store(&job.Proposal{})
		all.open[connection] = s
		go func() {
			_ = connection.Wait() // however it ends
			all.mu.Lock()
			defer all.mu.Unlock()
			delete(all.open, connection)
		}()
	}
	all.requests, all.busy = all.requests+1, all.busy+1
	s.used, s.busy = all.requests, s.busy+1
	return s
}

func (all *sessions) leave(s *session) {
	all.mu.Lock()
	defer all.mu.Unlock()
	all.busy, s.busy = all.busy-1, s.busy-1
}

// evict ends the idle session that was used least lately. Its client is told that the session is gone, and never sees an empty one.
func (all *sessions) evict() {
	var oldest *mcp.ServerSession
	for connection, s := range all.open {
		if s.busy == 0 && (oldest == nil || s.used < all.open[oldest].used) {
			oldest = connection
		}
	}
	if oldest != nil {
		all.open[oldest].busy++ // so that it is chosen once; it goes when it has closed
		go oldest.Close()
	}
}
