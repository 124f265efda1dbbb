package rig

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/skilleffect/skilleffect/client"
)

// Service is a process of the product.
type Service struct {
	*Process
	// Links are its proxies to "nats", "redis" and "store", if the fleet has them.
	Links map[string][]*Proxy
	// Scratch is a worker's own disk, if the fleet has them.
	Scratch *Disk

	// These are set for a service with the HTTP API.
	address, secret string
	http            *http.Client
}

// service makes a process that keeps all its files in the rig.
func (r *Rig) service(name string, command ...string) (*Service, error) {
	home, err := r.subdir(name)
	command[0] = r.Program(command[0])
	return &Service{Process: r.Add(&Process{
		Name: name, Command: command, Ready: "msg=ready",
		Env: []string{"HOME=" + home, "XDG_STATE_HOME=" + home, "XDG_CACHE_HOME=" + home, "TMPDIR=" + home},
	})}, err
}

// listen gives a service an address, and a token for each tenant. With no tenants it has the single default token.
func (r *Rig) listen(s *Service, secret string, tenants []string) error {
	s.address, s.secret = r.Address(), secret
	s.http = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 1024}}
	s.Command = append(s.Command, "--listen", s.address)
	if len(tenants) == 0 {
		s.Env = append(s.Env, "SKILLEFFECT_TOKEN="+secret)
		return nil
	}
	var lines []byte
	for _, tenant := range tenants {
		lines = fmt.Appendln(lines, tenant, secret+tenant)
	}
	path := filepath.Join(r.Dir, s.Name, "tokens")
	s.Command = append(s.Command, "--tokens", path)
	return os.WriteFile(path, lines, 0o600)
}

// Client returns a client of a gateway or of serve. The tenant is empty where none were named.
func (s *Service) Client(tenant string) *client.Client {
	return &client.Client{Server: "http://" + s.address, Token: s.secret + tenant, HTTP: s.http}
}

// Serve starts `skilleffect serve` with all it needs embedded, in a cgroup of its own. Names must differ within a rig.
func (r *Rig) Serve(ctx context.Context, name string, tenants []string, flags ...string) (*Service, error) {
	s, err := r.service(name, append([]string{"skilleffect", "serve"}, flags...)...)
	if err == nil {
		err = r.listen(s, rand.Text(), tenants)
	}
	if err == nil {
		err = r.confine(s)
	}
	if err != nil {
		return nil, err
	}
	return s, s.Start(ctx)
}

// confine gives a service a cgroup, and has it killed before that is removed.
func (r *Rig) confine(s *Service) (err error) {
	s.Cgroup, err = r.Cgroup(s.Name)
	r.Add(s.Process)
	return err
}

// Revive starts a process as a supervisor would: again and again, since a
// service refuses to start while a server that it needs is away.
func (p *Process) Revive(ctx context.Context) error {
	for start := time.Now(); ; {
		if err := p.Start(ctx); err == nil || time.Since(start) > startTime || !Sleep(ctx, 500*time.Millisecond) {
			return err
		}
	}
}
