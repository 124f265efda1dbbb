package gateway

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"time"

	"github.com/skilleffect/skilleffect/internal/job"
)

// maxWait limits how long one request waits for a verdict.
const maxWait = time.Minute

// A call is a request whose tenant is known.
type call struct {
	http.ResponseWriter
	*http.Request
	Caller
	// share is that of the token's own tenant, whoever an operator acts for.
	share *share
}

// A Refusal is an error that is the caller's to mend.
type Refusal struct {
	Problem job.Problem
	// retryAfter is when a full queue should have room.
	retryAfter time.Duration
}

func (r *Refusal) Error() string { return r.Problem.Error }

func refuse(reason job.Reason, format string, args ...any) *Refusal {
	return &Refusal{Problem: job.Problem{Error: fmt.Sprintf(format, args...), Reason: reason}}
}

func invalid(err error) error {
	if err == nil {
		return nil
	}
	return refuse(job.ReasonInvalid, "%v", err)
}

func statusOf(reason job.Reason) int {
	switch reason {
	case job.ReasonInvalid:
		return http.StatusBadRequest
	case job.ReasonUnauthorized:
		return http.StatusUnauthorized
	case job.ReasonForbidden:
		return http.StatusForbidden
	case job.ReasonNotFound:
		return http.StatusNotFound
	case job.ReasonIDTaken:
		return http.StatusConflict
	case job.ReasonTooLarge:
		return http.StatusRequestEntityTooLarge
	case job.ReasonMismatch:
		return http.StatusUnprocessableEntity
	case job.ReasonMissing:
		return http.StatusFailedDependency
	case job.ReasonRate, job.ReasonBusy, job.ReasonQueueFull:
		return http.StatusTooManyRequests
	default:
		return http.StatusServiceUnavailable
	}
}

func (c call) query(name string) string { return c.URL.Query().Get(name) }

// target returns the job that a call names, a new one if none, and how long it will wait.
func (c call) target() (job.Ref, time.Duration, error) {
	ref := job.Ref{Tenant: c.Tenant, ID: cmp.Or(c.PathValue("id"), job.NewID())}
	wait, err := time.ParseDuration(cmp.Or(c.query("wait"), "0s"))
	if err != nil {
		return ref, 0, refuse(job.ReasonInvalid, "wait must be a duration such as 30s")
	}
	return ref, min(max(wait, 0), maxWait), invalid(ref.Validate())
}

func (c call) setHeader(name, value string) { c.ResponseWriter.Header().Set(name, value) }

func (c call) write(status int, body any) {
	c.setHeader("Content-Type", "application/json")
	// An answer is held in memory, so a caller that stops reading must not keep it there.
	controller := http.NewResponseController(c.ResponseWriter)
	_ = controller.SetWriteDeadline(time.Now().Add(maxSilence))
	c.WriteHeader(status)
	_ = json.NewEncoder(c.ResponseWriter).Encode(body) // the caller has gone
}

// reply answers with body, unless there is an error to return.
func (c call) reply(body any, err error) error {
	if err == nil {
		c.write(http.StatusOK, body)
	}
	return err
}

// answer replies with a verdict, or with what is known of a job that has none yet.
func (c call) answer(origin job.Origin, verdict *job.Verdict, err error) error {
	if verdict != nil || err != nil {
		return c.reply(verdict, err)
	}
	location := "/v1/jobs/" + origin.ID
	if c.query("tenant") != "" {
		location += "?tenant=" + origin.Tenant
	}
	c.setHeader("Location", location)
	c.write(http.StatusAccepted, origin)
	return nil
}

func (c call) fail(err error) {
	r, refused := errors.AsType[*Refusal](err)
	if !refused {
		if c.Context().Err() == nil {
			slog.ErrorContext(c.Context(), "a request failed", "route", c.Pattern, "tenant", c.Tenant, "error", err)
		}
		r = refuse(job.ReasonUnavailable, "the server cannot use its queue, ledger or store; its log has the cause")
	}
	switch r.Problem.Reason {
	case job.ReasonUnauthorized:
		c.setHeader("WWW-Authenticate", "Bearer")
	case job.ReasonRate, job.ReasonBusy:
		c.setHeader("Retry-After", "1")
	case job.ReasonQueueFull:
		c.setHeader("Retry-After", fmt.Sprint(int(r.retryAfter.Seconds())))
	}
	c.write(statusOf(r.Problem.Reason), r.Problem)
}
