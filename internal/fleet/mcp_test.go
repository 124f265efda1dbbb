package fleet

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skilleffect/skilleffect/client"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/mcpserver/mcptest"
)

// bearer sends a token with each request.
type bearer string

func (b bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+string(b))
	return http.DefaultTransport.RoundTrip(r)
}

func TestMCPKeepsTenantsApart(t *testing.T) {
	const ours, theirs = "0123456789abcdef0123456789abcdef", "fedcba9876543210fedcba9876543210"
	s := testSettings(t)
	s.Inputs, s.Tokens = t.TempDir(), filepath.Join(t.TempDir(), "tokens")
	must(t, os.WriteFile(filepath.Join(s.Inputs, "t.csv"), []byte(mcptest.Table), 0o600))
	must(t, os.WriteFile(s.Tokens, []byte("ours "+ours+"\ntheirs "+theirs+"\n"), 0o600))
	server := start(t, s, All)
	connect := func(token bearer) mcptest.Agent {
		return mcptest.Connect(t, &mcp.StreamableClientTransport{Endpoint: server.Server + "/mcp", HTTPClient: &http.Client{Transport: token}})
	}
	agent, other := connect(ours), connect(theirs)
	agent.Analyse()

	file := agent.Run("secret = 7\nopen('s.txt', 'w').write('ours')", "[wrote s.txt").Files[0]
	connect(ours).Run("secret", "NameError")
	other.Run("open('s.txt')", "FileNotFoundError")
	if _, err := other.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: file.URI}); err == nil {
		t.Error("another tenant read the file")
	}
	for token, status := range map[bearer]int{ours: http.StatusOK, theirs: http.StatusNotFound, "wrong": http.StatusUnauthorized} {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, server.Server+"/mcp", strings.NewReader(`{"jsonrpc": "2.0", "id": "x", "method": "ping"}`))
		must(t, err)
		request.Header = http.Header{"Mcp-Session-Id": {agent.ID()}, "Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
		response, err := token.RoundTrip(request)
		must(t, err)
		if response.Body.Close(); response.StatusCode != status {
			t.Errorf("the session answered %d to the token %.4s, want %d", response.StatusCode, token, status)
		}
	}
}

func TestAfterIsBelievedOnlyFromTheStore(t *testing.T) {
	server := start(t, testSettings(t), All)
	run := func(id string, proposal client.Proposal) *client.Verdict {
		_, err := server.Submit(t.Context(), id, proposal, 0)
		must(t, err)
		return server.verdict(id)
	}
	const first, other = "a = 1\n1 / 0\na = 2", "a = 1\n1 / 1\na = 2"
	want(t, run("first", client.Proposal{Source: first, Notebook: true}), job.Raised, "")
	want(t, run("next", client.Proposal{Source: "a", Cells: []string{first}, After: "first"}), job.Published, "1\n")
	want(t, run("whole", client.Proposal{Source: "a", Cells: []string{other}}), job.Published, "2\n")
	want(t, run("swapped", client.Proposal{Source: "a", Cells: []string{other}, After: "first"}), job.Rejected, "ran other cells")
	want(t, run("unknown", client.Proposal{Source: "a", Cells: []string{first}, After: "never"}), job.Rejected, "no cell is on record")
}
