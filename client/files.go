package client

import (
	"bytes"
	"context"
	"io"
	"net/http"

	"github.com/skilleffect/skilleffect/internal/digest"
	"github.com/skilleffect/skilleffect/internal/job"
)

// Describe reads a file's bytes and returns the Input that puts them at path.
func Describe(path string, content io.Reader) (Input, error) {
	identity, size, err := digest.Read(content)
	return Input{Path: path, Kind: File, Size: size, Identity: identity}, err
}

// Missing returns those of the digests that the server lacks.
func (c *Client) Missing(ctx context.Context, digests []string) ([]string, error) {
	var missing job.Digests
	err := c.exchange(ctx, http.MethodPost, "inputs/missing", job.Digests{Digests: digests}, &missing)
	return missing.Digests, err
}

// Upload streams an input to the server, which keeps it only if it has the input's digest.
func (c *Client) Upload(ctx context.Context, input Input, content io.Reader) error {
	if err := job.ValidateDigest(input.Identity); err != nil {
		return err
	}
	// With no declared length, a file that changed size fails on its digest like any other change.
	request, err := c.request(ctx, http.MethodPut, "inputs/"+input.Identity, io.NopCloser(content))
	if err != nil {
		return err
	}
	response, err := c.send(request)
	if err != nil {
		return err
	}
	return response.Body.Close()
}

// Output opens one of a verdict's outputs. Reading it ends in an error, not
// io.EOF, unless the bytes are those that the manifest names.
func (c *Client) Output(ctx context.Context, verdict *Verdict, output Artifact) (io.ReadCloser, error) {
	if err := job.ValidateDigest(output.Digest); err != nil {
		return nil, err
	}
	var body io.ReadCloser
	switch {
	case output.Size == 0:
		body = http.NoBody
	case output.Path == "" && int64(len(verdict.Stdout)) == output.Size:
		body = io.NopCloser(bytes.NewReader(verdict.Stdout))
	default:
		request, err := c.request(ctx, http.MethodGet, "outputs/"+output.Digest, nil)
		if err != nil {
			return nil, err
		}
		response, err := c.send(request)
		if err != nil {
			return nil, err
		}
		body = response.Body
	}
	return struct {
		io.Reader
		io.Closer
	}{digest.Verified(body, output.Digest), body}, nil
}
