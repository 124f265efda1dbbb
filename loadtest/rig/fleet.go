package rig

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/skilleffect/skilleffect/internal/mem"
)

// FleetConfig describes a fleet. Its zero value is one of each process, at default settings.
type FleetConfig struct {
	// Nodes is the size of the NATS cluster.
	Nodes int
	// NATSSettings are more lines for each node's configuration.
	NATSSettings string
	// Copies is how many of each service run.
	Copies int
	// Tenants each get a token. With none, there is the default tenant.
	Tenants []string
	// AdmitterFlags and WorkerFlags are added to those commands.
	AdmitterFlags, WorkerFlags []string
	// Proxied puts a proxy between each service and each server.
	Proxied bool
	// Scratch, if set, gives each worker a scratch disk of this size.
	Scratch mem.Bytes
}

// Fleet is the separate services on real servers. Each service has a cgroup of its own.
type Fleet struct {
	NATS  []*Server
	Redis *Server
	MinIO *MinIO

	Admitters, Workers, Publishers, Gateways []*Service
}

// Services returns every process of the product.
func (f *Fleet) Services() []*Service {
	return slices.Concat(f.Gateways, f.Admitters, f.Workers, f.Publishers)
}

// Fleet starts the rig's one fleet. It needs redis-server, minio and a cgroup that it may write.
func (r *Rig) Fleet(ctx context.Context, config FleetConfig) (_ *Fleet, err error) {
	f := &Fleet{}
	if _, err := r.parentCgroup(); err != nil { // on cgroup v2 this process must still be alone
		return nil, err
	}
	if f.Redis, err = r.Redis(ctx); err != nil {
		return nil, err
	}
	if f.NATS, err = r.NATS(ctx, cmp.Or(config.Nodes, 1), config.NATSSettings); err != nil {
		return nil, err
	}
	if f.MinIO, err = r.MinIO(ctx); err != nil {
		return nil, err
	}
	secret := rand.Text()
	for number := 1; number <= cmp.Or(config.Copies, 1); number++ {
		for _, kind := range []struct {
			name    string
			command []string
			list    *[]*Service
			prepare func(*Service) error
		}{
			{"admitter", append([]string{"admitter"}, config.AdmitterFlags...), &f.Admitters, nil},
			{"worker", append([]string{"worker"}, config.WorkerFlags...), &f.Workers, func(s *Service) error { return r.giveScratch(ctx, s, config.Scratch) }},
			{"publisher", []string{"publisher"}, &f.Publishers, nil},
			{"gateway", []string{"skilleffect", "serve", "--gateway-only"}, &f.Gateways, func(s *Service) error { return r.listen(s, secret, config.Tenants) }},
		} {
			s, err := r.service(fmt.Sprint(kind.name, "-", number), kind.command...)
			if err == nil {
				err = r.join(s, f, config.Proxied)
			}
			if err == nil && kind.prepare != nil {
				err = kind.prepare(s)
			}
			if err == nil {
				err = r.confine(s)
			}
			if err != nil {
				return nil, err
			}
			*kind.list = append(*kind.list, s)
		}
	}
	var starts errgroup.Group
	for _, s := range f.Services() {
		starts.Go(func() error { return s.Revive(ctx) })
	}
	return f, starts.Wait()
}

func (r *Rig) giveScratch(ctx context.Context, s *Service, size mem.Bytes) (err error) {
	if size == 0 {
		return nil
	}
	if s.Scratch, err = r.Disk(ctx, s.Name+"-scratch", size); err == nil {
		s.Env = append(s.Env, "TMPDIR="+s.Scratch.Dir)
	}
	return err
}

// join tells a service where the fleet's servers are.
func (r *Rig) join(s *Service, f *Fleet, proxied bool) error {
	s.Links = map[string][]*Proxy{}
	addresses := map[string][]string{}
	for link, servers := range map[string][]*Server{"nats": f.NATS, "redis": {f.Redis}, "store": {f.MinIO.Server}} {
		for _, server := range servers {
			address := server.Address
			if proxied {
				proxy, err := r.Proxy(address)
				if err != nil {
					return err
				}
				address, s.Links[link] = proxy.Address, append(s.Links[link], proxy)
			}
			addresses[link] = append(addresses[link], address)
		}
	}
	s.Env = append(append(s.Env, f.MinIO.clientEnv()...),
		"SKILLEFFECT_NATS=nats://"+strings.Join(addresses["nats"], ",nats://"),
		"SKILLEFFECT_REDIS=redis://"+addresses["redis"][0],
		"SKILLEFFECT_STORE=s3://"+Bucket+"?endpoint=http://"+addresses["store"][0])
	return nil
}
