package fleet

import (
	"context"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/skilleffect/skilleffect/client"
	"github.com/skilleffect/skilleffect/internal/discovery"
	"github.com/skilleffect/skilleffect/internal/job"
)

func TestMain(m *testing.M) {
	slog.SetLogLoggerLevel(slog.LevelWarn)
	os.Exit(m.Run())
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func testSettings(t *testing.T) Settings {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	t.Setenv(discovery.TokenVariable, "")
	s := Defaults()
	s.Data, s.Listen, s.Slots = t.TempDir(), "127.0.0.1:0", 2
	return s
}

// startNATS runs a server that plain clients can reach.
func startNATS(t *testing.T) string {
	s, err := server.NewServer(&server.Options{Host: "127.0.0.1", Port: -1, JetStream: true, StoreDir: t.TempDir(), NoSigs: true, NoLog: true})
	must(t, err)
	s.Start()
	t.Cleanup(func() { s.Shutdown(); s.WaitForShutdown() })
	if !s.ReadyForConnections(time.Minute) {
		t.Fatal("NATS did not start")
	}
	return s.ClientURL()
}

// A running is a process's services, and a client of its gateway.
type running struct {
	*client.Client
	t    *testing.T
	stop func()
}

func start(t *testing.T, s Settings, roles Roles) running {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	ready, ended := make(chan discovery.Endpoint, 1), make(chan error, 1)
	go func() { ended <- Run(ctx, s, roles, func(e discovery.Endpoint) { ready <- e }) }()
	select {
	case endpoint := <-ready:
		stop := sync.OnceFunc(func() { cancel(); must(t, <-ended) })
		t.Cleanup(stop)
		return running{&client.Client{Server: endpoint.Server, Token: endpoint.Token}, t, stop}
	case err := <-ended:
		cancel()
		t.Fatalf("the services ended at once: %v", err)
		panic("unreachable")
	}
}

// run runs a program on files given as path, content, path, content.
func (r running) run(source string, files ...string) *client.Verdict {
	r.t.Helper()
	proposal, contents := client.Proposal{Source: source}, map[string]string{}
	for i := 0; i < len(files); i += 2 {
		input, err := client.Describe(files[i], strings.NewReader(files[i+1]))
		must(r.t, err)
		proposal.Inputs, contents[input.Path] = append(proposal.Inputs, input), files[i+1]
	}
	ctx, cancel := context.WithTimeout(r.t.Context(), time.Minute)
	defer cancel()
	verdict, err := r.Run(ctx, proposal, func(input client.Input) (io.ReadCloser, error) {
		return io.NopCloser(strings.NewReader(contents[input.Path])), nil
	})
	must(r.t, err)
	return verdict
}

func (r running) submit(id, source string) {
	r.t.Helper()
	_, err := r.Submit(r.t.Context(), id, client.Proposal{Source: source}, 0)
	must(r.t, err)
}

func (r running) verdict(id string) *client.Verdict {
	r.t.Helper()
	verdict, err := r.Wait(r.t.Context(), id, time.Minute)
	if verdict == nil {
		r.t.Fatalf("%s has no verdict: %v", id, err)
	}
	return verdict
}

func (r running) output(verdict *client.Verdict, artifact client.Artifact) string {
	r.t.Helper()
	body, err := r.Output(r.t.Context(), verdict, artifact)
	must(r.t, err)
	defer body.Close()
	data, err := io.ReadAll(body)
	must(r.t, err)
	return string(data)
}

// want checks a verdict's outcome and inline output, or for a decline, part of its cause.
func want(t *testing.T, verdict *client.Verdict, outcome job.Outcome, text string) {
	t.Helper()
	report := verdict.Report
	matches := string(verdict.Stdout) == text
	if outcome != job.Published && outcome != job.Raised {
		matches = len(report.Diagnostics) > 0 && strings.Contains(report.Diagnostics[0].Format(""), text) && report.Stdout == nil
	}
	if report.Outcome != outcome || !matches {
		t.Fatalf("want %s with %q; got %q and %+v", outcome, text, verdict.Stdout, report)
	}
}

func filesUnder(dir string) (paths []string) {
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			paths = append(paths, path)
		}
		return nil
	})
	return paths
}
