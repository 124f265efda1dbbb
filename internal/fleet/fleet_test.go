package fleet

import (
	"encoding/json"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/nats-io/nats.go"
	"go.opentelemetry.io/otel"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	"go.opentelemetry.io/otel/trace/noop"

	"github.com/skilleffect/skilleffect/client"
	"github.com/skilleffect/skilleffect/internal/discovery"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/mem"
	"github.com/skilleffect/skilleffect/schemas"
)

const (
	forever = "while True:\n    pass\n"
	// hungry needs more than a first lease gives.
	hungry = "text = 'x' * 30_000_000\nprint(len(text))\n"
)

func TestEveryOutcomeOnOneServer(t *testing.T) {
	s := testSettings(t)
	r := start(t, s, All)

	want(t, r.run("print(1"), job.Rejected, "syntax")
	want(t, r.run(strings.Repeat("(", 10_000)), job.Rejected, "nested")
	want(t, r.run(strings.Repeat("x = 1\n", 1_000_000)), job.Rejected, "limit")
	want(t, r.run("\uFEFFif True:\r\n    print(repr('''a\r\nb'''))\r\n"), job.Published, "'a\\nb'\n")
	want(t, r.run("import socket"), job.Abstained, "socket")
	want(t, r.run("print('before')\nopen('absent.txt').read()"), job.Raised, "before\n")

	verdict := r.run("text = open('in/a b.txt').read()\nprint(text * 40000)\n"+
		"with open('out.txt', 'w') as f:\n    f.write(text.upper())\n", "in/a b.txt", "abc")
	want(t, verdict, job.Published, "")
	report := verdict.Report
	if r.output(verdict, *report.Stdout) != strings.Repeat("abc", 40000)+"\n" ||
		len(report.Files) != 1 || report.Files[0].Path != "out.txt" || r.output(verdict, report.Files[0]) != "ABC" {
		t.Fatalf("wrong outputs: %+v", report)
	}
	if report.Peak <= 0 || report.Peak > report.Bound {
		t.Errorf("a peak of %v under a bound of %v", report.Peak, report.Bound)
	}

	r.stop()
	if left := filesUnder(filepath.Join(s.Data, "store", "v1", "staging")); len(left) > 0 {
		t.Errorf("staged files are left: %v", left)
	}
}

func TestAShortageGetsALargerLeaseUpToTheBudget(t *testing.T) {
	s := testSettings(t)
	verdict := start(t, s, All).run(hungry)
	want(t, verdict, job.Published, "30000000\n")
	attempts := verdict.Report.Attempts
	if len(attempts) < 2 || attempts[0].Bound >= verdict.Report.Bound {
		t.Fatalf("attempts: %+v", attempts)
	}

	s = testSettings(t)
	s.Budget = attempts[0].Bound + mem.MiB
	want(t, start(t, s, All).run(hungry), job.Failed, "capacity")
	s = testSettings(t)
	s.Budget = mem.MiB
	want(t, start(t, s, All).run("print(1)"), job.Abstained, "over-cap")
}

func TestJobsWaitTheirTurnAndCanBeCancelled(t *testing.T) {
	s := testSettings(t)
	s.Budget = start(t, testSettings(t), All).run("print(1)").Report.Bound * 3 / 2
	r := start(t, s, All)
	r.submit("hog", forever)
	// Until the hog has its lease a job may overtake it.
	for i := 0; ; i++ {
		verdict, err := r.Submit(t.Context(), fmt.Sprint("probe", i), client.Proposal{Source: "print(1)"}, 300*time.Millisecond)
		if must(t, err); verdict == nil {
			break
		} else if i == 20 {
			t.Fatal("jobs keep running beside one that fills the budget")
		}
	}
	r.submit("unwanted", forever)
	for i := range 5 {
		r.submit(fmt.Sprint("waiting", i), fmt.Sprintf("print(%d)", i))
	}
	want(t, r.run("print("), job.Rejected, "syntax") // a decline needs no lease

	for _, id := range []string{"unwanted", "hog"} {
		verdict, err := r.Cancel(t.Context(), id, time.Minute)
		must(t, err)
		want(t, verdict, job.Cancelled, "cancelled")
	}
	for i := range 5 {
		want(t, r.verdict(fmt.Sprint("waiting", i)), job.Published, fmt.Sprintln(i))
	}
}

func TestAnAcceptedJobSurvivesARestart(t *testing.T) {
	s := testSettings(t)
	s.NATS, s.Store = startNATS(t), t.TempDir()
	alone := start(t, s, Gateway)
	alone.submit("early", "print('kept')")
	alone.stop()

	want(t, start(t, s, All).verdict("early"), job.Published, "kept\n")
}

func TestAJobWithNoWorkerFailsAtItsDeadline(t *testing.T) {
	s := testSettings(t)
	s.QueueTimeout = 50 * time.Millisecond
	want(t, start(t, s, All&^Worker).run("print(1)"), job.Failed, "waited")
}

func TestTwoServersCannotShareTheirData(t *testing.T) {
	s := testSettings(t)
	r := start(t, s, All)
	if err := Run(t.Context(), s, All, nil); err == nil || !strings.Contains(err.Error(), "another server") {
		t.Fatalf("got %v", err)
	}
	if host, _, _ := net.SplitHostPort(Defaults().Listen); !net.ParseIP(host).IsLoopback() {
		t.Errorf("the default host is %s", host)
	}
	if found, err := discovery.Find(); err != nil || found.Server != r.Server || found.Token != r.Token {
		t.Errorf("found %+v, %v", found, err)
	}
}

