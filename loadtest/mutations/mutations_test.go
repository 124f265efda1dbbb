package mutations

import (
	"context"
	"testing"

	"github.com/skilleffect/skilleffect/internal/checker"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/relations/registry"
)

func totals(t *testing.T, check Check, configurations int) (legal, altered int, wrong []string) {
	result, err := Run(t.Context(), check, t.TempDir(), 1, configurations)
	if err != nil {
		t.Fatal(err)
	}
	for _, tally := range result.Tallies {
		if tally.Kind == Legal {
			legal += tally.Right
		} else {
			altered += tally.Right
		}
	}
	return legal, altered, result.Wrong
}

func TestLegalRecordsAreAcceptedAndAlteredOnesRejected(t *testing.T) {
	legal, altered, wrong := totals(t, checker.New(registry.Relations(), registry.Library()).Check, 8)
	if wrong != nil || legal < 200 || altered < 5000 {
		t.Errorf("%d accepted and %d rejected; wrong: %q", legal, altered, wrong[:min(len(wrong), 3)])
	}
}

func TestATrustingCheckerIsCaught(t *testing.T) {
	legal, altered, wrong := totals(t, func(_ context.Context, proposal *job.Proposal, _ checker.Snapshot) (*job.Record, error) {
		return proposal.Record, nil
	}, 1)
	if legal == 0 || altered != 0 || len(wrong) < legal {
		t.Errorf("%d accepted, %d rejected and %d wrong", legal, altered, len(wrong))
	}
}
