package job

import "time"

// Seconds is a span of time in a message.
type Seconds float64

// Within returns s, or limit if s is unset or longer.
func (s Seconds) Within(limit time.Duration) time.Duration {
	if s <= 0 || float64(s) >= limit.Seconds() {
		return limit
	}
	return max(time.Duration(float64(s)*float64(time.Second)).Round(time.Millisecond), time.Millisecond)
}

// Deadlines shorten the server's time limits for one job.
type Deadlines struct {
	// QueueTimeout is how long the job may wait for an attempt to start.
	QueueTimeout Seconds `json:"queue_timeout_seconds,omitempty"`
	// Timeout is how long an attempt may run.
	Timeout Seconds `json:"timeout_seconds,omitempty"`
}
