package job

// Progress says how many bytes of the current pass over an input are done. A
// program may make many passes, or none.
type Progress struct {
	Done  int64 `json:"done"`
	Total int64 `json:"total"`
}
