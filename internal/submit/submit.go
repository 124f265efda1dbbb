// Package submit runs a program on a server and delivers its verdict as a local
// run does. Only the files that the checker finds the program reading leave this machine.
package submit

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/skilleffect/skilleffect/client"
	"github.com/skilleffect/skilleffect/internal/checker"
	"github.com/skilleffect/skilleffect/internal/cli"
	"github.com/skilleffect/skilleffect/internal/discovery"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/internal/relations/registry"
	"github.com/skilleffect/skilleffect/internal/upload"
)

// Settings are the flags and streams of one submission.
type Settings struct {
	Cap mem.Bytes
	// Timeout and QueueTimeout, if set, shorten the server's.
	Timeout, QueueTimeout time.Duration
	// Inputs are directories that may be read besides the working one.
	Inputs         []string
	ReportPath     string
	Stdout, Stderr io.Writer
}

// Run submits "PROGRAM.py ARG...". An error that is not a cli.Exit is wrong usage.
func Run(ctx context.Context, settings Settings, words []string) error {
	if settings.Timeout < 0 || settings.QueueTimeout < 0 {
		return errors.New("--timeout and --queue-timeout must not be negative")
	}
	delivery := cli.Delivery{Program: words[0], Dir: ".", Stdout: settings.Stdout, Stderr: settings.Stderr, ReportPath: settings.ReportPath}
	local, err := checker.NewLocal(".", settings.Inputs...)
	if err = errors.Join(err, delivery.CheckReportPath()); err != nil {
		return err
	}
	proposal, err := cli.ReadProgram(words)
	if _, declined := errors.AsType[*job.Decline](err); declined {
		return delivery.Decline(ctx, job.StageChecker, err)
	} else if err != nil {
		return err
	}
	find := sync.OnceValues(findServer)
	go warmUp(ctx, find)
	proposal.Cap = settings.Cap
	proposal.Timeout, proposal.QueueTimeout = job.Seconds(settings.Timeout.Seconds()), job.Seconds(settings.QueueTimeout.Seconds())
	proposal.Inputs, err = checker.New(registry.Relations(), registry.Library()).Resolve(ctx, proposal, local)
	var paths []string
	for _, input := range proposal.Inputs {
		if input.Kind == client.File {
			paths = append(paths, input.Path)
		}
	}
	if err := delivery.CheckReportPath(paths...); err != nil {
		return err
	}
	if err != nil {
		return delivery.Decline(ctx, job.StageChecker, err)
	}

	server, err := find()
	if err != nil {
		return delivery.Decline(ctx, job.StageAdmitter, err)
	}
	verdict, err := send(ctx, server, proposal, local, cli.NewStatus(settings.Stderr))
	if err != nil {
		return delivery.Decline(ctx, job.StageAdmitter, explain(ctx, err))
	}
	paths = nil
	for _, file := range verdict.Report.Files {
		paths = append(paths, file.Path)
	}
	if err := delivery.CheckReportPath(paths...); err != nil {
		return err
	}
	return delivery.Deliver(ctx, verdict.Report, outputs{ctx, server, verdict})
}

func findServer() (*client.Client, error) {
	endpoint, err := discovery.Find()
	return client.New(endpoint.Server, endpoint.Token), err
}

// warmUp opens the connection and builds the JSON codecs while the program is being resolved.
func warmUp(ctx context.Context, find func() (*client.Client, error)) {
	if server, err := find(); err == nil {
		_, _ = server.Missing(ctx, nil) // the submission will meet the same failure
	}
	_, _ = json.Marshal([]any{job.Proposal{}, job.Verdict{}})
}

func send(ctx context.Context, server *client.Client, proposal *job.Proposal, local *checker.Local, status *cli.Status) (*job.Verdict, error) {
	hashing, uploading := &upload.Files{Local: local}, &upload.Files{Local: local}
	var hashed atomic.Bool
	defer show(status, func() string {
		step, files := "reading", hashing
		if hashed.Load() {
			step, files = "uploading", uploading
		}
		if done, total := files.Done.Load(), files.Total.Load(); done < total {
			return fmt.Sprintf("%s %d%% of %v", step, done*100/total, mem.Bytes(total))
		}
		return "waiting for the server"
	})()
	if err := hashing.Name(ctx, proposal.Inputs); err != nil {
		return nil, err
	}
	hashed.Store(true)
	return server.Run(ctx, *proposal, func(input client.Input) (io.ReadCloser, error) { return uploading.Open(ctx, input) })
}

// show keeps a status line up to date until stop is called.
func show(status *cli.Status, line func() string) (stop func()) {
	if status == nil {
		return func() {}
	}
	ended := make(chan struct{})
	go func() {
		for tick := time.Tick(200 * time.Millisecond); ; {
			select {
			case <-tick:
				status.Show(line())
			case ended <- struct{}{}:
				return
			}
		}
	}()
	return func() {
		<-ended
		status.Clear()
	}
}

// explain gives the verdict for a job whose own verdict never came.
func explain(ctx context.Context, err error) error {
	refusal, refused := errors.AsType[*client.Error](err)
	_, declined := errors.AsType[*job.Decline](err)
	switch {
	case ctx.Err() != nil:
		return job.Declinef(job.Cancelled, job.CodeCancelled, "the job was interrupted")
	case errors.Is(err, client.ErrNotText):
		return job.Declinef(job.Abstained, job.CodeUnsupported, "%v", err).WithHint("rename it")
	case refused && refusal.Status == http.StatusUnprocessableEntity:
		return upload.Changed("an input")
	case refused && refusal.Status == http.StatusRequestEntityTooLarge:
		return job.Declinef(job.Rejected, job.CodeLimit, "%v", err)
	case refused || declined:
		return err
	}
	return job.Declinef(job.Failed, job.CodeInfrastructure, "%v", err).WithHint("see that the server in " + discovery.ServerVariable + " is running")
}

type outputs struct {
	ctx     context.Context
	server  *client.Client
	verdict *job.Verdict
}

func (o outputs) Open(artifact job.Artifact) (io.ReadCloser, error) {
	return o.server.Output(o.ctx, o.verdict, artifact)
}
