package job

// Witness lets the publisher check a run without repeating it. Its size does
// not grow with the input.
type Witness struct {
	Scans   []ScanWitness   `json:"scans,omitempty"`
	Filters []FilterWitness `json:"filters,omitempty"`
	Groups  []GroupWitness  `json:"groups,omitempty"`
	TopKs   []TopKWitness   `json:"top_ks,omitempty"`
}

// ScanWitness accounts for the bytes of a planned scan that the program opened.
type ScanWitness struct {
	// Scan is an index into the program's scans.
	Scan int `json:"scan"`
	// Ranges are the [start, end) runs of bytes or chunks that were read, with neighbours merged.
	Ranges [][2]int64 `json:"ranges,omitempty"`
	Rows   int64      `json:"rows"`
	// Counts holds whatever else the relation's postcondition needs.
	Counts map[string]int64 `json:"counts,omitempty"`
}

// FilterWitness must satisfy Read = Kept + Dropped.
type FilterWitness struct {
	Read    int64 `json:"read"`
	Kept    int64 `json:"kept"`
	Dropped int64 `json:"dropped"`
}

// GroupWitness must satisfy Rows = SizeSum, with no more groups than rows.
type GroupWitness struct {
	Rows    int64 `json:"rows"`
	Groups  int64 `json:"groups"`
	SizeSum int64 `json:"size_sum"`
}

// TopKWitness must satisfy Length = min(K, Rows), with Keys in order.
type TopKWitness struct {
	K      int64 `json:"k"`
	Rows   int64 `json:"rows"`
	Length int64 `json:"length"`
	// Keys are prefixes of the first sort keys, encoded so that they compare as bytes.
	Keys [][]byte `json:"keys,omitempty"`
}
