package ops

import (
	"crypto/tls"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/alicebob/miniredis/v2"
	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nkeys"
)

func wantNoSecret(t *testing.T, where, text string) {
	t.Helper()
	// Either half would do, since a URL may be cut at any character.
	if strings.Contains(text, password[:6]) || strings.Contains(text, password[6:]) || strings.Contains(text, token) || strings.Contains(text, "SUA") {
		t.Errorf("a secret is in %s: %s", where, text)
	}
}

// wantRefusal starts a service that must end at once, naming the cause and no secret.
func wantRefusal(t *testing.T, cause string, environment []string, words ...string) {
	t.Helper()
	p := launch(t, service(t, environment, words...))
	p.await(cause)
	<-p.ended
	if p.ProcessState.Success() {
		t.Errorf("%v succeeded", words)
	}
	wantNoSecret(t, "the refusal", p.output())
}

func with(environment []string, more ...string) []string { return slices.Concat(environment, more) }

func TestAJobRunsWithTLSAndPasswordsEverywhere(t *testing.T) {
	c, stranger := newCertificates(t), newCertificates(t)
	redis, minio := startRedis(t, c), startMinIO(t, &c)
	nats, environment := startShippedNATS(t, c)
	environment = with(slices.Concat(environment, s3Keys),
		"SKILLEFFECT_STORE=s3://fleet?endpoint=https://"+minio, "AWS_CA_BUNDLE="+c.ca, "AWS_MAX_ATTEMPTS=1",
		"SKILLEFFECT_REDIS=rediss://skilleffect:"+password+"@"+redis+"?max_retries=-1",
		"SKILLEFFECT_REDIS_CA="+c.ca, "SKILLEFFECT_REDIS_CERT="+c.cert, "SKILLEFFECT_REDIS_KEY="+c.key)

	p := start(t, environment, "serve", "--tls-cert", c.cert, "--tls-key", c.key)
	door := p.client()
	door.HTTP = &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: c.pool}}}
	if !strings.HasPrefix(door.Server, "https://") {
		t.Errorf("the gateway is at %s", door.Server)
	}
	wantOutput(t, run(t, door, `print(open("a.txt").read())`, "a.txt", "text"), "text\n")
	if status, body := p.get("/readyz"); status != http.StatusOK {
		t.Errorf("it is not ready: %s", body)
	}
	_, metrics := p.get("/metrics")
	if p.stop(); !strings.Contains(metrics, "skilleffect_pool_leased_bytes") || strings.Contains(p.output(), "NOPERM") {
		t.Error("the Redis user lacks a right")
	}
	wantNoSecret(t, "the log or the metrics", p.output()+metrics)

	for _, wrong := range []struct{ setting, cause string }{
		{"SKILLEFFECT_NATS=tls://fleet:x" + password + "@" + nats, "NATS.*Authorization"},
		{"SKILLEFFECT_NATS_CA=" + stranger.ca, "NATS.*unknown authority"},
		{"SKILLEFFECT_REDIS=rediss://skilleffect:x" + password + "@" + redis, "Redis.*WRONGPASS"},
		{"SKILLEFFECT_REDIS=redis://skilleffect:" + password + "@" + redis, "must start with rediss://"},
		{"SKILLEFFECT_REDIS_CA=" + stranger.ca, "Redis.*unknown authority"},
		{"SKILLEFFECT_REDIS_KEY=" + stranger.key, "--redis-cert and --redis-key"},
		{"AWS_SECRET_ACCESS_KEY=x" + password, "store.*SignatureDoesNotMatch"},
		{"AWS_CA_BUNDLE=" + stranger.ca, "store.*unknown authority"},
	} {
		wantRefusal(t, wrong.cause, with(environment, wrong.setting), "publisher")
	}
}

func TestEachWayToLogInToNATS(t *testing.T) {
	key := func(pair nkeys.KeyPair, err error) (_ nkeys.KeyPair, public string, seed []byte) {
		must(t, err)
		public, _ = pair.PublicKey()
		seed, _ = pair.Seed()
		return pair, public, seed
	}
	sign := func(claims jwt.Claims, signer nkeys.KeyPair) string {
		signed, err := claims.Encode(signer)
		must(t, err)
		return signed
	}
	operator, operatorID, _ := key(nkeys.CreateOperator())
	account, accountID, _ := key(nkeys.CreateAccount())
	_, systemID, _ := key(nkeys.CreateAccount())
	_, userID, seed := key(nkeys.CreateUser())
	_, _, otherSeed := key(nkeys.CreateUser())
	fleet := jwt.NewAccountClaims(accountID)
	fleet.Limits.DiskStorage = jwt.NoLimit
	creds, err := jwt.FormatUserConfig(sign(jwt.NewUserClaims(userID), account), seed)
	must(t, err)
	c, stranger := newCertificates(t), newCertificates(t)
	others := []string{"SKILLEFFECT_REDIS=redis://" + miniredis.RunT(t).Addr(), "SKILLEFFECT_STORE=" + t.TempDir()}

	for name, way := range map[string]struct {
		server       string
		right, wrong []string
	}{
		"nkey": {
			fmt.Sprintf("authorization {users: [{nkey: %s}]}", userID),
			[]string{"--nats-nkey", writeFile(t, "seed", append(seed, "\r\n"...))}, []string{"--nats-nkey", writeFile(t, "seed", otherSeed)},
		},
		"creds": {
			fmt.Sprintf("operator: %q, system_account: %s, resolver: MEMORY, resolver_preload: {%[2]s: %q, %s: %q}",
				sign(jwt.NewOperatorClaims(operatorID), operator), systemID, sign(jwt.NewAccountClaims(systemID), operator), accountID, sign(fleet, operator)),
			[]string{"--nats-creds", writeFile(t, "creds", creds)}, []string{"--nats-creds", writeFile(t, "creds", seed)},
		},
		"certificate": {
			fmt.Sprintf("tls {cert_file: %q, key_file: %q, ca_file: %q, verify: true}", c.cert, c.key, c.ca),
			[]string{"--nats-ca", c.ca, "--nats-cert", c.cert, "--nats-key", c.key},
			[]string{"--nats-ca", c.ca, "--nats-cert", stranger.cert, "--nats-key", stranger.key},
		},
	} {
		t.Run(name, func(t *testing.T) {
			environment := with(others, "SKILLEFFECT_NATS=nats://"+startNATSWith(t, way.server).Addr().String())
			wantNoSecret(t, "the log", start(t, environment, append([]string{"gateway"}, way.right...)...).output())
			wantRefusal(t, "NATS", environment, append([]string{"gateway"}, way.wrong...)...)
		})
	}
	t.Run("a server without TLS", func(t *testing.T) {
		environment := with(others, "SKILLEFFECT_NATS="+startNATSWith(t, "").ClientURL())
		wantRefusal(t, "secure connection not available", environment, "gateway", "--nats-ca", c.ca)
	})
}

