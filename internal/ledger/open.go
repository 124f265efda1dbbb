package ledger

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"strconv"

	"github.com/alicebob/miniredis/v2"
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
	l, err := connect(ctx, options, config)
	if err != nil {
		return nil, err
	}
	if err := l.checkSettings(ctx); err != nil {
		l.Close()
		return nil, err
	}
	return l, nil
}

// Embed runs the same scripts on a server inside this process. Its leases end
// with the process, as the jobs that hold them do.
func Embed(ctx context.Context, config Config) (*Ledger, error) {
	server, password := miniredis.NewMiniRedis(), rand.Text()
	server.RequireAuth(password) // it listens on loopback, where other users can reach it
	if err := server.Start(); err != nil {
		return nil, fmt.Errorf("starting the embedded ledger: %w", err)
	}
	l, err := connect(ctx, &redis.Options{Addr: server.Addr(), Password: password}, config)
	if err != nil {
		server.Close()
		return nil, err
	}
	l.stop = server.Close
	return l, nil
}

func connect(ctx context.Context, options *redis.Options, config Config) (*Ledger, error) {
	options.ContextTimeoutEnabled = true
	options.MaintNotificationsConfig = &maintnotifications.Config{Mode: maintnotifications.ModeDisabled}
	var l *Ledger
	options.OnConnect = func(ctx context.Context, conn *redis.Conn) error { return l.greet(ctx, conn) }
	client := redis.NewClient(options)
	l, err := newLedger(client, config)
	if err == nil {
		_, err = l.Leased(ctx)
	}
	if err != nil {
		client.Close()
		return nil, fmt.Errorf("using Redis at %s: %w", options.Addr, err)
	}
	return l, nil
}

// greet tells the scripts which run of which server a new connection has reached.
func (l *Ledger) greet(ctx context.Context, conn *redis.Conn) error {
	info := conn.InfoMap(ctx)
	server := info.Item("Server", "run_id")
	if server == "" { // the embedded server has none
		return info.Err()
	}
	seconds, _ := strconv.ParseInt(info.Item("Server", "uptime_in_seconds"), 10, 64)
	_, err := l.runOn(ctx, conn, "greet", request{Server: server, Uptime: max(seconds-1, 0) * 1000}) // it may be rounded up
	return err
}

// checkSettings reads INFO, because hosted servers refuse CONFIG.
func (l *Ledger) checkSettings(ctx context.Context) error {
	info := l.client.InfoMap(ctx)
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

// Close ends the connection, and the server if it is embedded.
func (l *Ledger) Close() {
	l.changes.mu.Lock()
	subscription := l.changes.subscription
	l.changes.mu.Unlock()
	if subscription != nil {
		subscription.Close()
	}
	l.client.Close()
	l.stop()
}
