// Package client runs programs on a SkillEffect server over HTTP. A decline is
// a Verdict, not an error: an error means that the verdict is not known.
package client

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/skilleffect/skilleffect/internal/ir"
	"github.com/skilleffect/skilleffect/internal/job"
)

// The messages of the API. Their JSON forms are described in schemas/.
type (
	Proposal   = job.Proposal
	Input      = ir.Input
	Verdict    = job.Verdict
	Report     = job.Report
	Outcome    = job.Outcome
	Diagnostic = job.Diagnostic
	Artifact   = job.Artifact
)

// The kinds of Input.
const (
	File      = ir.File
	Listed    = ir.Listed
	Directory = ir.Directory
	Absent    = ir.Absent
)

// The outcomes of a job.
const (
	Published = job.Published
	Raised    = job.Raised
	Abstained = job.Abstained
	Rejected  = job.Rejected
	Failed    = job.Failed
	Cancelled = job.Cancelled
)

// Client talks to one server. It is safe for concurrent use.
type Client struct {
	// Server is a URL such as http://127.0.0.1:7317.
	Server string
	Token  string
	// HTTP replaces http.DefaultClient.
	HTTP *http.Client
}

// ErrNotText is returned for a proposal that JSON cannot carry.
var ErrNotText = errors.New("a source, argument or file name is not UTF-8")

// Error is a request that the server refused.
type Error struct {
	Status  int
	Message string
	// Missing lists the digests to upload before submitting again.
	Missing []string
}

func (e *Error) Error() string { return e.Message }

// NewID returns a job id that nobody can guess.
func NewID() string { return job.NewID() }

func (c *Client) request(ctx context.Context, method, path string, body io.Reader) (*http.Request, error) {
	request, err := http.NewRequestWithContext(ctx, method, strings.TrimRight(c.Server, "/")+"/v1/"+path, body)
	if err != nil || request.URL.Host == "" || !strings.HasPrefix(request.URL.Scheme, "http") {
		return nil, errors.New("the server's address must look like http://HOST:PORT")
	}
	request.Header.Set("Authorization", "Bearer "+c.Token)
	return request, nil
}

// send returns a response that succeeded, or an *Error for one that did not.
func (c *Client) send(request *http.Request) (*http.Response, error) {
	response, err := cmp.Or(c.HTTP, http.DefaultClient).Do(request)
	if err != nil || response.StatusCode/100 == 2 {
		return response, err
	}
	defer response.Body.Close()
	problem := job.Problem{Error: "the server answered " + response.Status}
	_ = json.NewDecoder(io.LimitReader(response.Body, job.MaxProposalBytes)).Decode(&problem) // a proxy's page has no more to say
	return nil, &Error{response.StatusCode, problem.Error, problem.Missing}
}

// exchange sends JSON and decodes the answer, unless that is "not yet".
func (c *Client) exchange(ctx context.Context, method, path string, question, answer any) error {
	var body bytes.Buffer
	if question != nil {
		if err := json.NewEncoder(&body).Encode(question); err != nil {
			return err
		}
	}
	request, err := c.request(ctx, method, path, &body)
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := c.send(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode == http.StatusAccepted {
		return err
	}
	return json.Unmarshal(data, answer)
}

func (c *Client) verdict(ctx context.Context, method, id, action string, wait time.Duration, question any) (*Verdict, error) {
	if err := job.ValidateName("job id", id); err != nil {
		return nil, err
	}
	var verdict *Verdict
	path := "jobs/" + id + action + "?wait=" + url.QueryEscape(wait.String())
	if err := c.exchange(ctx, method, path, question, &verdict); err != nil {
		return nil, err
	}
	if verdict != nil && verdict.Version != job.Version {
		return nil, fmt.Errorf("the server's verdict has version %d, and this client knows %d", verdict.Version, job.Version)
	}
	return verdict, nil
}

// Submit starts a job and waits up to wait for its verdict, which is nil if it
// has not come. Sending the same proposal under the same id again is harmless.
func (c *Client) Submit(ctx context.Context, id string, proposal Proposal, wait time.Duration) (*Verdict, error) {
	proposal.Version = cmp.Or(proposal.Version, job.Version)
	texts := slices.Concat([]string{proposal.Name, proposal.Source}, proposal.Args)
	for _, input := range proposal.Inputs {
		texts = append(texts, input.Path)
	}
	for _, text := range texts {
		if !utf8.ValidString(text) { // JSON would carry other text in its place
			return nil, fmt.Errorf("%w: %.60q", ErrNotText, text)
		}
	}
	return c.verdict(ctx, http.MethodPut, id, "", wait, proposal)
}

// Wait returns a job's verdict, or nil if there is none within wait. A job that
// the server does not know gives an *Error with status 404.
func (c *Client) Wait(ctx context.Context, id string, wait time.Duration) (*Verdict, error) {
	return c.verdict(ctx, http.MethodGet, id, "", wait, nil)
}

// Cancel ends a job that has no verdict yet, and then acts as Wait.
func (c *Client) Cancel(ctx context.Context, id string, wait time.Duration) (*Verdict, error) {
	return c.verdict(ctx, http.MethodPost, id, "/cancel", wait, nil)
}
