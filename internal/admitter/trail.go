package admitter

import (
	"context"
	"errors"
	"io/fs"

	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/store"
)

// Recall gives a proposal the trail of the job that it continues, from the store and not from the submitter.
func Recall(ctx context.Context, objects store.Store, tenant string, proposal *job.Proposal) error {
	if proposal.After == "" {
		return nil
	}
	after := job.Ref{Tenant: tenant, ID: proposal.After}
	unusable := job.Declinef(job.Rejected, job.CodeRecordMismatch, "after names the job %.80q, and no cell is on record as having run under that id", after.ID).
		WithHint("name the last job that was published or raised, leave after out, or start a new session")
	if after.Validate() != nil {
		return unusable
	}
	verdict, err := store.ReadVerdict(ctx, objects, after)
	if errors.Is(err, fs.ErrNotExist) || err == nil && verdict.Report.Trail == nil {
		return unusable
	} else if err != nil {
		return err
	}
	proposal.Trail = verdict.Report.Trail
	return nil
}
