package faults

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"reflect"
	"strings"
	"sync"
	"time"

	"github.com/skilleffect/skilleffect/client"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/loadtest/rig"
)

const (
	longPoll = 25 * time.Second
	// lost counts the jobs that faults cost all their attempts.
	lost = "failed after three lost attempts"
)

// A submitter talks for one job to whichever gateway answers.
type submitter struct {
	*trial
	gateways []*rig.Service
}

// persist repeats a request, from one gateway to the next, until it succeeds or is refused for good.
func (s submitter) persist(ctx context.Context, first int, request func(context.Context, *client.Client) error) error {
	for turn := first; ; turn++ {
		attempt, cancel := context.WithTimeout(ctx, longPoll+10*time.Second)
		err := request(attempt, s.gateways[turn%len(s.gateways)].Client(s.Tenant))
		cancel()
		refusal, refused := errors.AsType[*client.Error](err)
		if err == nil || refused && refusal.Status < 500 && refusal.Status != http.StatusTooManyRequests {
			return err
		}
		if !rig.Sleep(ctx, 250*time.Millisecond+rand.N(time.Second)) {
			return err
		}
	}
}

// submit returns once the job is acknowledged, with its verdict if that came too.
func (s submitter) submit(ctx context.Context, gateway int) (verdict *client.Verdict, err error) {
	err = s.persist(ctx, gateway, func(ctx context.Context, c *client.Client) (err error) {
		verdict, err = c.Submit(ctx, s.ID, s.proposal, s.wait)
		if refusal, ok := errors.AsType[*client.Error](err); ok && len(refusal.Missing) > 0 {
			if err = c.Upload(ctx, s.table.input, strings.NewReader(s.table.text)); err == nil {
				verdict, err = c.Submit(ctx, s.ID, s.proposal, s.wait)
			}
		}
		return err
	})
	return verdict, err
}

// await never sends the proposal again, which would hide its loss.
func (s submitter) await(ctx context.Context, gateway int) (verdict *client.Verdict, err error) {
	for verdict == nil && err == nil {
		err = s.persist(ctx, gateway, func(ctx context.Context, c *client.Client) (err error) {
			verdict, err = c.Wait(ctx, s.ID, longPoll)
			return err
		})
	}
	return verdict, err
}

func (s submitter) cancel(ctx context.Context, gateway int) (verdict *client.Verdict, err error) {
	if rig.Sleep(ctx, s.cancelAfter) {
		err = s.persist(ctx, gateway, func(ctx context.Context, c *client.Client) (err error) {
			verdict, err = c.Cancel(ctx, s.ID, time.Second)
			return err
		})
	}
	return verdict, err
}

// follow submits a job, and checks all that is then said of it.
func (f *findings) follow(ctx context.Context, gateways []*rig.Service, t *trial) {
	s, first := submitter{t, gateways}, rand.IntN(len(gateways))
	var mu sync.Mutex
	hear := func(verdict *client.Verdict, err error) bool {
		mu.Lock()
		defer mu.Unlock()
		switch {
		case err != nil:
			f.breach(oneVerdict, "%v: %v", t.Ref, err)
		case verdict != nil && t.verdict == nil:
			t.verdict = verdict
		case verdict != nil && !reflect.DeepEqual(verdict.Manifest, t.verdict.Manifest):
			f.breach(oneVerdict, "%v had two: %s at %v and %s at %v", t.Ref,
				t.verdict.Report.Outcome, t.verdict.DecidedAt, verdict.Report.Outcome, verdict.DecidedAt)
		}
		return err == nil
	}
	var others sync.WaitGroup
	if t.twice {
		others.Go(func() { hear(s.submit(ctx, first+1)) })
	}
	answered := hear(s.submit(ctx, first))
	if answered {
		f.acknowledged.Add(1)
	}
	if answered && t.cancelAfter > 0 {
		others.Go(func() { hear(s.cancel(ctx, first)) })
		others.Go(func() { hear(s.cancel(ctx, first+1)) })
	}
	answered = answered && hear(s.await(ctx, first))
	others.Wait()
	if !answered {
		return
	}
	if t.twice {
		hear(s.submit(ctx, first+1))
	}
	outcome, err := s.judge(ctx, first)
	if err != nil {
		f.breach(rightOutput, "%v: %v", t.Ref, err)
	}
	if outcome == lost {
		f.logf("%v was lost: %s", t.Ref, t.verdict.Report.Diagnostics[0].Cause)
	}
	f.count(outcome)
}

// judge compares a verdict and its outputs with the job's answer.
func (s submitter) judge(ctx context.Context, gateway int) (outcome string, _ error) {
	report := s.verdict.Report
	outcome = string(report.Outcome)
	var first job.Diagnostic
	if len(report.Diagnostics) > 0 {
		first = report.Diagnostics[0]
	}
	want := s.outputs
	switch {
	case report.Outcome == job.Cancelled && s.cancelAfter > 0:
		want = nil
	case report.Outcome == job.Failed && strings.Contains(first.Cause, "lost 3 times"):
		outcome, want = lost, nil
	case report.Outcome != s.outcome || s.code != "" && first.Code != s.code:
		return outcome, fmt.Errorf("want %s %s, got %s: %s", s.outcome, s.code, report.Outcome, first.Format("job"))
	}
	artifacts := report.Files
	if report.Stdout != nil {
		artifacts = append([]job.Artifact{*report.Stdout}, artifacts...)
	}
	if len(artifacts) != len(want) {
		return outcome, fmt.Errorf("want %d outputs, got %v", len(want), artifacts)
	}
	for _, artifact := range artifacts {
		text, expected := want[artifact.Path]
		if !expected || artifact.Digest != job.DigestOf([]byte(text)) {
			return outcome, fmt.Errorf("the output %q is wrong: %+v", artifact.Path, artifact)
		}
		if got, err := s.download(ctx, gateway, artifact); err != nil || got != text {
			return outcome, errors.Join(fmt.Errorf("the output %q reads as %d bytes that differ from the answer", artifact.Path, len(got)), err)
		}
	}
	return outcome, nil
}

func (s submitter) download(ctx context.Context, gateway int, artifact job.Artifact) (string, error) {
	var data []byte
	err := s.persist(ctx, gateway, func(ctx context.Context, c *client.Client) error {
		body, err := c.Output(ctx, s.verdict, artifact)
		if err != nil {
			return err
		}
		defer body.Close()
		data, err = io.ReadAll(body)
		return err
	})
	return string(data), err
}
