package mcpserver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skilleffect/skilleffect/internal/job"
)

const (
	outputPrefix = "skilleffect://outputs/"
	plainText    = "text/plain"
	// partBytes is the most of an output that one message carries.
	partBytes = 4 << 20
)

// Output names a standard output or a written file as a resource.
type Output struct {
	Path  string `json:"path,omitempty"`
	Size  int64  `json:"size_bytes"`
	URI   string `json:"uri"`
	Parts int64  `json:"parts" jsonschema:"the uri gives the first; add ?part=2 and so on for the rest"`
}

func outputOf(artifact job.Artifact) Output {
	return Output{artifact.Path, artifact.Size, outputPrefix + strings.TrimPrefix(artifact.Digest, "sha256:"), partsOf(artifact.Size)}
}

func partsOf(size int64) int64 { return max((size+partBytes-1)/partBytes, 1) }

func (s *server) readOutput(ctx context.Context, request *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
	uri := request.Params.URI
	sum, number, _ := strings.Cut(strings.TrimPrefix(uri, outputPrefix), "?part=")
	part, err := strconv.ParseInt(cmp.Or(number, "1"), 10, 32)
	if err != nil || part < 1 || job.ValidateDigest("sha256:"+sum) != nil {
		return nil, mcp.ResourceNotFoundError(uri)
	}
	select {
	case s.reading <- struct{}{}:
		defer func() { <-s.reading }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	data, size, err := s.stages.ReadOutput(ctx, "sha256:"+sum, (part-1)*partBytes, partBytes+utf8.UTFMax)
	if errors.Is(err, fs.ErrNotExist) || err == nil && part > partsOf(size) {
		return nil, mcp.ResourceNotFoundError(uri)
	} else if err != nil {
		return nil, err
	}
	start := 0
	if part > 1 {
		start = boundary(data, 0)
	}
	data = data[start:boundary(data, min(len(data), partBytes))]
	contents := &mcp.ResourceContents{URI: uri, MIMEType: "application/octet-stream", Blob: data}
	if len(data) > 0 && utf8.Valid(data) { // the SDK sends empty text as no contents at all
		contents = &mcp.ResourceContents{URI: uri, MIMEType: plainText, Text: string(data)}
	}
	if part < partsOf(size) {
		contents.Meta = mcp.Meta{"next": fmt.Sprintf("%s%s?part=%d", outputPrefix, sum, part+1)}
	}
	return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{contents}}, nil
}

// boundary moves the end of a part past the character that it would split.
func boundary(data []byte, at int) int {
	for end := min(at+utf8.UTFMax-1, len(data)); at < end && !utf8.RuneStart(data[at]); {
		at++
	}
	return at
}
