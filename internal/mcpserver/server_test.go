package mcpserver_test

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skilleffect/skilleffect/internal/fileio"
	"github.com/skilleffect/skilleffect/internal/local"
	"github.com/skilleffect/skilleffect/internal/mcpserver"
	"github.com/skilleffect/skilleffect/internal/mcpserver/mcptest"
	"github.com/skilleffect/skilleffect/internal/mem"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// serve returns a directory that holds the table, and a way to start sessions in it.
func serve(t *testing.T, limit mem.Bytes) (dir string, connect func() mcptest.Agent) {
	dir, err := os.MkdirTemp(fileio.DefaultDir(), "mcp")
	must(t, err)
	t.Cleanup(func() { os.RemoveAll(dir) })
	must(t, os.WriteFile(filepath.Join(dir, "t.csv"), []byte(mcptest.Table), 0o600))
	service, err := local.Open(dir, local.Settings{Cap: limit, Timeout: time.Minute})
	must(t, err)
	t.Cleanup(func() { must(t, service.Close()) })
	server := mcpserver.New(service)
	return dir, func() mcptest.Agent {
		ours, theirs := mcp.NewInMemoryTransports()
		_, err := server.Connect(t.Context(), ours, nil)
		must(t, err)
		return mcptest.Connect(t, theirs)
	}
}

func TestAnalysis(t *testing.T) {
	dir, connect := serve(t, 0)
	agent := connect()
	agent.Analyse()
	if _, err := os.Stat(filepath.Join(dir, "sums.csv")); err != nil {
		t.Error(err)
	}
	agent.Run("k = 1", "[no output]")
	agent.Run("k = 2\nopen('b.bin', 'w').write('other')", "output-exists")
	agent.Run("k", "1\n")
	agent.Call("run_python", map[string]any{"code": json.RawMessage(`"'\ud800'"`)}, "surrogate")
	connect().Run("k", "NameError")
}

func TestDescriptionFitsAPrompt(t *testing.T) {
	_, connect := serve(t, 0)
	agent := connect()
	listed, err := agent.ListTools(t.Context(), nil)
	must(t, err)
	text := listed.Tools[2].Description
	if t.Log(text); len(text) > 2048 || !strings.Contains(text, "read_parquet") || !strings.Contains(text, "itertools") {
		t.Errorf("the description has %d bytes", len(text))
	}
	reference, err := agent.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: "skilleffect://reference"})
	if must(t, err); !strings.Contains(reference.Contents[0].Text, " value_counts ") {
		t.Error("the reference lacks the methods")
	}
}

func TestCallsAtOnceTakeTurns(t *testing.T) {
	_, connect := serve(t, 24*mem.MiB)
	agent := connect()
	agent.Run("n = 0", "")
	var calls sync.WaitGroup
	for range 6 {
		calls.Go(func() { agent.Run("n += 1", "[no output]") })
		calls.Go(func() { agent.Call("inspect_file", map[string]any{"path": "t.csv"}, "3 rows") })
	}
	calls.Wait()
	agent.Run("n", "6\n")
}

func TestACancelledCellIsForgotten(t *testing.T) {
	_, connect := serve(t, 0)
	agent := connect()
	agent.Run("n = 1", "")
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	if _, err := agent.CallTool(ctx, &mcp.CallToolParams{Name: "run_python", Arguments: map[string]any{"code": "while True:\n    n = 2"}}); err == nil {
		t.Fatal("an endless loop ended")
	}
	agent.Run("n", "1\n")
}

func TestTheIdlestSessionMakesRoom(t *testing.T) {
	_, connect := serve(t, 0)
	active, idle := connect(), connect()
	for range 255 {
		active.Call("check_python", map[string]any{"code": ""}, "accepted")
		connect()
	}
	_ = idle.Wait() // it returns once the server has closed the session
	active.Run("1", "1\n")
}
