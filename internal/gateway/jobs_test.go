package gateway_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/alicebob/miniredis/v2"
	"github.com/nats-io/nats-server/v2/server"

	"github.com/skilleffect/skilleffect/client"
	"github.com/skilleffect/skilleffect/internal/fleet"
	"github.com/skilleffect/skilleffect/internal/fleet/fleettest"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/store"
)

func states(detail *client.Detail) (all []client.State) {
	for _, step := range detail.Timeline {
		all = append(all, step.State)
	}
	return all
}

func TestCheckGivesThePlanOfARunAndMakesNoJob(t *testing.T) {
	_, red, _ := whole(t)
	program := client.Program{Source: reads, Files: client.Files{"private.csv": client.FromString(private)}, Cap: 1 << 50}
	checked, err := red.Check(t.Context(), program)
	must(t, err)
	if len(checked.Plan.Scans) != 1 || checked.Plan.Cap > 1<<40 || red.ids(client.Query{}) != "" {
		t.Errorf("got %+v with %+v", checked, checked.Plan)
	}
	result, err := red.Execute(t.Context(), program)
	if must(t, err); result.Bound != checked.Bound {
		t.Errorf("the check gave %v, and the run %v", checked.Bound, result.Bound)
	}
	_, err = red.Check(t.Context(), client.Program{Source: "\nimport socket"})
	if decline, ok := errors.AsType[*client.Decline](err); !ok || decline.Outcome != client.Abstained || decline.Diagnostics[0].Line != 2 {
		t.Errorf("got %v", err)
	}
	red.expect("POST /v1/check", "print(1)", 200, "malformed-proposal")
}

func TestAJobShowsItsSourcePlanTimelineAndVerdict(t *testing.T) {
	_, red, _ := whole(t)
	work(red)
	red.run("hungry", "text = 'x' * 30_000_000\nprint(len(text))\n")
	red.expect("PUT /v1/jobs/garbage?wait=1m", "print(1)", 200, "rejected")
	show := func(id string) *client.Detail {
		detail, err := red.Show(t.Context(), id)
		must(t, err)
		return detail
	}
	once := []client.State{client.Queued, client.Waiting, client.Leased, client.Running, client.Publishing, client.Decided}
	for id, want := range map[string][]client.State{
		"done": once, "running": once[:4], "declined": {client.Queued, client.Decided}, "garbage": {client.Queued, client.Decided},
	} {
		if d := show(id); !slices.Equal(states(d), want) || d.State != want[len(want)-1] ||
			!slices.IsSortedFunc(d.Timeline, func(a, b client.Step) int { return a.At.Compare(b.At) }) {
			t.Errorf("%s is %s after %+v", id, d.State, d.Timeline)
		}
	}
	if d := show("done"); d.Proposal.Source != reads || d.Plan.Scans[0].Path != "private.csv" || d.Peak == 0 || d.Peak > d.Bound || string(d.Verdict.Stdout) != private+"\n" {
		t.Errorf("got %+v", d)
	}
	if d := show("hungry"); len(d.Timeline) != 3+3*len(d.Verdict.Report.Attempts) || d.Plan.Config.Heap < 30_000_000 {
		t.Errorf("got %v with %+v", states(d), d.Plan)
	}
	for query, want := range map[client.Query]string{
		{}: "garbage hungry running declined cell done", {Limit: 1}: "garbage", {State: "unfinished"}: "running", {State: "published"}: "hungry cell done",
		{Search: "PRIVATE.csv open"}: "done", {Search: "unsupported"}: "declined", {Search: "hung"}: "hungry", {Search: "private socket"}: "",
	} {
		if got := red.ids(query); got != want {
			t.Errorf("%+v gave %q, want %q", query, got, want)
		}
	}
	red.expect("GET /v1/abstentions", "", 200, `"jobs":6,"abstained":1`)
}

func TestResubmitRunsTheSameProposalAsANewJob(t *testing.T) {
	s := fleettest.Settings(t)
	red := connect(t, fleettest.Start(t, s, fleet.All), fleettest.Red)
	result, err := red.Execute(t.Context(), client.Program{Source: reads, Files: client.Files{"private.csv": client.FromString(private)}})
	must(t, err)
	first := result.Verdict.Job
	again, err := red.Resubmit(t.Context(), first.ID, "again", time.Minute)
	if must(t, err); again.Job.ID != "again" || again.Job.ProposalDigest != first.ProposalDigest || string(again.Stdout) != result.Stdout {
		t.Errorf("got %+v", again)
	}
	red.run("other", "pass")
	red.expect("POST /v1/jobs/again/resubmit?as=other", "", 409, "another proposal")

	objects, err := store.OpenDirectory(s.Data + "/store")
	must(t, err)
	must(t, objects.DeleteAll(t.Context(), store.InputKey("red", job.DigestOf([]byte(private)))))
	red.expect("POST /v1/jobs/again/resubmit", "", 424, "missing")
}

func TestEveryGatewayHasTheWholeHistory(t *testing.T) {
	broker, err := server.NewServer(&server.Options{Host: "127.0.0.1", Port: -1, JetStream: true, StoreDir: t.TempDir(), NoSigs: true, NoLog: true})
	must(t, err)
	broker.Start()
	t.Cleanup(func() { broker.Shutdown(); broker.WaitForShutdown() })
	if !broker.ReadyForConnections(time.Minute) {
		t.Fatal("NATS did not start")
	}
	s := fleettest.Settings(t)
	s.NATS, s.Redis, s.Store = broker.ClientURL(), "redis://"+miniredis.RunT(t).Addr(), t.TempDir()
	first := connect(t, fleettest.Start(t, s, fleet.All), fleettest.Red)
	for i := range 5 {
		first.run(fmt.Sprint(i), fmt.Sprintf("print(%d)", i))
	}
	gateways := []user{connect(t, fleettest.Start(t, s, fleet.Gateway), fleettest.Red), first}
	var ids []string
	for query := (client.Query{Limit: 2}); ; slices.Reverse(gateways) {
		page, err := gateways[0].List(t.Context(), query)
		must(t, err)
		for _, summary := range page.Jobs {
			ids = append(ids, summary.ID)
			gateways[1].expect("GET /v1/jobs/"+summary.ID+"/detail", "", 200, "print("+summary.ID+")")
		}
		if query.Before = page.Next; page.Next == "" {
			break
		}
		gateways[0].run(client.NewID(), "pass") // a newer job does not shift the pages
	}
	if got := strings.Join(ids, " "); got != "4 3 2 1 0" {
		t.Errorf("listed %q", got)
	}
}
