// Package discovery lets a command find its server: the one that the environment
// names, or one that this user runs on this machine.
package discovery

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/skilleffect/skilleffect/internal/job"
)

// The variables that name a server and its token.
const (
	ServerVariable = "SKILLEFFECT_SERVER"
	TokenVariable  = "SKILLEFFECT_TOKEN"
)

// DefaultAddress is where a server listens unless it is told otherwise.
const DefaultAddress = "127.0.0.1:7317"

// Endpoint is how to reach a server.
type Endpoint struct {
	Version int    `json:"version"`
	Server  string `json:"server"`
	Token   string `json:"token,omitempty"`
}

// StateDir is where this user's servers keep their data by default, and say where they listen.
func StateDir() (string, error) {
	if dir := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(dir) {
		return filepath.Join(dir, "skilleffect"), nil
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".local", "state", "skilleffect"), err
}

// EnvironmentToken ignores the line end that a token read from a file brings with it.
func EnvironmentToken() string { return strings.TrimSpace(os.Getenv(TokenVariable)) }

// Lock opens a file and holds it until it is closed, or the process dies.
func Lock(path string) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	if err := unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB); err != nil {
		file.Close()
		return nil, err
	}
	return file, nil
}

// Advertise lets this user's clients find a server until withdraw is called.
// The lock shows that it lives: the port of a dead one may be anybody's.
func Advertise(scheme string, address *net.TCPAddr, token string) (withdraw func(), err error) {
	state, err := StateDir()
	if err != nil {
		return nil, err
	}
	dir := filepath.Join(state, "servers")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	reach := *address
	if reach.IP.IsUnspecified() {
		reach.IP = net.IPv4(127, 0, 0, 1)
	}
	path := filepath.Join(dir, url.QueryEscape(reach.String())+".json")
	file, err := Lock(path + ".new")
	if err != nil {
		return nil, err
	}
	err = json.NewEncoder(file).Encode(Endpoint{job.Version, scheme + reach.String(), token})
	if err = cmp.Or(err, os.Rename(file.Name(), path)); err != nil {
		file.Close()
		return nil, err
	}
	return func() {
		os.Remove(path)
		file.Close()
	}, nil
}

// advertised reads the file of a server that is alive.
func advertised(path string) (endpoint Endpoint, started time.Time, alive bool) {
	file, err := os.Open(path)
	if err != nil {
		return
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || !errors.Is(unix.Flock(int(file.Fd()), unix.LOCK_SH|unix.LOCK_NB), unix.EWOULDBLOCK) {
		return
	}
	err = json.NewDecoder(file).Decode(&endpoint)
	return endpoint, info.ModTime(), err == nil && endpoint.Version == job.Version
}

// Find returns the server and token that the environment names. What it
// leaves out comes from this user's newest local server at that address, so a
// local token is never sent anywhere else.
func Find() (Endpoint, error) {
	given := Endpoint{Server: strings.TrimRight(strings.TrimSpace(os.Getenv(ServerVariable)), "/"), Token: EnvironmentToken()}
	found := given
	if state, err := StateDir(); err == nil && (given.Server == "" || given.Token == "") {
		wanted := strings.Replace(given.Server, "//localhost:", "//127.0.0.1:", 1)
		dir := filepath.Join(state, "servers")
		entries, _ := os.ReadDir(dir) // no server has ever run
		var newest time.Time
		for _, entry := range entries {
			local, started, alive := advertised(filepath.Join(dir, entry.Name()))
			if alive && started.After(newest) && cmp.Or(wanted, local.Server) == local.Server {
				found, newest = Endpoint{Server: local.Server, Token: cmp.Or(given.Token, local.Token)}, started
			}
		}
	}
	switch {
	case found.Server == "":
		return found, fmt.Errorf("no server is running here; start one with `skilleffect serve`, or set %s and %s", ServerVariable, TokenVariable)
	case !strings.Contains(found.Server, "://"):
		return found, fmt.Errorf("%s must be a URL, as in http://%s", ServerVariable, DefaultAddress)
	case found.Token == "":
		return found, fmt.Errorf("set %s to the token of the server", TokenVariable)
	}
	return found, nil
}
