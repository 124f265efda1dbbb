package fleet

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"strings"

	"github.com/skilleffect/skilleffect/internal/admitter"
	"github.com/skilleffect/skilleffect/internal/discovery"
	"github.com/skilleffect/skilleffect/internal/gateway"
	"github.com/skilleffect/skilleffect/internal/job"
)

// tokens returns who may call, with the only token if there is just one, and whether this server made it.
func (p *process) tokens() (tokens gateway.Tokens, only, made string, err error) {
	if p.Tokens != "" { // the variable may then be a tenant's, and must not become the operator's
		file, err := os.ReadFile(p.Tokens)
		if err == nil {
			tokens, err = gateway.ParseTokens(file)
		}
		if err != nil {
			return nil, "", "", fmt.Errorf("--tokens %s: %w", p.Tokens, err)
		}
		return tokens, "", "", nil
	}
	if only = discovery.EnvironmentToken(); only == "" {
		data, err := p.dataDir()
		if err == nil {
			made, err = ownToken(data)
		}
		if err != nil {
			return nil, "", "", fmt.Errorf("making a token: %w", err)
		}
		only = made
	} else if err := gateway.ValidateToken(only); err != nil {
		return nil, "", "", fmt.Errorf("%s: %w", discovery.TokenVariable, err)
	}
	return gateway.SingleToken(only), only, made, nil
}

func (p *process) startGateway(admission *admitter.Service) (discovery.Endpoint, error) {
	tokens, token, made, err := p.tokens()
	if err != nil {
		return discovery.Endpoint{}, err
	}
	door := &gateway.Gateway{Queue: p.queue, Store: p.store, Ledger: p.ledger, Tokens: tokens, Rate: p.Rate, Plan: admission.Plan}
	if p.Inputs != "" {
		shelf, err := openShelf(p.Inputs, admission.Checker, p.store)
		if err == nil && p.Tokens != "" {
			err = shelf.requireApart(p.private())
		}
		if err != nil {
			return discovery.Endpoint{}, fmt.Errorf("--inputs: %w", err)
		}
		door.Complete = shelf.complete
	}
	mountMCP(door)
	listener, err := net.Listen("tcp", p.Listen)
	if err != nil {
		return discovery.Endpoint{}, fmt.Errorf("%w; choose another address with --listen", err)
	}
	listener, scheme, err := p.Credentials.secure(listener)
	if err != nil {
		return discovery.Endpoint{}, err
	}
	p.launch(func(ctx context.Context) error { return door.Serve(ctx, listener) })
	// A token that the operator gave is not ours to write down.
	if withdraw, err := discovery.Advertise(scheme, listener.Addr().(*net.TCPAddr), made); err == nil {
		p.onExit(withdraw)
	} else {
		slog.Warn("a local submit will need "+discovery.ServerVariable+" and "+discovery.TokenVariable, "error", err)
	}
	return discovery.Endpoint{Version: job.Version, Server: scheme + listener.Addr().String(), Token: token}, nil
}

// private lists the paths that hold a secret, or the data of every tenant. Some are empty.
func (p *process) private() []string {
	c := p.Credentials
	paths := []string{p.Tokens, p.Data, p.Cache, c.GatewayTLS.Key, c.NATSTLS.Key, c.RedisTLS.Key, c.NATSCreds, c.NATSSeed}
	if strings.Contains(p.Store, "://") {
		return append(paths, defaultCache())
	}
	return append(paths, p.Store)
}

// ownToken returns the token kept in dir, making one the first time. It
// outlasts the server so that a waiting client survives a restart.
func ownToken(dir string) (string, error) {
	path := filepath.Join(dir, "token")
	kept, err := os.ReadFile(path)
	if token := strings.TrimSpace(string(kept)); token != "" {
		return token, nil
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	token := job.NewID()
	return token, os.WriteFile(path, []byte(token+"\n"), 0o600)
}
