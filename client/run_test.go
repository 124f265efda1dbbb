package client

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"path"
	"strings"
	"testing"
)

// script serves one step for each request, and fails the test unless all are used.
func script(t *testing.T, steps ...func(http.ResponseWriter, *http.Request)) *Client {
	left := make(chan http.HandlerFunc, len(steps))
	for _, step := range steps {
		left <- step
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		select {
		case step := <-left:
			step(w, r)
		default:
			t.Errorf("one request too many: %s %s", r.Method, r.URL)
			w.WriteHeader(http.StatusTeapot)
		}
	}))
	t.Cleanup(func() {
		if server.Close(); len(left) > 0 {
			t.Errorf("%d requests never came", len(left))
		}
	})
	return &Client{Server: server.URL}
}

func answer(t *testing.T, request string, status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if ok, _ := path.Match(request, r.Method+" "+r.URL.Path); !ok {
			t.Errorf("got %s %s, want %s", r.Method, r.URL, request)
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

const published = `{"version": 1, "report": {"outcome": "published"}}`

func TestRunUploadsOnlyWhatIsMissingAndOutlastsAnOutage(t *testing.T) {
	known, _ := Describe("known", strings.NewReader("1"))
	lacking, _ := Describe("lacking", strings.NewReader("2"))
	twin, _ := Describe("twin", strings.NewReader("2"))
	c := script(t,
		answer(t, "PUT /v1/jobs/*", 424, `{"missing": ["`+lacking.Identity+`"]}`),
		answer(t, "PUT /v1/inputs/"+lacking.Identity, 204, ""),
		func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		answer(t, "PUT /v1/jobs/*", 202, "{}"),
		answer(t, "GET /v1/jobs/*", 502, "<html>"),
		answer(t, "GET /v1/jobs/*", 200, published))
	verdict, err := c.Run(t.Context(), Proposal{Inputs: []Input{known, lacking, twin}}, func(Input) (io.ReadCloser, error) {
		return io.NopCloser(strings.NewReader("2")), nil
	})
	if err != nil || verdict.Report.Outcome != Published {
		t.Fatalf("got %+v, %v", verdict, err)
	}
}

func TestRunSubmitsAgainToAServerThatLostTheJob(t *testing.T) {
	c := script(t,
		answer(t, "PUT /v1/jobs/*", 202, "{}"),
		answer(t, "GET /v1/jobs/*", 404, "{}"),
		answer(t, "PUT /v1/jobs/*", 200, published))
	if verdict, err := c.Run(t.Context(), Proposal{}, nil); err != nil || verdict.Report.Outcome != Published {
		t.Fatalf("got %+v, %v", verdict, err)
	}
}

func TestRunCancelsTheJobWhenItsContextEnds(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	c := script(t,
		func(_ http.ResponseWriter, r *http.Request) { cancel(); <-r.Context().Done() },
		answer(t, "POST /v1/jobs/*/cancel", 202, "{}"))
	if _, err := c.Run(ctx, Proposal{}, nil); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
}

func TestRunDoesNotRepeatARefusal(t *testing.T) {
	c := script(t, answer(t, "PUT /v1/jobs/*", 429, `{"error": "full"}`))
	if _, err := c.Run(t.Context(), Proposal{}, nil); err == nil || err.Error() != "full" {
		t.Fatalf("got %v", err)
	}
	if _, err := c.Run(t.Context(), Proposal{Args: []string{"\xff"}}, nil); err == nil || !strings.Contains(err.Error(), "UTF-8") {
		t.Fatalf("got %v", err)
	}
}

func TestRunWaitsOutARateLimit(t *testing.T) {
	c := script(t,
		answer(t, "PUT /v1/jobs/*", 429, `{"reason": "rate"}`),
		answer(t, "PUT /v1/jobs/*", 429, `{"reason": "busy"}`),
		answer(t, "PUT /v1/jobs/*", 200, published))
	if verdict, err := c.Run(t.Context(), Proposal{}, nil); err != nil || verdict.Report.Outcome != Published {
		t.Fatalf("got %+v, %v", verdict, err)
	}
}
