package mcpserver

import (
	"net/http"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// idleTime is how long a session over HTTP outlives its last request.
const idleTime = 24 * time.Hour

// Handler serves one tenant over streamable HTTP. It must stand behind that tenant's token.
func Handler(stages Stages) http.Handler {
	server := New(stages)
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{
		JSONResponse: true, SessionTimeout: idleTime,
		// A page that rebinds its name has no token, and the check would refuse a proxy on the same host.
		DisableLocalhostProtection: true,
	})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet { // it would hold open a stream on which nothing is ever sent
			w.Header().Set("Allow", "POST, DELETE")
			http.Error(w, "this server sends no messages of its own", http.StatusMethodNotAllowed)
			return
		}
		handler.ServeHTTP(w, r)
	})
}
