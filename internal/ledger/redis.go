package ledger

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"strconv"
	"sync"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/maintnotifications"
)

// Open connects to the Redis or Valkey server at a redis:// or rediss:// URL
// and checks the settings that the ledger relies on.
func Open(ctx context.Context, address string, config Config) (*Ledger, error) {
	options, err := redis.ParseURL(address)
	if parse := (*url.Error)(nil); errors.As(err, &parse) {
		err = errors.New("it is not a URL") // url.Error would quote the password
	}
	if err != nil {
		return nil, fmt.Errorf("the Redis address must look like redis://HOST:6379: %w", err)
	}
	if config.TLS != nil {
		if options.TLSConfig == nil {
			return nil, errors.New("there are certificates for Redis, so its address must start with rediss://")
		}
		options.TLSConfig.RootCAs, options.TLSConfig.GetClientCertificate = config.TLS.RootCAs, config.TLS.GetClientCertificate
	}
	options.ContextTimeoutEnabled = true
	options.MaintNotificationsConfig = &maintnotifications.Config{Mode: maintnotifications.ModeDisabled}
	var l *Ledger
	options.OnConnect = func(ctx context.Context, conn *redis.Conn) error { return l.greet(ctx, conn) }
	client := redis.NewClient(options)
	if l, err = newLedger(&remote{Scripter: client, client: client}, config); err == nil {
		_, err = l.Leased(ctx)
	}
	if err != nil {
		err = fmt.Errorf("using Redis at %s: %w", options.Addr, err)
	} else {
		err = checkSettings(ctx, client)
	}
	if err != nil {
		client.Close()
		return nil, err
	}
	return l, nil
}

// remote is a Redis server.
type remote struct {
	// Scripter is the client, or one of its connections.
	redis.Scripter
	client *redis.Client

	mu            sync.Mutex
	subscriptions []*redis.PubSub
}

func (r *remote) eval(ctx context.Context, s *script, keys []string, asked *request) ([]any, error) {
	argument, err := json.Marshal(asked)
	if err != nil {
		return nil, err
	}
	return s.Run(ctx, r.Scripter, keys, argument).Slice()
}

func (r *remote) listen(ctx context.Context, channel string, heard func()) {
	subscription := r.client.Subscribe(ctx, channel)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.subscriptions = append(r.subscriptions, subscription)
	// Each (re)subscription is an event too, in place of what was missed before it.
	events := subscription.ChannelWithSubscriptions()
	go func() {
		for range events {
			heard()
		}
	}()
}

func (r *remote) close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, subscription := range r.subscriptions {
		subscription.Close()
	}
	r.client.Close()
}

// greet tells the scripts which run of which server a new connection has reached.
func (l *Ledger) greet(ctx context.Context, conn *redis.Conn) error {
	info := conn.InfoMap(ctx)
	server := info.Item("Server", "run_id")
	if server == "" {
		return info.Err()
	}
	seconds, _ := strconv.ParseInt(info.Item("Server", "uptime_in_seconds"), 10, 64)
	_, err := l.runOn(ctx, &remote{Scripter: conn}, "greet", request{Server: server, Uptime: max(seconds-1, 0) * 1000}) // it may be rounded up
	return err
}

// checkSettings reads INFO, because hosted servers refuse CONFIG.
func checkSettings(ctx context.Context, client *redis.Client) error {
	info := client.InfoMap(ctx)
	if err := info.Err(); err != nil {
		return fmt.Errorf("reading the settings of Redis: %w", err)
	}
	if policy := info.Item("Memory", "maxmemory_policy"); policy != "" && policy != "noeviction" {
		return fmt.Errorf("with maxmemory-policy %s Redis may drop leases; set it to noeviction", policy)
	}
	if info.Item("Persistence", "aof_enabled") == "0" {
		slog.WarnContext(ctx, "Redis has appendonly off: its restart will stop and repeat every running job")
	}
	return nil
}
