package ops

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/spf13/pflag"

	"github.com/skilleffect/skilleffect/client"
	"github.com/skilleffect/skilleffect/internal/discovery"
	"github.com/skilleffect/skilleffect/internal/fleet"
)

// TestMain makes this executable a service when it is started under a service's name.
func TestMain(m *testing.M) {
	switch name := os.Args[0]; name {
	case "admitter":
		fleet.Main(name, "", fleet.Admitter)
	case "publisher":
		fleet.Main(name, "", fleet.Publisher)
	case "worker":
		serve("skilleffect-worker", fleet.Worker)
	case "gateway":
		serve("skilleffect", fleet.Gateway)
	case "serve":
		serve("skilleffect", fleet.All)
	default:
		os.Exit(m.Run())
	}
}

// serve is fleet.Main for a host that may give no cgroup.
func serve(name string, roles fleet.Roles) {
	settings := fleet.Defaults()
	settings.Listen, settings.Slots = "127.0.0.1:0", 1
	settings.AddFlags(pflag.CommandLine, roles)
	pflag.Parse()
	err := settings.Complete(roles)
	if err == nil {
		err = fleet.Serve(context.Background(), name, settings, roles)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// eventually waits for a condition, with patience for a busy machine.
func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited in vain for %s", what)
		}
	}
}

func freeAddress(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	return listener.Addr().String()
}

// A process is a service or a server, and all that it has written.
type process struct {
	*exec.Cmd
	t     *testing.T
	ended chan struct{}
	mu    sync.Mutex
	log   bytes.Buffer
}

func (p *process) Write(data []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.log.Write(data)
}

func (p *process) output() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.log.String()
}

func launch(t *testing.T, command *exec.Cmd) *process {
	p := &process{Cmd: command, t: t, ended: make(chan struct{})}
	p.Stdout, p.Stderr = p, p
	must(t, p.Start())
	go func() {
		_ = p.Wait()
		close(p.ended)
	}()
	t.Cleanup(func() {
		if p.stop(); t.Failed() {
			t.Logf("%s wrote:\n%s", p.Args[0], p.output())
		}
	})
	return p
}

func (p *process) stop() {
	_ = p.Process.Signal(syscall.SIGTERM)
	<-p.ended
}

// await returns the first group of a pattern once the process has written it.
func (p *process) await(pattern string) (group string) {
	p.t.Helper()
	wanted := regexp.MustCompile(pattern)
	eventually(p.t, pattern, func() bool {
		ended := p.hasEnded()
		match := wanted.FindStringSubmatch(p.output())
		if match == nil && ended {
			p.t.Fatalf("%s ended without writing %s", p.Args[0], pattern)
		} else if len(match) > 1 {
			group = match[1]
		}
		return match != nil
	})
	return group
}

func (p *process) hasEnded() bool {
	select {
	case <-p.ended:
		return true
	default:
		return false
	}
}

const token = "the-token-of-the-test"

// service is a command line for this executable, with only the given environment.
func service(t *testing.T, environment []string, words ...string) *exec.Cmd {
	executable, err := os.Executable()
	must(t, err)
	command := exec.Command(executable)
	command.Args = words
	command.Env = append([]string{"HOME=" + t.TempDir(), discovery.TokenVariable + "=" + token, "AWS_EC2_METADATA_DISABLED=true"}, environment...)
	return command
}

func start(t *testing.T, environment []string, words ...string) *process {
	t.Helper()
	p := launch(t, service(t, environment, words...))
	p.await(`msg\W+ready`)
	return p
}

func (p *process) client() *client.Client {
	return &client.Client{Server: p.await(`server\W+(https?://[\d.:]+)`), Token: token}
}

// get asks a service's monitor.
func (p *process) get(path string) (status int, body string) {
	response, err := http.Get(p.await(`monitor\W+(http://127\.0\.0\.1:\d+)`) + path)
	must(p.t, err)
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	must(p.t, err)
	return response.StatusCode, string(data)
}

// run runs a program on files given as path, content, path, content.
func run(t *testing.T, c *client.Client, source string, files ...string) *client.Verdict {
	t.Helper()
	proposal, contents := client.Proposal{Source: source}, map[string]string{}
	for i := 0; i < len(files); i += 2 {
		input, err := client.Describe(files[i], strings.NewReader(files[i+1]))
		must(t, err)
		proposal.Inputs, contents[input.Path] = append(proposal.Inputs, input), files[i+1]
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	verdict, err := c.Run(ctx, proposal, func(input client.Input) (io.ReadCloser, error) {
		return io.NopCloser(strings.NewReader(contents[input.Path])), nil
	})
	must(t, err)
	return verdict
}

func wantOutput(t *testing.T, verdict *client.Verdict, stdout string) {
	t.Helper()
	if verdict.Report.Outcome != "published" || string(verdict.Stdout) != stdout {
		t.Fatalf("want %q; got %q and %+v", stdout, verdict.Stdout, verdict.Report)
	}
}
