package fleet

import (
	"context"
	"fmt"
	"log/slog"

	"github.com/nats-io/nats.go"

	"github.com/skilleffect/skilleffect/internal/ledger"
	"github.com/skilleffect/skilleffect/internal/queue"
)

func (p *process) joinQueue(ctx context.Context) (*queue.Queue, error) {
	options, err := p.Credentials.natsOptions()
	if err != nil {
		return nil, err
	}
	return queue.Connect(ctx, p.NATS, p.store, append(options,
		nats.IgnoreAuthErrorAbort(), // or two refusals, as while a password is changed, would end the connection for good
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { slog.Warn("NATS reports an error", "error", err) }),
	)...)
}

func (p *process) joinLedger(ctx context.Context, config ledger.Config) (_ *ledger.Ledger, err error) {
	if config.TLS, err = p.Credentials.RedisTLS.load("redis"); err != nil {
		return nil, err
	}
	return ledger.Open(ctx, p.Redis, config)
}

// redisLog brings the Redis client's lines into the structured log.
type redisLog struct{}

func (redisLog) Printf(ctx context.Context, format string, args ...any) {
	slog.WarnContext(ctx, "the Redis client reports an error", "error", fmt.Sprintf(format, args...))
}
