package job

import (
	"context"
	"errors"
	"slices"
)

// NewReport starts the report of a job. Record is nil if the job was never checked.
func NewReport(outcome Outcome, by Stage, record *Record, diagnostics []Diagnostic) Report {
	report := Report{
		Version: Version, Outcome: outcome, DecidedBy: by,
		Relations: []string{}, Diagnostics: append([]Diagnostic{}, diagnostics...),
	}
	if record != nil {
		report.Bound = record.Bound
		for _, scan := range record.IR.Scans {
			report.Relations = append(report.Relations, scan.Relation)
		}
		slices.Sort(report.Relations)
		report.Relations = slices.Compact(report.Relations)
	}
	return report
}

// AsDecline says how err ends a job. An error that is not a Decline or a
// cancellation is a failure of the infrastructure.
func AsDecline(err error) *Decline {
	if decline, ok := errors.AsType[*Decline](err); ok {
		return decline
	}
	if errors.Is(err, context.Canceled) {
		return Declinef(Cancelled, CodeCancelled, "the job was interrupted")
	}
	return Declinef(Failed, CodeInfrastructure, "%v", err)
}
