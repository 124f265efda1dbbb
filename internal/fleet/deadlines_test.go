package fleet

import (
	"testing"
	"time"

	"github.com/skilleffect/skilleffect/client"
	"github.com/skilleffect/skilleffect/internal/job"
)

func TestAJobCanShortenItsDeadlinesAndNotLengthenThem(t *testing.T) {
	const endless = "while True: pass"
	for name, c := range map[string]struct {
		roles  Roles
		server time.Duration
		job    job.Deadlines
		text   string
	}{
		"a shorter wait": {All &^ Worker, time.Hour, job.Deadlines{QueueTimeout: 0.05}, "waited 50ms"},
		"a longer wait":  {All &^ Worker, 60 * time.Millisecond, job.Deadlines{QueueTimeout: 1e300}, "waited 60ms"},
		"a shorter run":  {All, time.Hour, job.Deadlines{Timeout: 0.05}, "timeout"},
	} {
		t.Run(name, func(t *testing.T) {
			s := testSettings(t)
			s.QueueTimeout = c.server
			r := start(t, s, c.roles)
			_, err := r.Submit(t.Context(), "job", client.Proposal{Source: endless, Deadlines: c.job}, 0)
			must(t, err)
			want(t, r.verdict("job"), job.Failed, c.text)
		})
	}
}

func TestTheWaitCountsFromSubmission(t *testing.T) {
	s := testSettings(t)
	s.QueueTimeout = 300 * time.Millisecond
	alone := start(t, s, Gateway)
	alone.submit("job", "print(1)")
	alone.stop()
	time.Sleep(s.QueueTimeout)
	want(t, start(t, s, All).verdict("job"), job.Failed, "waited")
}

func TestRetentionIsWrittenInHoursOrDays(t *testing.T) {
	for text, want := range map[string]string{"7d": "7d", "48h": "2d", "90m": "1h30m0s", "forever": "forever", "0": "", "0d": "", "-1d": "", "59m": "", "999999d": "", "week": ""} {
		var flag retentionFlag
		if err := flag.Set(text); (err != nil) != (want == "") || err == nil && flag.String() != want {
			t.Errorf("%q gives %v, %v; want %q", text, &flag, err, want)
		}
	}
}
