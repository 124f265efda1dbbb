package engine

import "github.com/skilleffect/skilleffect/internal/job"

// maxWitnesses bounds each list in a witness. Later entries are added to the last.
const maxWitnesses = 32

// Witness accounts for the filters, groupings and top-ks run so far.
func (s *Session) Witness() job.Witness { return s.witness }

func (s *Session) witnessFilter(w job.FilterWitness) {
	if len(s.witness.Filters) < maxWitnesses {
		s.witness.Filters = append(s.witness.Filters, w)
		return
	}
	last := &s.witness.Filters[maxWitnesses-1]
	last.Read, last.Kept, last.Dropped = last.Read+w.Read, last.Kept+w.Kept, last.Dropped+w.Dropped
}

func (s *Session) witnessGroups(w job.GroupWitness) {
	if len(s.witness.Groups) < maxWitnesses {
		s.witness.Groups = append(s.witness.Groups, w)
		return
	}
	last := &s.witness.Groups[maxWitnesses-1]
	last.Rows, last.Groups, last.SizeSum = last.Rows+w.Rows, last.Groups+w.Groups, last.SizeSum+w.SizeSum
}

// witnessTopK cannot add up entries, so past the limit it keeps the latest.
func (s *Session) witnessTopK(w job.TopKWitness) {
	s.witness.TopKs = append(s.witness.TopKs[:min(len(s.witness.TopKs), maxWitnesses-1)], w)
}
