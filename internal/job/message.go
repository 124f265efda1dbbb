package job

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"
	"time"

	"github.com/skilleffect/skilleffect/internal/mem"
)

// DefaultTenant owns the jobs of a server that has one token.
const DefaultTenant = "default"

// MaxProposalBytes limits a proposal's JSON, list of inputs included.
const MaxProposalBytes = 32 << 20

// MaxInputs limits the files and directories that a job may look at.
const MaxInputs = 20_000

// MaxInlineStdout is the most standard output that travels inside a message.
const MaxInlineStdout = 64 << 10

// Inline reports whether a travels inside messages.
func (a Artifact) Inline() bool { return a.Path == "" && a.Size <= MaxInlineStdout }

// Ref names a job. The submitter chooses the ID, so it is also the job's
// idempotency key, and it means nothing outside its tenant.
type Ref struct {
	Tenant string `json:"tenant"`
	ID     string `json:"id"`
}

func (r Ref) String() string { return r.Tenant + "/" + r.ID }

// Validate reports whether both names are safe in a subject, a key and a URL.
func (r Ref) Validate() error {
	if err := ValidateName("tenant", r.Tenant); err != nil {
		return err
	}
	return ValidateName("job id", r.ID)
}

// ValidateName accepts 1 to 64 ASCII letters, digits, hyphens and underscores.
func ValidateName(what, name string) error {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_"
	if name == "" || len(name) > 64 || strings.Trim(name, allowed) != "" {
		return fmt.Errorf("%s %.80q must be 1 to 64 letters, digits, hyphens or underscores", what, name)
	}
	return nil
}

// NewID returns a job id that nobody can guess.
func NewID() string { return strings.ToLower(rand.Text()) }

// DigestOf names data by its content.
func DigestOf(data []byte) string {
	sum := sha256.Sum256(data)
	return "sha256:" + hex.EncodeToString(sum[:])
}

// ValidateDigest accepts "sha256:" followed by 64 lower-case hex digits.
func ValidateDigest(digest string) error {
	digits, ok := strings.CutPrefix(digest, "sha256:")
	if !ok || len(digits) != 2*sha256.Size || strings.Trim(digits, "0123456789abcdef") != "" {
		return fmt.Errorf("%.80q is not a digest: want \"sha256:\" and 64 lower-case hex digits", digest)
	}
	return nil
}

// Origin is what every stage knows of a job, whatever becomes of it.
type Origin struct {
	Ref
	// ProposalDigest shows a submitter that reuses an id whose verdict this is.
	// It is empty if the job was cancelled from outside.
	ProposalDigest string    `json:"proposal_digest,omitempty"`
	SubmittedAt    time.Time `json:"submitted_at,omitzero"`
}

// Lease is the ledger's grant of memory and a worker's slot to one attempt.
type Lease struct {
	ID string `json:"id"`
	// Epoch changes when the ledger loses its data. Fence rises with every grant of an epoch.
	Epoch string `json:"epoch"`
	Fence int64  `json:"fence"`
}

// Order is a checked job. With a lease it goes to a worker; without one it
// goes back to admission.
type Order struct {
	Version int    `json:"version"`
	Job     Origin `json:"job"`
	// Attempt counts leases, from 1.
	Attempt int `json:"attempt"`
	// Losses counts the attempts that ended with no word from their worker.
	Losses int `json:"losses,omitempty"`
	Deadlines
	// WaitingSince is when the last run ended, if there was one. The queue timeout counts from then.
	WaitingSince time.Time `json:"waiting_since,omitzero"`
	// Cap is the least of the job's own cap and the pool's limits.
	Cap    mem.Bytes `json:"cap_bytes"`
	Record Record    `json:"record"`
	// Misses are the earlier runs that fell short of memory.
	Misses []Usage `json:"misses,omitempty"`
	Lease  *Lease  `json:"lease,omitempty"`
}

// Staged asks the publisher for a job's verdict. It has either an execution
// to verify, with its order, or the report of a stage that declined.
type Staged struct {
	Version   int        `json:"version"`
	Job       Origin     `json:"job"`
	Order     *Order     `json:"order,omitempty"`
	Execution *Execution `json:"execution,omitempty"`
	// Stdout is the standard output if that is at most MaxInlineStdout. All else is staged in the store.
	Stdout   []byte  `json:"stdout,omitempty"`
	Declined *Report `json:"declined,omitempty"`
}

// Manifest is a job's one verdict, committed after the outputs it names.
type Manifest struct {
	Version   int       `json:"version"`
	Job       Origin    `json:"job"`
	DecidedAt time.Time `json:"decided_at"`
	// IRDigest names the program that ran, if one did.
	IRDigest string `json:"ir_digest,omitempty"`
	TraceID  string `json:"trace_id,omitempty"`
	Report   Report `json:"report"`
}

// Verdict is a manifest as a submitter receives it.
type Verdict struct {
	Manifest
	// Stdout is the standard output if that is at most MaxInlineStdout.
	Stdout []byte `json:"stdout,omitempty"`
}
