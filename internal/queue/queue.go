// Package queue carries jobs between the stages on NATS JetStream. A message
// that was accepted is delivered until a handler returns without an error, so
// handlers must be safe to repeat. A full queue refuses the sender and drops nothing.
package queue

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/skilleffect/skilleffect/internal/store"
)

// pingInterval has a frozen server left for another within seconds. The client's default takes minutes.
const pingInterval = time.Second

// Queue is a connection to the fleet's streams. It is safe for concurrent use.
type Queue struct {
	conn      *nats.Conn
	jetstream jetstream.JetStream
	store     store.Store   // holds manifests, and bodies too large for a message
	lookups   chan struct{} // one element for each look for a verdict that is under way
	relay     *relay        // nil unless the server is embedded
	stop      func()        // ends an embedded server
}

// Connect joins the NATS servers at comma-separated URLs, and makes the streams that are missing.
func Connect(ctx context.Context, urls string, objects store.Store, options ...nats.Option) (*Queue, error) {
	return connect(ctx, urls, objects, nil, options...)
}

// Embed runs a server inside this process, with no socket and its streams in dir.
func Embed(ctx context.Context, dir string, objects store.Store) (*Queue, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	embedded, err := server.NewServer(&server.Options{
		DontListen: true, NoSigs: true, NoLog: true,
		JetStream: true, StoreDir: dir, SyncAlways: true,
	})
	if err != nil {
		return nil, fmt.Errorf("starting the embedded queue: %w", err)
	}
	stop := func() {
		embedded.Shutdown()
		embedded.WaitForShutdown()
	}
	embedded.Start()
	if !embedded.JetStreamEnabled() || !embedded.ReadyForConnections(time.Minute) {
		stop()
		return nil, fmt.Errorf("the embedded queue could not start in %s", dir)
	}
	q, err := connect(ctx, "", objects, &relay{takers: map[lane][]*loop{}, moved: map[place]int{}}, nats.InProcessServer(embedded))
	if err != nil {
		stop()
		return nil, err
	}
	q.stop = stop
	return q, nil
}

// Embedded reports whether this process has the queue to itself, with its only gateway and stages.
func (q *Queue) Embedded() bool { return q.relay != nil }

func connect(ctx context.Context, urls string, objects store.Store, r *relay, options ...nats.Option) (*Queue, error) {
	options = append(options, nats.Name("skilleffect"), nats.MaxReconnects(-1), nats.ReconnectWait(250*time.Millisecond),
		nats.PingInterval(pingInterval), nats.MaxPingsOutstanding(3))
	conn, err := nats.Connect(urls, options...)
	if errors.As(err, new(*url.Error)) { // it would quote the password
		return nil, errors.New("the NATS address must look like nats://HOST:4222")
	}
	if err != nil {
		return nil, fmt.Errorf("connecting to NATS: %w", err)
	}
	q := &Queue{conn: conn, store: objects, relay: r, lookups: make(chan struct{}, maxLookups), stop: func() {}}
	if q.jetstream, err = jetstream.New(conn); err == nil {
		err = q.awaitStreams(ctx)
	}
	if errors.Is(err, nats.ErrNoResponders) || errors.Is(err, jetstream.ErrJetStreamNotEnabled) {
		err = fmt.Errorf("%w; start nats-server with --jetstream", err)
	}
	if err != nil {
		conn.Close()
		return nil, err
	}
	return q, nil
}

// Close sends the acknowledgements that are left and ends the connection.
func (q *Queue) Close() {
	_ = q.conn.FlushTimeout(time.Second) // what is not acknowledged is delivered again
	q.conn.Close()
	q.stop()
}
