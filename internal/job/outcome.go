// Package job defines the messages that the stages exchange and the ways a
// job can end. Their JSON forms are described in schemas/.
package job

// Outcome is how a job ended.
type Outcome string

// The outcomes.
const (
	Accepted  Outcome = "accepted"  // checked, and not run
	Published Outcome = "published" // ran, and its output is CPython's
	Raised    Outcome = "raised"    // raises, as it does in CPython
	Abstained Outcome = "abstained" // outside the audited language, or no plan fits the cap
	Rejected  Outcome = "rejected"  // not Python, past a limit, ambiguous or not reproducible
	Failed    Outcome = "failed"
	Cancelled Outcome = "cancelled"
)

// ExitUsage is the exit status for a wrong command line.
const ExitUsage = 2

// ExitCode is the exit status of a command whose job ended in o.
func (o Outcome) ExitCode() int {
	switch o {
	case Accepted, Published:
		return 0
	case Raised:
		return 1
	case Abstained:
		return 3
	case Rejected:
		return 4
	default:
		return 5
	}
}

// Stage names the part of the system that decided an outcome.
type Stage string

// The stages.
const (
	StageChecker   Stage = "checker"
	StageAdmitter  Stage = "admitter"
	StageVM        Stage = "vm"
	StageWorker    Stage = "worker"
	StagePublisher Stage = "publisher"
)
