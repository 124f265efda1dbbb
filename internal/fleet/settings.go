package fleet

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/skilleffect/skilleffect/internal/discovery"
	"github.com/skilleffect/skilleffect/internal/gateway"
	"github.com/skilleffect/skilleffect/internal/ledger"
	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/sandbox"
	"github.com/skilleffect/skilleffect/internal/store"
	"github.com/skilleffect/skilleffect/internal/telemetry"
	"github.com/skilleffect/skilleffect/internal/worker"
)

// Roles is a set of the services that one process runs.
type Roles int

// The services.
const (
	Admitter Roles = 1 << iota
	Worker
	Publisher
	Gateway
	All = Admitter | Worker | Publisher | Gateway
)

func (r Roles) has(role Roles) bool { return r&role != 0 }

// Settings configure a process's services. Start from Defaults.
type Settings struct {
	// NATS, Redis and Store are addresses. A process with all roles embeds those it is not given.
	NATS, Redis, Store string
	Credentials        Credentials
	// Monitor is where health and metrics are served: an address, auto, or off.
	Monitor string
	// Data holds what is embedded, and the server's token.
	Data string

	// Budget, if zero, stays what the pool has.
	Budget       mem.Bytes
	TenantQuota  mem.Bytes
	QueueTimeout time.Duration

	Slots int
	// Memory, if zero, is Budget or else three quarters of the host's, within the process's cgroup.
	Memory    mem.Bytes
	Timeout   time.Duration
	Cache     string
	CacheSize mem.Bytes
	Sandbox   sandbox.Mode

	Retention store.Retention

	Listen string
	Inputs string
	// Tokens is a file that names tenants. Without one there is a single token.
	Tokens string
	Rate   int
}

// Defaults returns the settings of a process that was given no flags.
func Defaults() Settings {
	return Settings{
		QueueTimeout: time.Hour,
		Retention:    store.Retention{Inputs: defaultInputRetention},
		Slots:        runtime.GOMAXPROCS(0),
		Timeout:      worker.DefaultTimeout,
		CacheSize:    20 * mem.GiB,
		Listen:       discovery.DefaultAddress,
		Rate:         gateway.DefaultRate,
	}
}

// AddFlags declares the flags of the given roles.
func (s *Settings) AddFlags(flags *pflag.FlagSet, roles Roles) {
	flags.StringVar(&s.NATS, "nats", "", "NATS servers, as nats://HOST:4222 `URL`s with commas between (or SKILLEFFECT_NATS)")
	flags.StringVar(&s.Redis, "redis", "", "Redis or Valkey, as a redis://HOST:6379 `URL` (or SKILLEFFECT_REDIS)")
	flags.StringVar(&s.Store, "store", "", "a directory, or an s3://BUCKET/PREFIX?endpoint=... `URL` (or SKILLEFFECT_STORE)")
	s.Credentials.addFlags(flags, roles)
	flags.StringVar(&s.Monitor, "monitor", cmp.Or(telemetry.PrometheusAddress(), monitorAuto),
		"`HOST:PORT` of /healthz, /readyz and /metrics, or off; auto is "+monitorAddress(roles)+", or a free port if that is taken")
	if roles.has(Admitter) {
		flags.Var(mem.Flag{Bytes: &s.Budget}, "budget", fmt.Sprintf("memory for all running jobs together (default: the pool's, or %v)", ledger.DefaultBudget))
		flags.Var(mem.Flag{Bytes: &s.TenantQuota}, "tenant-quota", "memory for one tenant's running jobs (default: the budget)")
		flags.DurationVar(&s.QueueTimeout, "queue-timeout", s.QueueTimeout, "how long a job may wait for its turn")
	}
	if roles.has(Worker) {
		flags.IntVar(&s.Slots, "slots", s.Slots, "jobs that run here at a time")
		flags.Var(mem.Flag{Bytes: &s.Memory}, "memory", "memory for the jobs that run here (default: 3/4 of the host's, within this process's cgroup)")
		flags.DurationVar(&s.Timeout, "timeout", s.Timeout, "how long a job may run")
		flags.StringVar(&s.Cache, "cache", "", "`DIR` for copies of inputs from S3 (default: in the user's cache directory)")
		flags.Var(mem.Flag{Bytes: &s.CacheSize}, "cache-size", "disk space for those copies")
	}
	if roles.has(Publisher) {
		addRetentionFlags(flags, &s.Retention)
	}
	if roles.has(Gateway) {
		flags.StringVar(&s.Listen, "listen", s.Listen, "`HOST:PORT` of the HTTP API")
		flags.StringVar(&s.Data, "data", "", "`DIR` for the queue, the store and the token (default ~/.local/state/skilleffect/data)")
		flags.StringVar(&s.Inputs, "inputs", "", "`DIR` of files that programs may read without an upload")
		flags.StringVar(&s.Tokens, "tokens", "", "`FILE` with a line \"TENANT TOKEN [operator]\" for each token (default: one token, for the operator)")
		flags.IntVar(&s.Rate, "rate", s.Rate, "requests a second that each tenant may send")
	}
}

// Complete fills in addresses from the environment, where passwords are better
// kept than on a command line, and reports wrong usage.
func (s *Settings) Complete(roles Roles) error {
	s.NATS = cmp.Or(s.NATS, os.Getenv("SKILLEFFECT_NATS"))
	s.Redis = cmp.Or(s.Redis, os.Getenv("SKILLEFFECT_REDIS"))
	s.Store = cmp.Or(s.Store, os.Getenv("SKILLEFFECT_STORE"))
	switch {
	case roles != All && s.NATS == "":
		return errors.New("--nats is needed, as in --nats nats://127.0.0.1:4222")
	case roles != All && s.Store == "":
		return errors.New("--store is needed: a directory or an s3:// URL that every service shares")
	case roles != All && s.Redis == "":
		return errors.New("--redis is needed, as in --redis redis://127.0.0.1:6379")
	case s.Slots < 1 || s.Slots > 4096:
		return errors.New("--slots must be from 1 to 4096")
	case s.Rate < 1:
		return errors.New("--rate must be at least 1")
	case s.Timeout <= 0 || s.QueueTimeout <= 0:
		return errors.New("--timeout and --queue-timeout must be more than zero")
	}
	return cmp.Or(checkPassword("--nats", strings.Split(s.NATS, ",")...), checkPassword("--redis", s.Redis), s.Credentials.complete(roles))
}
