// Package fleet starts the services of one process on their queue, ledger and
// store, embedded or shared, and stops them in the order that loses no work.
package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/nats-io/nats-server/v2/server/sysmem"
	"golang.org/x/sys/unix"

	"github.com/skilleffect/skilleffect/internal/admitter"
	"github.com/skilleffect/skilleffect/internal/checker"
	"github.com/skilleffect/skilleffect/internal/discovery"
	"github.com/skilleffect/skilleffect/internal/ledger"
	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/publisher/publishloop"
	"github.com/skilleffect/skilleffect/internal/queue"
	"github.com/skilleffect/skilleffect/internal/relations/registry"
	"github.com/skilleffect/skilleffect/internal/sandbox"
	"github.com/skilleffect/skilleffect/internal/store"
	"github.com/skilleffect/skilleffect/internal/telemetry"
	_ "github.com/skilleffect/skilleffect/internal/vmproc/entry" // a worker starts its own executable as the VM
	"github.com/skilleffect/skilleffect/internal/worker"
	"github.com/skilleffect/skilleffect/internal/worker/workloop"
)

// lastVerdicts is how long a stopping process waits for its own last results to be published.
const lastVerdicts = 2 * time.Second

// A process is what Run has opened and started so far.
type process struct {
	Settings
	store  store.Store
	queue  *queue.Queue
	ledger *ledger.Ledger

	monitor telemetry.Monitor

	fail  context.CancelCauseFunc
	undos []func() error
}

// Run runs the given services until ctx ends or one fails, and drains them.
// It calls ready once all have started, with the gateway's endpoint if there is one.
func Run(ctx context.Context, settings Settings, roles Roles, ready func(discovery.Endpoint)) (err error) {
	ctx, fail := context.WithCancelCause(ctx)
	p := &process{Settings: settings, fail: fail}
	defer func() {
		for _, undo := range slices.Backward(p.undos) {
			err = errors.Join(err, undo())
		}
		fail(nil)
	}()
	if err := p.startMonitor(roles); err != nil {
		return err
	}
	endpoint, err := p.start(ctx, roles)
	if err != nil {
		return err
	}
	p.reportReady(ctx, roles)
	ready(endpoint)
	<-ctx.Done()
	return nil
}

func (p *process) onExit(undo func()) {
	p.undos = append(p.undos, func() error { undo(); return nil })
}

// launch runs a service until its turn to stop comes, which is the reverse of the order of launch.
func (p *process) launch(serve func(context.Context) error) {
	ctx, stop := context.WithCancel(context.Background())
	ended := make(chan error, 1)
	go func() {
		err := serve(ctx)
		p.fail(err)
		ended <- err
	}()
	p.undos = append(p.undos, func() error { stop(); return <-ended })
}

// start does first what may be refused, so that a process that cannot run never takes a job.
func (p *process) start(ctx context.Context, roles Roles) (endpoint discovery.Endpoint, err error) {
	var host *sandbox.Host
	if roles.has(Worker) {
		if host, err = sandbox.Open(p.Sandbox); err != nil {
			return endpoint, err
		}
		p.undos = append(p.undos, host.Close)
	}
	if err := p.connect(ctx, roles); err != nil {
		return endpoint, err
	}
	if err := p.agree(ctx); err != nil {
		return endpoint, err
	}
	check := checker.New(registry.Relations(), registry.Library())
	admission := &admitter.Service{
		Queue: p.queue, Ledger: p.ledger, Store: p.store, Checker: check, Quota: p.TenantQuota, QueueTimeout: p.QueueTimeout,
	}
	if roles.has(Gateway) {
		if endpoint, err = p.startGateway(admission); err != nil {
			return endpoint, err
		}
	}
	if roles.has(Publisher) {
		p.launch((&publishloop.Service{Queue: p.queue, Ledger: p.ledger, Store: p.store, Relations: registry.Relations(), Retention: p.Retention}).Serve)
	}
	if roles.has(Publisher) && roles.has(Worker) {
		p.onExit(func() {
			ctx, cancel := context.WithTimeout(context.Background(), lastVerdicts)
			defer cancel()
			p.queue.AwaitPublished(ctx)
		})
	}
	if roles.has(Worker) {
		p.startWorker(host, admission)
	}
	if roles.has(Admitter) {
		p.launch(admission.Serve)
		shut, err := p.queue.OpenDoor()
		if err != nil {
			return endpoint, err
		}
		p.onExit(shut)
	}
	return endpoint, nil
}

// dataDir returns the directory for what is embedded, making it if need be.
func (p *process) dataDir() (string, error) {
	if p.Data == "" {
		state, err := discovery.StateDir()
		if err != nil {
			return "", fmt.Errorf("%w; name a directory with --data", err)
		}
		p.Data = filepath.Join(state, "data")
	}
	return p.Data, os.MkdirAll(p.Data, 0o700)
}

func (p *process) connect(ctx context.Context, roles Roles) (err error) {
	var data string
	if p.NATS == "" || p.Store == "" {
		if data, err = p.dataDir(); err != nil {
			return err
		}
	}
	if p.store, err = store.Open(ctx, cmp.Or(p.Store, filepath.Join(data, "store"))); err != nil {
		return err
	}
	if p.NATS != "" {
		p.queue, err = p.joinQueue(ctx)
	} else {
		err = p.embedQueue(ctx, data)
	}
	if err != nil {
		return err
	}
	p.onExit(p.queue.Close)
	config := ledger.Config{Budget: p.Budget}
	if roles.has(Admitter) {
		config.Quota = &p.TenantQuota
	}
	if p.Redis != "" {
		p.ledger, err = p.joinLedger(ctx, config)
	} else {
		p.ledger, err = ledger.Embed(ctx, config)
	}
	if err == nil {
		p.onExit(p.ledger.Close)
	}
	return err
}

func (p *process) embedQueue(ctx context.Context, data string) error {
	held, err := discovery.Lock(filepath.Join(data, "lock"))
	if errors.Is(err, unix.EWOULDBLOCK) {
		return fmt.Errorf("another server is using %s; give this one its own --data", data)
	} else if err != nil {
		return err
	}
	p.undos = append(p.undos, held.Close)
	dir := filepath.Join(data, "queue")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	p.queue, err = queue.Embed(ctx, dir, p.store)
	return err
}

func (p *process) startWorker(host *sandbox.Host, admission *admitter.Service) {
	cache := p.Cache
	if cache == "" {
		cache = defaultCache()
	}
	memory := cmp.Or(p.Memory, sandbox.Headroom(cmp.Or(p.Budget, mem.Bytes(sysmem.Memory()/4*3), ledger.DefaultBudget)))
	slog.Info("taking jobs", "slots", p.Slots, "memory", memory, "enforcement", host.Enforcement())
	p.launch((&workloop.Service{
		Queue: p.queue, Ledger: p.ledger, Store: p.store, Cache: store.NewCache(p.store, cache, p.CacheSize),
		Runner:  &worker.Runner{Host: host, Platform: checker.Platform()},
		Checker: admission.Checker, Check: admission.Check,
		Slots: p.Slots, Memory: memory, Timeout: p.Timeout,
	}).Serve)
}

func defaultCache() string {
	dir, err := os.UserCacheDir()
	if err != nil { // a service with no home has its working directory
		return "skilleffect-inputs"
	}
	return filepath.Join(dir, "skilleffect", "inputs")
}
