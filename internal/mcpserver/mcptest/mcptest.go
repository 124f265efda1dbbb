// Package mcptest holds what must be true of the MCP tools on every transport.
package mcptest

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/skilleffect/skilleffect/internal/mcpserver"
)

// Table is what the server must have as t.csv.
const Table = "g,x\na,1\nb,2\na,4\n"

// Agent is one session.
type Agent struct {
	*mcp.ClientSession
	T *testing.T
}

// Connect starts a session that ends with the test.
func Connect(t *testing.T, transport mcp.Transport) Agent {
	t.Helper()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), transport, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = session.Close() })
	return Agent{session, t}
}

// Call requires that the text of a tool's answer holds want.
func (a Agent) Call(tool string, arguments map[string]any, want string) *mcp.CallToolResult {
	a.T.Helper()
	answer, err := a.CallTool(a.T.Context(), &mcp.CallToolParams{Name: tool, Arguments: arguments})
	if err != nil {
		a.T.Fatal(err)
	}
	if text := answer.Content[0].(*mcp.TextContent).Text; !strings.Contains(text, want) {
		a.T.Fatalf("%s%v lacks %q:\n%.1000s", tool, arguments, want, text)
	}
	return answer
}

// Run is Call for a cell.
func (a Agent) Run(code, want string) (result mcpserver.Result) {
	a.T.Helper()
	answer := a.Call("run_python", map[string]any{"code": code}, want)
	encoded, _ := json.Marshal(answer.StructuredContent)
	if err := json.Unmarshal(encoded, &result); err != nil || answer.IsError == (result.Outcome == "published") {
		a.T.Fatalf("%v, error %v, in %.500s", err, answer.IsError, encoded)
	}
	return result
}

// Fetch reads all the parts of an output, and says whether all were text.
func (a Agent) Fetch(output mcpserver.Output) (whole string, isText bool) {
	a.T.Helper()
	isText, parts := true, int64(0)
	for uri := output.URI; uri != ""; parts++ {
		read, err := a.ReadResource(a.T.Context(), &mcp.ReadResourceParams{URI: uri})
		if err != nil {
			a.T.Fatal(err)
		}
		part := read.Contents[0]
		whole, isText = whole+part.Text+string(part.Blob), isText && len(part.Blob) == 0
		uri, _ = part.Meta["next"].(string)
	}
	if parts != output.Parts || int64(len(whole)) != output.Size {
		a.T.Fatalf("%+v came as %d bytes in %d parts", output, len(whole), parts)
	}
	return whole, isText
}

// Analyse goes through cells, declines, files and long output.
func (a Agent) Analyse() {
	a.Call("inspect_file", map[string]any{"path": "."}, `"t.csv" 16 bytes`)
	a.Call("inspect_file", map[string]any{"path": "t.csv"}, "pd.read_csv('t.csv')")
	a.Call("inspect_file", map[string]any{"path": "absent"}, "No such file")
	a.Call("inspect_file", map[string]any{"path": "../t.csv"}, "outside-path")
	a.Run("import pandas as pd\ndf = pd.read_csv('t.csv')\nlen(df)", "3\n")
	a.Run("p = 't.csv'\nk = 1 // 0\np = 'other'", `File "<cell 2>", line 2`)
	a.Call("check_python", map[string]any{"code": "open(p)"}, "reads t.csv")
	a.Run("df = None\nimport socket", "<cell 3>:2:8: unsupported")
	a.Run("df = None\nprint({'a', 'b'})", "this cell had no effect")
	written := a.Run("df.groupby('g').x.sum().to_csv('sums.csv')\n{}[open(p).read(1)]", "KeyError: 'g'")
	if sums, _ := a.Fetch(written.Files[0]); written.Cell != 3 || sums != "g,x\na,5\nb,2\n" {
		a.T.Errorf("cell %d wrote %q", written.Cell, sums)
	}
	a.Run("pd.read_csv('sums.csv').x.tolist()", "[5, 2]\n")
	a.Call("inspect_file", map[string]any{"path": "sums.csv"}, "2 rows")

	long := a.Run("for i in range(4300):\n    print(i, '€' * 333)", "bytes left out")
	var want strings.Builder
	for i := range 4300 {
		fmt.Fprintln(&want, i, strings.Repeat("€", 333))
	}
	if whole, isText := a.Fetch(*long.Whole); whole != want.String() || !isText || long.Whole.Parts != 2 || len(long.Stdout) > 17_000 {
		a.T.Errorf("%d bytes were shown, and the whole differs or is not text: %+v", len(long.Stdout), long.Whole)
	}
	binary := a.Run("for name, data in [('b.bin', b'\\xff'), ('e.bin', b'')]:\n    with open(name, 'wb') as f:\n        f.write(data)", "[wrote b.bin, 1 B]")
	for i, want := range []string{"\xff", ""} {
		if got, _ := a.Fetch(binary.Files[i]); got != want {
			a.T.Errorf("%s came as %q", binary.Files[i].Path, got)
		}
	}
	a.Call("run_python", map[string]any{"code": "print(len(open('sums.csv').read()))\ndf", "reset": true}, "12\nTraceback")
}
