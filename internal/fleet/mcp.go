package fleet

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"log/slog"
	"net/http"
	"sync"

	"github.com/skilleffect/skilleffect/internal/gateway"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/mcpserver"
	"github.com/skilleffect/skilleffect/internal/store"
)

// mountMCP gives each tenant a server of its own, so that no session or output is in another's reach.
func mountMCP(door *gateway.Gateway) {
	var mu sync.Mutex
	handlers := map[string]http.Handler{}
	door.Mount("/mcp", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		caller, _ := gateway.CallerOf(r.Context()) // the gateway lets no other request through
		mu.Lock()
		if handlers[caller.Tenant] == nil {
			handlers[caller.Tenant] = mcpserver.Handler(tenantStages{door, caller.Tenant})
		}
		handler := handlers[caller.Tenant]
		mu.Unlock()
		handler.ServeHTTP(w, r)
	}))
}

// tenantStages is a gateway as one tenant's mcpserver.Stages.
type tenantStages struct {
	door   *gateway.Gateway
	tenant string
}

func (s tenantStages) Run(ctx context.Context, proposal *job.Proposal) (*job.Verdict, error) {
	verdict, err := s.door.Run(ctx, s.tenant, proposal)
	return verdict, s.fit(ctx, err)
}

func (s tenantStages) Check(ctx context.Context, proposal *job.Proposal) (*job.Checked, error) {
	checked, err := s.door.Check(ctx, s.tenant, proposal)
	return checked, s.fit(ctx, err)
}

// Continue makes inputs of the files that the cell wrote, since a fleet has no working directory.
func (s tenantStages) Continue(ctx context.Context, next *job.Proposal, verdict *job.Verdict) error {
	next.Follow(verdict)
	for _, file := range verdict.Report.Files {
		content, _, err := s.door.Output(ctx, s.tenant, file.Digest)
		if err == nil {
			err = errors.Join(s.door.Upload(ctx, s.tenant, file.Digest, content), content.Close())
		}
		if err != nil {
			return s.fit(ctx, err)
		}
	}
	return nil
}

func (s tenantStages) ReadOutput(ctx context.Context, digest string, offset, length int64) ([]byte, int64, error) {
	key := store.OutputKey(s.tenant, digest)
	info, err := s.door.Store.Stat(ctx, key)
	data := make([]byte, max(min(length, info.Size-offset), 0))
	if err == nil && len(data) > 0 {
		var content io.ReadCloser
		if content, err = s.door.Store.Read(ctx, key, offset, int64(len(data))); err == nil {
			defer content.Close()
			_, err = io.ReadFull(content, data)
		}
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, 0, fs.ErrNotExist
	}
	return data, info.Size, s.fit(ctx, err)
}

// fit returns an error that a tenant may read. Any other may name the server's own addresses and paths.
func (s tenantStages) fit(ctx context.Context, err error) error {
	_, refused := errors.AsType[*gateway.Refusal](err)
	if _, declined := errors.AsType[*job.Decline](err); err == nil || refused || declined || ctx.Err() != nil {
		return err
	}
	slog.ErrorContext(ctx, "a tool call failed", "tenant", s.tenant, "error", err)
	return errors.New("the server cannot use its queue, ledger or store; its log has the cause")
}
