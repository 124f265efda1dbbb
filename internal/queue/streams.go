package queue

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/skilleffect/skilleffect/internal/history"
	"github.com/skilleffect/skilleffect/internal/job"
)

// A lane is one stream. Its subjects are skilleffect.LANE.TENANT, so that NATS
// permissions can tie a client to its tenant, and a tenant's backlog has its own limit.
type lane string

const (
	proposals lane = "proposals" // job.Proposal, from submitters to admitters
	returned  lane = "returned"  // job.Order with no lease, from workers to admitters
	admitted  lane = "admitted"  // job.Order with a lease, to workers
	staged    lane = "staged"    // job.Staged, to publishers
	verdicts  lane = "verdicts"  // job.Verdict; its subjects end in the job id
)

// jobLanes hold the jobs that have no verdict yet.
var jobLanes = [...]lane{proposals, returned, admitted, staged}

// Headers of a message.
const (
	// HeaderJob holds the job id.
	HeaderJob = "Skilleffect-Job"
	// headerBody holds the digest of a body that is in the store.
	headerBody = "Skilleffect-Body"
	// headerSubmitted holds the time at which a job that is past its proposal was submitted.
	headerSubmitted = "Skilleffect-Submitted"
	// headerProposal holds the digest of the job's proposal.
	headerProposal = "Skilleffect-Proposal"
)

// Limits of new streams. An operator may change them on the server.
const (
	maxWaiting          = 20_000
	maxWaitingPerTenant = 5_000
	maxWaitingBytes     = 256 << 20
	maxVerdictBytes     = 128 << 20
	maxVerdictAge       = 24 * time.Hour
)

// ackWait is how long a silent consumer keeps a message.
const ackWait = 5 * time.Second

func (l lane) stream() string { return "SKILLEFFECT_" + strings.ToUpper(string(l)) }

func (l lane) subject(tail string) string { return "skilleffect." + string(l) + "." + tail }

func verdictSubject(ref job.Ref) string { return verdicts.subject(ref.Tenant + "." + ref.ID) }

func (l lane) config(replicas int) jetstream.StreamConfig {
	config := jetstream.StreamConfig{
		Name: l.stream(), Subjects: []string{l.subject("*")}, Replicas: replicas,
		Storage: jetstream.FileStorage, Retention: jetstream.WorkQueuePolicy, Discard: jetstream.DiscardNew,
	}
	switch l {
	case proposals: // only the entrance is limited: a job that got in is never refused later
		config.MaxMsgs, config.MaxBytes = maxWaiting, maxWaitingBytes
		config.MaxMsgsPerSubject, config.DiscardNewPerSubject = maxWaitingPerTenant, true
	case verdicts: // copies of the manifests, so old ones may go
		config.Subjects = []string{l.subject("*.*")}
		config.Retention, config.Discard, config.AllowDirect = jetstream.LimitsPolicy, jetstream.DiscardOld, true
		config.MaxMsgsPerSubject, config.MaxBytes, config.MaxAge = 1, maxVerdictBytes, maxVerdictAge
	}
	return config
}

// electionTime is how long a starting service waits for a cluster to choose its leaders.
const electionTime = time.Minute

// awaitStreams is ensureStreams for a cluster that may be starting too, and meanwhile drops or refuses requests.
func (q *Queue) awaitStreams(ctx context.Context) error {
	const noLeader = 10008
	for start := time.Now(); ; time.Sleep(250 * time.Millisecond) {
		err := q.ensureStreams(ctx)
		refusal, refused := errors.AsType[*jetstream.APIError](err)
		electing := errors.Is(err, context.DeadlineExceeded) || refused && refusal.ErrorCode == noLeader
		if !electing || ctx.Err() != nil || time.Since(start) > electionTime {
			return err
		}
	}
}

func (q *Queue) ensureStreams(ctx context.Context) error {
	replicas := 1
	if q.conn.ConnectedClusterName() != "" {
		replicas = 3
	}
	lanes, remembered := append(jobLanes[:], verdicts), int64(history.FleetJobs)
	if q.Embedded() { // no plain client could read its verdicts
		lanes, remembered = jobLanes[:], history.EmbeddedJobs
	}
	for _, l := range lanes {
		stream, err := q.jetstream.Stream(ctx, l.stream())
		if errors.Is(err, jetstream.ErrStreamNotFound) {
			stream, err = q.jetstream.CreateStream(ctx, l.config(replicas))
		}
		if errors.Is(err, jetstream.ErrStreamNameAlreadyInUse) { // another process was first
			stream, err = q.jetstream.Stream(ctx, l.stream())
		}
		if err == nil {
			err = l.check(stream.CachedInfo().Config, replicas)
		}
		if err != nil {
			return fmt.Errorf("the stream %s: %w", l.stream(), err)
		}
	}
	return history.EnsureStream(ctx, q.jetstream, replicas, remembered)
}

// check names a setting of an existing stream that would lose or misroute its messages.
func (l lane) check(config jetstream.StreamConfig, replicas int) error {
	switch subjects := l.config(replicas).Subjects; {
	case !slices.Equal(config.Subjects, subjects) || config.SubjectTransform != nil:
		return fmt.Errorf("its only subject must be %s, with no transform", subjects[0])
	case config.NoAck || config.Sealed:
		return errors.New("it would acknowledge no message; no_ack and sealed must be off")
	case config.MaxMsgSize > 0:
		return errors.New("it would refuse large messages; its max_msg_size must be -1")
	case l == verdicts:
		return nil
	case config.Retention != jetstream.WorkQueuePolicy:
		return errors.New("its retention must be workqueue")
	case config.Storage != jetstream.FileStorage:
		return errors.New("it would lose jobs on a restart; its storage must be file")
	case config.PersistMode == jetstream.AsyncPersistMode:
		return errors.New("it would acknowledge jobs that are not written yet; its persist_mode must be default")
	case config.Discard != jetstream.DiscardNew, config.MaxMsgsPerSubject > 0 && !config.DiscardNewPerSubject:
		return errors.New("it would drop waiting jobs when full; it must discard new messages, per subject too")
	case config.MaxAge != 0:
		return errors.New("it would drop waiting jobs as they age; its max_age must be 0")
	case config.AllowRollup || config.AllowMsgTTL:
		return errors.New("a message's headers could remove waiting jobs; allow_rollup_hdrs and allow_msg_ttl must be off")
	case config.Replicas < replicas:
		return fmt.Errorf("the loss of one node of the cluster would lose jobs; its num_replicas must be at least %d", replicas)
	}
	return nil
}

func (q *Queue) consumer(ctx context.Context, l lane) (jetstream.Consumer, error) {
	// Waiting is not failing, so neither deliveries nor pending messages are limited.
	return q.jetstream.CreateOrUpdateConsumer(ctx, l.stream(), jetstream.ConsumerConfig{
		Durable: string(l), AckPolicy: jetstream.AckExplicitPolicy, AckWait: ackWait, MaxDeliver: -1, MaxAckPending: -1,
	})
}
