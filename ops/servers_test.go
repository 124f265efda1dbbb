package ops

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
)

// password is in every secret of these tests, so that one search finds any leak.
const password = "Sesame7open"

func writeFile(t *testing.T, name string, data []byte) string {
	path := filepath.Join(t.TempDir(), name)
	must(t, os.WriteFile(path, data, 0o600))
	return path
}

// certificates are an authority's, and one that it signed for servers and clients on loopback.
type certificates struct {
	ca, cert, key string
	pool          *x509.CertPool
	pair          tls.Certificate
}

func newCertificates(t *testing.T) certificates {
	issue := func(template, parent *x509.Certificate, signer *ecdsa.PrivateKey) ([]byte, *ecdsa.PrivateKey) {
		key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
		must(t, err)
		if signer == nil {
			signer = key
		}
		template.NotBefore, template.NotAfter = time.Now().Add(-time.Hour), time.Now().Add(time.Hour)
		der, err := x509.CreateCertificate(rand.Reader, template, parent, key.Public(), signer)
		must(t, err)
		return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}), key
	}
	authority := &x509.Certificate{Subject: pkix.Name{CommonName: "authority"}, IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign}
	ca, signer := issue(authority, authority, nil)
	cert, key := issue(&x509.Certificate{Subject: pkix.Name{CommonName: "fleet"}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}, authority, signer)
	der, err := x509.MarshalPKCS8PrivateKey(key)
	must(t, err)
	c := certificates{
		ca: writeFile(t, "ca.pem", ca), cert: writeFile(t, "cert.pem", cert),
		key:  writeFile(t, "key.pem", pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der})),
		pool: x509.NewCertPool(),
	}
	c.pool.AppendCertsFromPEM(ca)
	c.pair, err = tls.LoadX509KeyPair(c.cert, c.key)
	must(t, err)
	return c
}

// startNATS runs nats-server on a configuration file.
func startNATS(t *testing.T, file string) *server.Server {
	options, err := server.ProcessConfigFile(file)
	must(t, err)
	options.NoSigs, options.NoLog = true, true
	s, err := server.NewServer(options)
	must(t, err)
	s.Start()
	t.Cleanup(func() { s.Shutdown(); s.WaitForShutdown() })
	if !s.ReadyForConnections(time.Minute) {
		t.Fatal("NATS did not start")
	}
	return s
}

func startNATSWith(t *testing.T, settings string) *server.Server {
	return startNATS(t, writeFile(t, "nats.conf", []byte(`listen: "127.0.0.1:-1", jetstream {store_dir: "`+t.TempDir()+"\"}\n"+settings)))
}

// startShippedNATS runs nats.conf, and returns its address and what a service needs to join it.
func startShippedNATS(t *testing.T, c certificates) (address string, environment []string) {
	for name, value := range map[string]string{
		"LISTEN": freeAddress(t), "CERT": c.cert, "KEY": c.key, "DATA": t.TempDir(),
		"FLEET_PASSWORD": password, "RED_PASSWORD": "red" + password, "BLUE_PASSWORD": "blue" + password,
	} {
		t.Setenv("NATS_"+name, value)
	}
	address = startNATS(t, "nats.conf").Addr().String()
	return address, []string{"SKILLEFFECT_NATS=tls://fleet:" + password + "@" + address, "SKILLEFFECT_NATS_CA=" + c.ca}
}

// installed finds a server's program. The variable, which CI sets, forbids skipping.
func installed(t *testing.T, program, variable string) string {
	path, err := exec.LookPath(program)
	if err != nil && os.Getenv(variable) == "" {
		t.Skipf("%s is not on PATH", program)
	}
	must(t, err)
	return path
}

// redisRights are those that the manual gives the ledger's user.
func redisRights(t *testing.T) string {
	manual, err := os.ReadFile("../docs/operations.md")
	must(t, err)
	_, rest, found := strings.Cut(string(manual), "\nuser skilleffect on >PASSWORD ")
	if !found {
		t.Fatal("the manual has no Redis user")
	}
	rights, _, _ := strings.Cut(rest, "\n")
	return rights
}

// startRedis runs a server that takes only TLS, a client certificate and one user.
func startRedis(t *testing.T, c certificates) (address string) {
	program := installed(t, "redis-server", "SKILLEFFECT_TEST_REDIS")
	address = freeAddress(t)
	_, port, _ := net.SplitHostPort(address)
	launch(t, exec.Command(program, writeFile(t, "redis.conf", []byte(strings.Join([]string{
		"bind 127.0.0.1", "port 0", "tls-port " + port, "dir " + t.TempDir(), `save ""`, "appendonly yes",
		"tls-cert-file " + c.cert, "tls-key-file " + c.key, "tls-ca-cert-file " + c.ca,
		"user default off", "user skilleffect on >" + password + " " + redisRights(t), "",
	}, "\n"))))).await("Ready to accept")
	return address
}

var s3Keys = []string{"AWS_ACCESS_KEY_ID=skilleffect", "AWS_SECRET_ACCESS_KEY=" + password}

// startMinIO runs a server with the bucket "fleet", behind TLS if it is given certificates.
func startMinIO(t *testing.T, c *certificates) (address string) {
	program := installed(t, "minio", "SKILLEFFECT_TEST_S3")
	data, certs := t.TempDir(), t.TempDir()
	must(t, os.Mkdir(filepath.Join(data, "fleet"), 0o700))
	if c != nil {
		must(t, os.Link(c.cert, filepath.Join(certs, "public.crt")))
		must(t, os.Link(c.key, filepath.Join(certs, "private.key")))
	}
	address = freeAddress(t)
	command := exec.Command(program, "server", "--certs-dir", certs, "--address", address, data)
	command.Env = []string{"HOME=" + t.TempDir(), "MINIO_ROOT_USER=skilleffect", "MINIO_ROOT_PASSWORD=" + password, "MINIO_UPDATE=off", "MINIO_BROWSER=off"}
	launch(t, command).await(`(?m)^API:`)
	return address
}
