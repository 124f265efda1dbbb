// Package publisher decides what a run may make visible. It believes nothing
// that the VM says: a result is published only if the worker's measurements, the
// witness and the staged bytes all agree with the checked record.
package publisher

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"

	"github.com/skilleffect/skilleffect/internal/digest"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/relations"
)

// Staged reads the outputs of a run. Standard output has no path.
type Staged interface {
	// Open returns fs.ErrNotExist for an output that was never staged.
	Open(job.Artifact) (io.ReadCloser, error)
}

// Verify applies the postcondition to the last attempt of a job. Only the
// artifacts that the report names may be published. Misses are the earlier
// attempts. An error means that the staged outputs could not be read, and decides nothing.
func Verify(known []relations.Relation, record *job.Record, execution job.Execution, misses []job.Usage, staged Staged) (job.Report, error) {
	result, usage := execution.Result, execution.Usage
	report := job.NewReport(result.Outcome, execution.DecidedBy, record, result.Diagnostics)
	report.Peak, report.LimitEvents, report.Enforcement = usage.Peak, usage.LimitEvents, usage.Enforcement
	report.Attempts = append(slices.Clone(misses), usage)

	var violation error
	switch result.Outcome {
	case job.Abstained, job.Rejected, job.Failed, job.Cancelled:
		return report, nil
	case job.Published, job.Raised:
		violation = verifyClaims(known, record, execution)
	default:
		violation = fmt.Errorf("a run cannot end as %q", result.Outcome)
	}
	for _, artifact := range append([]job.Artifact{result.Stdout}, result.Files...) {
		if violation != nil {
			break
		}
		found, err := measure(staged, artifact)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			violation = fmt.Errorf("%s was never staged", describe(artifact))
		case err != nil:
			return job.Report{}, fmt.Errorf("read staged %s: %w", describe(artifact), err)
		case found != artifact:
			violation = fmt.Errorf("%s was staged as %d bytes with digest %s, and the VM claims %d with %s",
				describe(artifact), found.Size, found.Digest, artifact.Size, artifact.Digest)
		}
	}
	report.DecidedBy = job.StagePublisher
	if violation != nil {
		report.Outcome = job.Failed
		report.Diagnostics = []job.Diagnostic{{
			Code: job.CodePostcondition, Cause: violation.Error(),
			Hint: "nothing was published; this is a fault in SkillEffect, so please report it with the program",
		}}
		return report, nil
	}
	report.Stderr, report.Traceback, report.Stdout, report.Files = result.Stderr, result.Traceback, &result.Stdout, result.Files
	if record.IR.Notebook != nil {
		report.Trail = record.IR.Trail(result.Completed)
	}
	return report, nil
}

func verifyClaims(known []relations.Relation, record *job.Record, execution job.Execution) error {
	checked, err := record.IR.Digest()
	if err != nil {
		return err
	}
	if execution.IRDigest != checked {
		return fmt.Errorf("IR %s ran and %s was checked", execution.IRDigest, checked)
	}
	if err := verifyUsage(record, execution.Usage); err != nil {
		return err
	}
	if err := verifyOutputs(record, execution.Result); err != nil {
		return err
	}
	return verifyWitness(known, &record.IR, execution.Result)
}

func verifyUsage(record *job.Record, usage job.Usage) error {
	underCgroup := usage.Enforcement == job.CgroupV1 || usage.Enforcement == job.CgroupV2
	switch {
	case !underCgroup && usage.Enforcement != job.ArenaOnly:
		return fmt.Errorf("the enforcement %q is unknown", usage.Enforcement)
	case usage.Bound != record.Bound:
		return fmt.Errorf("the run was limited to %v and its bound is %v", usage.Bound, record.Bound)
	case usage.Peak > record.Bound:
		return fmt.Errorf("the peak of %v is above the bound of %v", usage.Peak, record.Bound)
	case usage.LimitEvents != 0:
		return fmt.Errorf("the run had %d limit events", usage.LimitEvents)
	case underCgroup && usage.Peak <= 0:
		return errors.New("the cgroup reports no peak, so it did not hold the run")
	}
	return nil
}

func verifyOutputs(record *job.Record, result job.Result) error {
	switch {
	case result.Shortage != nil:
		return errors.New("the run claims both a result and a shortage")
	case result.Stdout.Path != "":
		return fmt.Errorf("standard output claims the path %q", result.Stdout.Path)
	case result.Outcome == job.Raised && len(result.Files) > 0 && record.IR.Notebook == nil:
		return errors.New("a program that raised has files to publish")
	case record.IR.Notebook != nil && len(result.Completed) != len(record.IR.Sources()):
		return fmt.Errorf("the run accounts for %d cells of %d", len(result.Completed), len(record.IR.Sources()))
	}
	unwritten := map[string]bool{}
	for _, path := range record.IR.Outputs {
		unwritten[record.IR.Place(path)] = true
	}
	for _, file := range result.Files {
		if !unwritten[file.Path] {
			return fmt.Errorf("%q is not a planned output, or is claimed twice", file.Path)
		}
		delete(unwritten, file.Path)
	}
	return nil
}

// measure returns the artifact that is really staged in a claimed one's place.
func measure(staged Staged, claimed job.Artifact) (job.Artifact, error) {
	file, err := staged.Open(claimed)
	if err != nil {
		return job.Artifact{}, err
	}
	defer file.Close()
	sum, size, err := digest.Read(file)
	return job.Artifact{Path: claimed.Path, Size: size, Digest: sum}, err
}

func describe(artifact job.Artifact) string {
	if artifact.Path == "" {
		return "standard output"
	}
	return artifact.Path
}
