package ops

import (
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/skilleffect/skilleffect/client"
)

// A tenant is a plain NATS client.
type tenant struct {
	*nats.Conn
	t        *testing.T
	name     string
	verdicts *nats.Subscription
	refusals chan error
}

func logIn(t *testing.T, address string, c certificates, user, password string) tenant {
	refusals := make(chan error, 100)
	conn, err := nats.Connect(address, nats.UserInfo(user, password), nats.Secure(&tls.Config{RootCAs: c.pool}),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { refusals <- err }))
	must(t, err)
	t.Cleanup(conn.Close)
	verdicts, err := conn.SubscribeSync("skilleffect.verdicts." + user + ".*")
	must(t, err)
	must(t, conn.Flush())
	return tenant{conn, t, user, verdicts, refusals}
}

// proposal is a job that prints its tenant's name.
func (n tenant) proposal(id string) *nats.Msg {
	return &nats.Msg{
		Subject: "skilleffect.submit." + n.name, Header: nats.Header{"Skilleffect-Job": {id}},
		Data: fmt.Appendf(nil, `{"version": 1, "source": "print('%s')"}`, n.name),
	}
}

func (n tenant) submit(proposal *nats.Msg) (receipt string) {
	reply, err := n.RequestMsg(proposal, time.Minute)
	must(n.t, err)
	return string(reply.Data)
}

// wantVerdict reads on to the verdict of a job. All on the way must be this tenant's.
func (n tenant) wantVerdict(id string) {
	n.t.Helper()
	for {
		message, err := n.verdicts.NextMsg(time.Minute)
		must(n.t, err)
		var verdict client.Verdict
		must(n.t, json.Unmarshal(message.Data, &verdict))
		if wantOutput(n.t, &verdict, n.name+"\n"); verdict.Job.ID == id {
			return
		}
	}
}

func (n tenant) wantRefused(what string) {
	n.t.Helper()
	select {
	case err := <-n.refusals:
		if !errors.Is(err, nats.ErrPermissionViolation) {
			n.t.Errorf("%s gave %v", what, err)
		}
	case <-time.After(time.Minute):
		n.t.Fatalf("%s was not refused", what)
	}
}

func TestTheShippedNATSKeepsTenantsApart(t *testing.T) {
	const accepted = `{"status":202}`
	c := newCertificates(t)
	address, environment := startShippedNATS(t, c)
	start(t, environment, "serve")
	as := func(t *testing.T, name string) tenant { return logIn(t, address, c, name, name+password) }

	t.Run("a stranger is refused", func(t *testing.T) {
		if _, err := nats.Connect(address, nats.Secure(&tls.Config{RootCAs: c.pool})); !errors.Is(err, nats.ErrAuthorization) {
			t.Errorf("got %v", err)
		}
	})

	t.Run("only its own subjects are open", func(t *testing.T) {
		red := as(t, "red")
		for _, subject := range []string{
			"skilleffect.submit.blue", "skilleffect.proposals.red", "skilleffect.admitted.red", "skilleffect.staged.red",
			"skilleffect.verdicts.red.job", "$JS.API.STREAM.LIST", "$JS.API.DIRECT.GET.SKILLEFFECT_VERDICTS", "$SYS.REQ.SERVER.PING", "_INBOX.x",
		} {
			must(t, red.Publish(subject, nil))
			red.wantRefused("publishing to " + subject)
		}
		for _, subject := range []string{">", "skilleffect.verdicts.blue.*", "skilleffect.verdicts.*.*", "skilleffect.submit.*", "$JS.>"} {
			_, err := red.SubscribeSync(subject)
			must(t, err)
			red.wantRefused("subscribing to " + subject)
		}
	})

	t.Run("inboxes are its own", func(t *testing.T) {
		red, blue := as(t, "red"), as(t, "blue")
		inboxes, err := red.SubscribeSync("_INBOX.>")
		must(t, err)
		must(t, red.Flush())
		blue.submit(blue.proposal("first"))
		blue.wantVerdict("first")
		must(t, red.Flush())
		if pending, _, _ := inboxes.Pending(); pending > 0 {
			t.Errorf("red saw %d replies", pending)
		}
	})

	t.Run("a reply subject reaches nobody else", func(t *testing.T) {
		red, fleet := as(t, "red"), logIn(t, address, c, "fleet", password)
		traffic, err := fleet.SubscribeSync(">")
		must(t, err)
		must(t, fleet.Flush())
		targets := []string{"skilleffect.verdicts.blue.next", "skilleffect.staged.blue", "skilleffect.submit.blue", "$JS.API.STREAM.DELETE.SKILLEFFECT_STAGED"}
		for i, target := range targets {
			id := fmt.Sprint("reply-", i)
			replying, tracing := red.proposal(id), red.proposal(id)
			replying.Reply = target
			tracing.Header.Set("Nats-Trace-Dest", target)
			must(t, errors.Join(red.PublishMsg(replying), red.PublishMsg(tracing)))
			red.submit(red.proposal(id)) // the server itself may have refused those two
			red.wantVerdict(id)
		}
		must(t, fleet.Flush())
		sawRed := false
		for pending, _, _ := traffic.Pending(); pending > 0; pending-- {
			message, err := traffic.NextMsg(time.Minute)
			must(t, err)
			if slices.Contains(targets, message.Subject) && message.Header.Get("Skilleffect-Job") != "first" {
				t.Errorf("the fleet got %q on %s", message.Data, message.Subject)
			}
			sawRed = sawRed || message.Subject == "skilleffect.staged.red"
		}
		if !sawRed {
			t.Error("the fleet's traffic was not seen")
		}
	})

	t.Run("the headers of JetStream mean nothing", func(t *testing.T) {
		red, blue := as(t, "red"), as(t, "blue")
		for i, header := range []nats.Header{
			{"Nats-Msg-Id": {"shared"}},
			{"Nats-Expected-Last-Msg-Id": {"none"}},
			{"Nats-Expected-Last-Subject-Sequence": {"77"}, "Nats-Expected-Last-Subject-Sequence-Subject": {"skilleffect.proposals.blue"}},
			{"Nats-Rollup": {"all"}},
			{"Skilleffect-Body": {"sha256:" + strings.Repeat("0", 64)}},
		} {
			id := fmt.Sprint("same-", i)
			header.Set("Skilleffect-Job", id)
			for _, n := range []tenant{red, blue} {
				proposal := n.proposal(id)
				proposal.Header = header
				if receipt := n.submit(proposal); receipt != accepted {
					t.Fatalf("with %v %s got %s", header, n.name, receipt)
				}
				n.wantVerdict(id)
			}
		}
	})

	t.Run("a job needs an id of its own", func(t *testing.T) {
		red := as(t, "red")
		for _, id := range []string{"", "../blue/job", "a.b", "*"} {
			if receipt := red.submit(red.proposal(id)); !strings.Contains(receipt, `"status":400`) {
				t.Errorf("%q got %s", id, receipt)
			}
		}
	})
}
