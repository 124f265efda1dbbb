// Package history remembers each tenant's latest jobs in one JetStream stream,
// so that any gateway can list them. The stages write to it without waiting and
// nothing syncs it: it may lose its last moments in a crash, and no verdict
// depends on it. Reading costs what the page needs, however many jobs it holds.
package history

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/store"
)

// Stream is the name of the stream.
const Stream = "SKILLEFFECT_HISTORY"

// The subjects start with the version of the records, and go on:
//
//	jobs.TENANT         a job.Summary for each job, in the order of the list
//	proposal.TENANT.ID  the proposal as it was sent
//	steps.TENANT.ID     a step for each state
//	verdict.TENANT.ID   a job.Summary of the manifest
const subjects = "skilleffect.history.v1."

func listSubject(tenant string) string   { return subjects + "jobs." + tenant }
func proposalSubject(ref job.Ref) string { return subjects + "proposal." + ref.Tenant + "." + ref.ID }
func stepsSubject(ref job.Ref) string    { return subjects + "steps." + ref.Tenant + "." + ref.ID }
func verdictSubject(ref job.Ref) string  { return subjects + "verdict." + ref.Tenant + "." + ref.ID }

// Limits of a new stream, past which the oldest jobs go. An operator may change them on the server.
const (
	maxBytes = 256 << 20
	// FleetJobs is for a NATS server of its own, and EmbeddedJobs for one whose memory is the
	// service's: the server holds an index of each job's subjects.
	FleetJobs, EmbeddedJobs = 100_000, 10_000
	messagesPerJob          = 7
	// duplicates is how long the server drops a second record of one submission.
	duplicates = 20 * time.Second
)

// Log writes and reads the history. It is safe for concurrent use.
type Log struct {
	Conn *nats.Conn
	// Store holds the manifests, and records too large for the stream.
	Store store.Store
}

// EnsureStream makes the stream, with room for so many jobs, if it is missing.
func EnsureStream(ctx context.Context, js jetstream.JetStream, replicas int, jobs int64) error {
	_, err := js.Stream(ctx, Stream)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		config := jetstream.StreamConfig{
			Name: Stream, Subjects: []string{subjects + ">"}, Replicas: replicas, Storage: jetstream.FileStorage,
			MaxBytes: maxBytes, MaxMsgs: jobs * messagesPerJob, Duplicates: duplicates, AllowDirect: true,
		}
		if replicas == 1 { // the only case in which the server lets a stream out of sync_interval: always
			config.PersistMode = jetstream.AsyncPersistMode
		}
		_, err = js.CreateStream(ctx, config)
	}
	if err != nil && !errors.Is(err, jetstream.ErrStreamNameAlreadyInUse) { // another process was first
		return fmt.Errorf("the stream %s: %w", Stream, err)
	}
	return nil
}
