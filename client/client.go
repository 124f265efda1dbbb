// Package client runs Python data programs on a SkillEffect server.
//
// [Client.Execute] runs a program with its files in one call, and a [Session]
// runs cells as a notebook does. Both return a [*Decline] when the server will
// not vouch for a result, which is the moment to use a sandbox of your own.
//
// The other methods follow the HTTP API one to one. For them a decline is a
// [Verdict], and an error means that the verdict is not known.
package client

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/skilleffect/skilleffect/internal/job"
)

// Client talks to one server. It is safe for concurrent use.
type Client struct {
	// Server is a URL such as http://127.0.0.1:7317.
	Server string
	Token  string
	// Tenant, if set, is the tenant that an operator's token acts for.
	Tenant string
	// HTTP, if set, sends the requests. A transport that adds traceparent makes each job part of your trace.
	HTTP *http.Client
}

// New returns a client of the server at a URL such as http://127.0.0.1:7317.
func New(server, token string) *Client { return &Client{Server: server, Token: token} }

// pooled keeps a connection for each of many concurrent jobs, where the default keeps two.
var pooled = sync.OnceValue(func() *http.Client {
	standard, ok := http.DefaultTransport.(*http.Transport)
	if !ok {
		return http.DefaultClient
	}
	transport := standard.Clone()
	transport.MaxIdleConns, transport.MaxIdleConnsPerHost = 0, 1024
	return &http.Client{Transport: transport}
})

// ErrNotText is returned for a proposal that JSON cannot carry.
var ErrNotText = errors.New("a source, argument or file name is not UTF-8")

// Error is a request that the server refused.
type Error struct {
	Status  int
	Reason  Reason
	Message string
	// RetryAfter is how long the server asks you to wait, with status 429.
	RetryAfter time.Duration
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
	if c.Tenant != "" {
		query := request.URL.Query()
		query.Set("tenant", c.Tenant)
		request.URL.RawQuery = query.Encode()
	}
	request.Header.Set("Authorization", "Bearer "+c.Token)
	return request, nil
}

// send returns a response that succeeded, or an *Error for one that did not.
func (c *Client) send(request *http.Request) (*http.Response, error) {
	response, err := cmp.Or(c.HTTP, pooled()).Do(request)
	if err != nil || response.StatusCode/100 == 2 {
		return response, err
	}
	defer response.Body.Close()
	problem := job.Problem{Error: "the server answered " + response.Status}
	_ = json.NewDecoder(io.LimitReader(response.Body, job.MaxProposalBytes)).Decode(&problem) // a proxy's page has no more to say
	seconds, _ := strconv.Atoi(response.Header.Get("Retry-After"))
	return nil, &Error{response.StatusCode, problem.Reason, problem.Error, time.Duration(seconds) * time.Second, problem.Missing}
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
