package job

// Problem is the body of an HTTP answer that is neither a verdict nor a file.
type Problem struct {
	Error string `json:"error"`
	// Missing lists the digests to upload before submitting again.
	Missing []string `json:"missing,omitempty"`
}

// Digests asks which inputs the server lacks, and is also the answer.
type Digests struct {
	Digests []string `json:"digests"`
}
