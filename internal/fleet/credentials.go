package fleet

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"regexp"
	"strconv"
	"strings"
	"syscall"

	"github.com/nats-io/nats.go"
	"github.com/spf13/pflag"
)

// Credentials name the files with which a process and its peers prove who they are.
type Credentials struct {
	NATSTLS, RedisTLS, GatewayTLS TLSFiles
	NATSCreds, NATSSeed           string
}

// TLSFiles are in PEM. With no CA, the system's are trusted.
type TLSFiles struct{ CA, Cert, Key string }

type fileSetting struct {
	path        *string
	flag, usage string
}

func (f fileSetting) variable() string {
	return "SKILLEFFECT_" + strings.ToUpper(strings.ReplaceAll(f.flag, "-", "_"))
}

func (c *Credentials) settings(roles Roles) []fileSetting {
	settings := []fileSetting{
		{&c.NATSTLS.CA, "nats-ca", "the authorities that vouch for NATS"},
		{&c.NATSTLS.Cert, "nats-cert", "a client certificate for NATS"},
		{&c.NATSTLS.Key, "nats-key", "that certificate's key"},
		{&c.NATSCreds, "nats-creds", "a NATS user's JWT and seed"},
		{&c.NATSSeed, "nats-nkey", "a NATS user's seed alone"},
		{&c.RedisTLS.CA, "redis-ca", "the authorities that vouch for Redis"},
		{&c.RedisTLS.Cert, "redis-cert", "a client certificate for Redis"},
		{&c.RedisTLS.Key, "redis-key", "that certificate's key"},
	}
	if roles.has(Gateway) {
		settings = append(settings,
			fileSetting{&c.GatewayTLS.Cert, "tls-cert", "a certificate, to serve HTTPS"},
			fileSetting{&c.GatewayTLS.Key, "tls-key", "that certificate's key"})
	}
	return settings
}

func (c *Credentials) addFlags(flags *pflag.FlagSet, roles Roles) {
	for _, s := range c.settings(roles) {
		flags.StringVar(s.path, s.flag, "", "`FILE` with "+s.usage+" (or "+s.variable()+")")
	}
}

// complete never quotes a path, which may be the secret itself, pasted in its file's place.
func (c *Credentials) complete(roles Roles) error {
	for _, s := range c.settings(roles) {
		if *s.path = cmp.Or(*s.path, os.Getenv(s.variable())); *s.path != "" {
			if _, err := os.Stat(*s.path); err != nil {
				return fmt.Errorf("--%s or %s must name a file: %w", s.flag, s.variable(), errors.Unwrap(err))
			}
		}
	}
	return nil
}

// load returns nil if no file is named. Prefix starts the names of the flags.
func (f TLSFiles) load(prefix string) (*tls.Config, error) {
	if f == (TLSFiles{}) {
		return nil, nil
	}
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if f.CA != "" {
		authorities, err := os.ReadFile(f.CA)
		if config.RootCAs = x509.NewCertPool(); err == nil && !config.RootCAs.AppendCertsFromPEM(authorities) {
			err = errors.New("it holds no certificate in PEM")
		}
		if err != nil {
			return nil, fmt.Errorf("--%s-ca: %w", prefix, err)
		}
	}
	if f.Cert == "" && f.Key == "" {
		return config, nil
	}
	// Reading the pair for each handshake lets it be renewed without a restart.
	pair := func() (*tls.Certificate, error) {
		certificate, err := tls.LoadX509KeyPair(f.Cert, f.Key)
		return &certificate, err
	}
	config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return pair() }
	config.GetCertificate = func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return pair() }
	if _, err := pair(); err != nil {
		return nil, fmt.Errorf("--%s-cert and --%[1]s-key must name a certificate and its key: %w", prefix, err)
	}
	return config, nil
}

func (c *Credentials) natsOptions() (options []nats.Option, err error) {
	config, err := c.NATSTLS.load("nats")
	if err != nil {
		return nil, err
	}
	if config != nil {
		options = append(options, nats.Secure(config))
	}
	if c.NATSCreds != "" {
		options = append(options, nats.UserCredentials(c.NATSCreds))
	}
	if c.NATSSeed != "" {
		option, err := nats.NkeyOptionFromSeed(c.NATSSeed)
		if err != nil {
			return nil, fmt.Errorf("--nats-nkey: %w", err)
		}
		options = append(options, option)
	}
	return options, nil
}

// secure puts the gateway's listener behind TLS if it has a certificate, and returns its scheme.
func (c *Credentials) secure(listener net.Listener) (_ net.Listener, scheme string, err error) {
	config, err := c.GatewayTLS.load("tls")
	if err != nil {
		return nil, "", errors.Join(err, listener.Close())
	} else if config == nil {
		return listener, "http://", nil
	}
	return tls.NewListener(listener, config), "https://", nil
}

// checkPassword refuses URLs in which a password would be cut short. Its rest
// would be taken for a host or a path, to be looked up and quoted in errors.
func checkPassword(flag string, addresses ...string) error {
	for i, address := range addresses {
		scheme, rest, hasScheme := strings.Cut(strings.TrimSpace(address), "://")
		if !hasScheme {
			scheme, rest = "nats", scheme
		}
		end := strings.LastIndexByte(rest, '@')
		if end < 0 {
			continue
		}
		if _, err := url.Parse(scheme + "://" + rest); err != nil || strings.ContainsAny(rest[:end], "/?#") || i > 0 && !hasScheme {
			return fmt.Errorf("%s must look like SCHEME://USER:PASSWORD@HOST:PORT, with any of / ? # %% , in the password percent-encoded", flag)
		}
	}
	return nil
}

// HidePasswords removes them from the URLs that a complaint about usage quotes.
func HidePasswords(err error) error {
	if err == nil {
		return nil
	}
	return errors.New(regexp.MustCompile(`://.*@`).ReplaceAllString(err.Error(), "://***@"))
}

// keepDescriptorsFromChildren covers those that this process inherited, such as a
// secret passed as /dev/fd/N. Go marks only the ones that it opens itself.
func keepDescriptorsFromChildren() {
	entries, _ := os.ReadDir("/dev/fd") // without /proc no VM can start
	for _, entry := range entries {
		if fd, err := strconv.Atoi(entry.Name()); err == nil && fd > syscall.Stderr {
			syscall.CloseOnExec(fd)
		}
	}
}
