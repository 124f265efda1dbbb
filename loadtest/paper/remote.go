package paper

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/skilleffect/skilleffect/client"
	"github.com/skilleffect/skilleffect/loadtest/workload"
)

// A submitter sends tasks to a server that already has their inputs.
type submitter struct {
	*client.Client
	// files holds each family's.
	files map[string]client.Files
}

func upload(ctx context.Context, to *client.Client, tasks []workload.Task) (submitter, error) {
	s := submitter{to, map[string]client.Files{}}
	for _, task := range tasks {
		if s.files[task.Family] != nil {
			continue
		}
		s.files[task.Family] = client.Files{}
		err := fs.WalkDir(os.DirFS(task.Dir), task.Input, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				s.files[task.Family][path], err = to.Put(ctx, client.FromFile(filepath.Join(task.Dir, path)))
			}
			return err
		})
		if err != nil {
			return s, err
		}
	}
	return s, nil
}

// execute is lab.execute on the server. A job with no verdict is an error too.
func (s submitter) execute(ctx context.Context, task workload.Task) (run, error) {
	start := time.Now()
	answer, err := s.Execute(ctx, client.Program{Source: task.Source, Files: s.files[task.Family]})
	result := run{Task: task.Name, Arm: bounded, Seconds: time.Since(start).Seconds()}
	if decline, ok := errors.AsType[*client.Decline](err); ok {
		result.Failure = lastLine(decline.Error())
		return result, nil
	} else if err != nil {
		return result, err
	}
	result.Peak = answer.Peak
	return result, task.Verify([]byte(answer.Stdout))
}

// every calls sample now, and at each interval until stop has returned.
func every(interval time.Duration, sample func()) (stop func()) {
	stopping := make(chan struct{})
	go func() {
		ticks := time.NewTicker(interval)
		defer ticks.Stop()
		for {
			sample()
			select {
			case <-ticks.C:
			case <-stopping:
				return
			}
		}
	}()
	return func() { stopping <- struct{}{} }
}
