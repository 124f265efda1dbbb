package fleet

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net"

	"github.com/skilleffect/skilleffect/internal/store"
	"github.com/skilleffect/skilleffect/internal/telemetry"
)

// Values of Settings.Monitor that are not addresses.
const (
	monitorAuto = "auto"
	monitorOff  = "off"
)

// monitorAddress differs by service, so that one of each can share a host.
func monitorAddress(roles Roles) string {
	switch roles {
	case Admitter:
		return "127.0.0.1:7319"
	case Worker:
		return "127.0.0.1:7320"
	case Publisher:
		return "127.0.0.1:7321"
	}
	return "127.0.0.1:7318"
}

// startMonitor comes first and stops last, so a process is live while it connects and while it drains.
func (p *process) startMonitor(roles Roles) error {
	var listener net.Listener
	var err error
	switch p.Monitor {
	case "", monitorOff:
		return nil
	case monitorAuto:
		if listener, err = net.Listen("tcp", monitorAddress(roles)); err != nil { // a second one of its kind
			listener, err = net.Listen("tcp", "127.0.0.1:0")
		}
	default:
		listener, err = net.Listen("tcp", p.Monitor)
	}
	if err != nil {
		return fmt.Errorf("%w; choose another address with --monitor", err)
	}
	slog.Info("serving health and metrics", "monitor", "http://"+listener.Addr().String())
	p.launch(func(ctx context.Context) error { return p.monitor.Serve(ctx, listener) })
	return nil
}

// reportReady comes last, so it is the first thing that a drain undoes.
func (p *process) reportReady(ctx context.Context, roles Roles) {
	probes := telemetry.Probes{"nats": p.queue.Ping, "store": p.probeStore}
	if p.ledger != nil && roles != Gateway { // a gateway takes jobs without it
		probes["redis"] = func(ctx context.Context) error {
			_, err := p.ledger.Leased(ctx)
			return err
		}
	}
	if roles.has(Admitter) {
		p.onExit(telemetry.WatchPool(p.readPool))
	}
	if roles.has(Publisher) {
		telemetry.CountFromZero(ctx)
	}
	p.onExit(p.monitor.Ready(probes))
}

func (p *process) probeStore(ctx context.Context) error {
	if _, err := p.store.Stat(ctx, store.InputKey("probe", "none")); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func (p *process) readPool(ctx context.Context) (telemetry.Pool, error) {
	status, err := p.ledger.Status(ctx)
	if err != nil {
		return telemetry.Pool{}, err
	}
	pool := telemetry.Pool{Budget: status.Budget, Leased: status.Leased, Workers: len(status.Workers), Queued: map[string]int{}}
	for _, worker := range status.Workers {
		pool.Slots, pool.BusySlots = pool.Slots+worker.Slots, pool.BusySlots+worker.Busy
	}
	depths, err := p.queue.Depths(ctx)
	for _, depth := range depths {
		pool.Queued[depth.Stream] = depth.Jobs
	}
	return pool, err
}
