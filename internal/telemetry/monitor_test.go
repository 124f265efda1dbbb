package telemetry

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestAProcessIsReadyOnlyBetweenItsStartAndItsDrain(t *testing.T) {
	var monitor Monitor
	want := func(status int, body string) {
		t.Helper()
		got := httptest.NewRecorder()
		if monitor.readiness(got, httptest.NewRequest(http.MethodGet, "/readyz", nil)); got.Code != status || got.Body.String() != body+"\n" {
			t.Errorf("got %d and %q, want %d and %q", got.Code, got.Body, status, body)
		}
	}
	want(http.StatusServiceUnavailable, "starting or draining")
	var fault error
	unready := monitor.Ready(Probes{"nats": func(context.Context) error { return nil }, "store": func(context.Context) error { return fault }})
	want(http.StatusOK, "ok")
	fault = errors.New("an error that names an address")
	want(http.StatusServiceUnavailable, "cannot reach store")
	unready()
	want(http.StatusServiceUnavailable, "starting or draining")
}