func TestTheServersOwnInputs(t *testing.T) {
	s := testSettings(t)
	s.Inputs = t.TempDir()
	must(t, os.WriteFile(filepath.Join(s.Inputs, "shared.txt"), []byte("server's"), 0o600))
	r := start(t, s, All)
	const program = "print(open('shared.txt').read())"
	want(t, r.run(program), job.Published, "server's\n")
	want(t, r.run(program, "shared.txt", "mine"), job.Published, "mine\n")
	want(t, r.run("print(open('../shared.txt').read())"), job.Abstained, "outside")
	want(t, r.run("open('"+s.Inputs+"/new.txt', 'w')"), job.Abstained, "outside")
}

func TestTenantsCannotBeGivenTheServersSecretsAsInputs(t *testing.T) {
	s := testSettings(t)
	s.Tokens = filepath.Join(t.TempDir(), "tokens")
	must(t, os.WriteFile(s.Tokens, []byte("red 0123456789abcdef\n"), 0o600))
	for _, private := range []string{s.Tokens, s.Data} {
		s.Inputs = strings.TrimSuffix(private, "/tokens")
		wantRefusal(t, s, All, "every tenant could read "+private)
	}
}

func TestATokenThatCouldBeGuessedIsRefused(t *testing.T) {
	s := testSettings(t)
	t.Setenv(discovery.TokenVariable, "changeme")
	wantRefusal(t, s, All, "SKILLEFFECT_TOKEN: a token is at least 16")
}

func validate(t *testing.T, name string, message []byte) {
	t.Helper()
	text, err := schemas.Files.ReadFile("v1/" + name + ".schema.json")
	must(t, err)
	var schema jsonschema.Schema
	var value any
	must(t, json.Unmarshal(text, &schema))
	must(t, json.Unmarshal(message, &value))
	resolved, err := schema.Resolve(nil)
	must(t, err)
	if err := resolved.Validate(value); err != nil {
		t.Errorf("not a valid %s: %v\n%s", name, err, message)
	}
}

func TestAPlainNATSClient(t *testing.T) {
	s := testSettings(t)
	s.NATS = startNATS(t)
	r := start(t, s, All)
	conn, err := nats.Connect(s.NATS)
	must(t, err)
	defer conn.Close()
	traffic := make(chan *nats.Msg, 1000)
	_, err = conn.ChanSubscribe("skilleffect.>", traffic)
	must(t, err)

	ask := func(id, proposal string) *job.Verdict {
		verdicts, err := conn.SubscribeSync("skilleffect.verdicts.team." + id)
		must(t, err)
		_, err = conn.RequestMsg(&nats.Msg{
			Subject: "skilleffect.proposals.team", Header: nats.Header{"Skilleffect-Job": {id}}, Data: []byte(proposal),
		}, time.Minute)
		must(t, err)
		message, err := verdicts.NextMsg(time.Minute)
		must(t, err)
		var verdict job.Verdict
		must(t, json.Unmarshal(message.Data, &verdict))
		return &verdict
	}
	withInput := func(identity string) string {
		return `{"version": 1, "source": "open('a').read()", "inputs": [{"path": "a", "kind": "file", "size": 3, "identity": "` + identity + `"}]}`
	}
	r.run("open('a').read()", "a", "abc") // uploaded by another tenant
	want(t, ask("garbage", "print(1)"), job.Rejected, "malformed-proposal")
	want(t, ask("foreign", withInput(job.DigestOf([]byte("abc")))), job.Rejected, "not in the store")
	want(t, ask("local", withInput("local:1:2:3")), job.Rejected, "not a digest")
	first := ask("answer", `{"version": 1, "source": "print(6 * 7)"}`)
	want(t, first, job.Published, "42\n")
	if again := ask("answer", `{"version": 1, "source": "print(6 * 7)"}`); !again.DecidedAt.Equal(first.DecidedAt) {
		t.Errorf("the same id got a second verdict")
	}
	r.run(hungry)

	must(t, conn.Flush())
	schemaOf := map[string]string{"proposals": "proposal", "returned": "order", "admitted": "order", "staged": "staged", "verdicts": "verdict"}
	seen := map[string]bool{}
	for len(traffic) > 0 {
		if message := <-traffic; json.Valid(message.Data) && !strings.HasPrefix(message.Subject, "skilleffect.history.") {
			lane := strings.Split(message.Subject, ".")[1]
			validate(t, schemaOf[lane], message.Data)
			seen[lane] = true
		}
	}
	if len(seen) != len(schemaOf) {
		t.Errorf("saw messages only on %v", seen)
	}
	for _, path := range filesUnder(filepath.Join(s.Data, "store", "v1", "manifests")) {
		manifest, err := os.ReadFile(path)
		must(t, err)
		validate(t, "manifest", manifest)
	}
}

func TestAJobIsOneTrace(t *testing.T) {
	spans := tracetest.NewSpanRecorder()
	otel.SetTracerProvider(sdktrace.NewTracerProvider(sdktrace.WithSpanProcessor(spans)))
	defer otel.SetTracerProvider(noop.NewTracerProvider())
	r := start(t, testSettings(t), All)
	verdict := r.run("print(open('a').read())", "a", "to upload")
	r.stop()

	var names []string
	for _, span := range spans.Ended() {
		if id := span.SpanContext().TraceID().String(); id != verdict.TraceID {
			t.Errorf("%s is in trace %s, and the manifest names %s", span.Name(), id, verdict.TraceID)
		}
		names = append(names, span.Name())
	}
	for _, name := range []string{"submit", "check", "lease wait", "execute", "verify", "commit"} {
		if !slices.Contains(names, name) {
			t.Errorf("%s is not among %q", name, names)
		}
	}
}