func TestMistakesAndHelpQuoteNoSecret(t *testing.T) {
	closed := freeAddress(t)
	environment := with(s3Keys, "SKILLEFFECT_STORE="+t.TempDir(),
		"SKILLEFFECT_NATS=nats://u:"+password+"@"+closed, "SKILLEFFECT_REDIS=redis://u:"+password+"@"+closed)
	help := launch(t, service(t, environment, "admitter", "--help"))
	help.await("--nats-creds")
	<-help.ended
	wantNoSecret(t, "the help", help.output())

	wantRefusal(t, "NATS", environment, "admitter")
	wantRefusal(t, "unexpected argument", environment, "admitter", "redis://u:"+password+"@"+closed)
	wantRefusal(t, "unknown shorthand", environment, "admitter", "-nats=nats://u:"+password+"@"+closed)
	for setting, cause := range map[string]string{
		"SKILLEFFECT_NATS=nats://localhost:1#" + password + "@" + closed:                   "percent-encoded",
		"SKILLEFFECT_NATS=nats://localhost:1," + password + "@" + closed:                   "percent-encoded",
		"SKILLEFFECT_REDIS=redis://localhost:1/" + password + "@" + closed:                 "percent-encoded",
		"SKILLEFFECT_REDIS=redis://u:%" + password + "@" + closed:                          "percent-encoded",
		"SKILLEFFECT_STORE=s3://u:" + password + "@bucket":                                 "AWS_SECRET_ACCESS_KEY",
		"SKILLEFFECT_STORE=s3://bucket?endpoint=http://u:" + password + "@" + closed + "/": "AWS_SECRET_ACCESS_KEY",
		"SKILLEFFECT_NATS_NKEY=SUA" + password:                                             "must name a file",
	} {
		wantRefusal(t, cause, with(environment, setting), "admitter")
	}
	wantRefusal(t, "OpenTelemetry: parse headers",
		with(environment, "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT=http://"+closed, "OTEL_EXPORTER_OTLP_HEADERS=Authorization: Bearer "+password), "admitter")
}

func TestTheVMGetsNoSecretAndNoConnection(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("it needs /proc")
	}
	redis := miniredis.RunT(t)
	redis.RequireAuth(password)
	_, environment := startShippedNATS(t, newCertificates(t))
	command := service(t, with(slices.Concat(environment, s3Keys), "SKILLEFFECT_REDIS=redis://:"+password+"@"+redis.Addr()), "worker", "--store", t.TempDir())
	secret, err := os.Open(writeFile(t, password, nil))
	must(t, err)
	defer secret.Close()
	command.ExtraFiles = []*os.File{nil, nil, nil, nil, nil, secret} // as a shell's 8<FILE does
	worker := launch(t, command)
	worker.await(`msg=ready`)

	read := func(path ...string) string {
		data, _ := os.ReadFile(filepath.Join(path...))
		return string(data)
	}
	var vm string
	eventually(t, "a confined VM", func() bool {
		statuses, _ := filepath.Glob("/proc/[0-9]*/status")
		return slices.ContainsFunc(statuses, func(path string) bool {
			status := read(path)
			vm = filepath.Dir(path)
			return strings.Contains(status, fmt.Sprintf("\nPPid:\t%d\n", worker.Process.Pid)) && strings.Contains(status, "\nNoNewPrivs:\t1")
		})
	})
	if environ := read(vm, "environ"); environ != "" || !strings.Contains(read("/proc", fmt.Sprint(worker.Process.Pid), "environ"), password) {
		t.Errorf("the VM's environment is %q, or the worker's cannot be read", environ)
	}
	wantNoSecret(t, "the VM's command line", read(vm, "cmdline"))
	descriptors, err := filepath.Glob(filepath.Join(vm, "fd", "*"))
	if err != nil || len(descriptors) < 4 {
		t.Fatalf("the VM has the descriptors %v: %v", descriptors, err)
	}
	for _, descriptor := range descriptors {
		target, _ := os.Readlink(descriptor)
		inode, isSocket := strings.CutPrefix(strings.TrimSuffix(target, "]"), "socket:[")
		// The Go runtime has its poller, and reads its cgroup's CPU limit.
		harmless := target == os.DevNull || strings.HasPrefix(target, "anon_inode:") || strings.HasPrefix(target, "/sys/fs/cgroup/")
		if !harmless && (!isSocket || !strings.Contains(read(vm, "net", "unix"), " "+inode+"\n")) {
			t.Errorf("the VM holds %s", target)
		}
	}
}
