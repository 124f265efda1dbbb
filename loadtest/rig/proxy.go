package rig

import (
	"io"
	"net"
	"sync"
)

// Proxy passes TCP connections to a server on loopback until it is cut.
type Proxy struct {
	// Address is where clients connect.
	Address string

	mu   sync.Mutex
	cut  bool
	open map[net.Conn]bool
}

// Proxy starts a proxy in this process.
func (r *Rig) Proxy(server string) (*Proxy, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	p := &Proxy{Address: listener.Addr().String(), open: map[net.Conn]bool{}}
	r.OnClose(func() error {
		p.Cut()
		return listener.Close()
	})
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go p.pass(client, server)
		}
	}()
	return p, nil
}

func (p *Proxy) pass(client net.Conn, address string) {
	defer client.Close()
	p.mu.Lock()
	cut := p.cut
	p.open[client] = true
	p.mu.Unlock()
	defer func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.open, client)
	}()
	if cut {
		return
	}
	server, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	go func() {
		_, _ = io.Copy(server, client)
		server.Close()
	}()
	_, _ = io.Copy(client, server)
}

// Cut closes every connection, whatever is on its way, and each new one until Mend.
func (p *Proxy) Cut() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.cut = true
	for client := range p.open {
		client.Close()
	}
}

// Mend undoes Cut.
func (p *Proxy) Mend() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.cut = false
}
