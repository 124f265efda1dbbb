package job

import "slices"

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
