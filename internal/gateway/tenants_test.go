package gateway_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/skilleffect/skilleffect/client"
	"github.com/skilleffect/skilleffect/internal/job"
)

const (
	private = "account,balance\n1,99\n"
	reads   = "print(open('private.csv').read())"
)

func readingProposal(t *testing.T) (client.Input, string) {
	input, err := client.Describe("private.csv", strings.NewReader(private))
	must(t, err)
	body, err := json.Marshal(client.Proposal{Version: 1, Source: reads, Inputs: []client.Input{input}})
	must(t, err)
	return input, string(body)
}

// work gives a tenant an input, an output, an abstention and a running job.
func work(u user) {
	input, proposal := readingProposal(u.t)
	must(u.t, u.Upload(u.t.Context(), input, strings.NewReader(private)))
	u.expect("PUT /v1/jobs/done?wait=1m", proposal, 200, `"published"`)
	u.expect("PUT /v1/jobs/cell?wait=1m", `{"version": 1, "notebook": true, "source": "x = 1"}`, 200, `"trail"`)
	u.run("declined", "import socket")
	u.spin("running")
}

func TestAnotherTenantsWorkChangesNoAnswer(t *testing.T) {
	_, red, blue := whole(t)
	input, proposal := readingProposal(t)
	probes := map[string]string{
		"POST /v1/inputs/missing": fmt.Sprintf(`{"digests": [%q]}`, input.Identity), "PUT /v1/inputs/" + input.Identity: "a guess",
		"POST /v1/check": proposal, "POST /v1/jobs": proposal,
		"GET /v1/outputs/" + job.DigestOf([]byte(private+"\n")): "", "GET /v1/outputs/" + input.Identity: "",
		"GET /v1/jobs": "", "GET /v1/jobs?q=private": "", "GET /v1/jobs?state=unfinished": "", "GET /v1/abstentions": "", "GET /v1/status": "",
	}
	for _, id := range []string{"done", "declined", "running"} {
		probes["PUT /v1/jobs/"+id] = proposal
		probes["GET /v1/jobs/"+id], probes["GET /v1/jobs/"+id+"/detail"], probes["POST /v1/jobs/"+id+"/resubmit"] = "", "", ""
	}
	probes["POST /v1/check?after"] = `{"version": 1, "cells": ["x = 1"], "after": "cell", "source": "x"}`
	observe := func() map[string]string {
		answers := map[string]string{}
		for line, body := range probes {
			got := blue.do(line, body)
			got.header.Del("Date")
			answers[line] = fmt.Sprint(got)
		}
		for _, line := range guarded() {
			answers[line+" for red"] = blue.expect(line+"?tenant=red", "", 403, "").body
		}
		return answers
	}
	before := observe()
	work(red)
	if diff := cmp.Diff(before, observe()); diff != "" {
		t.Errorf("blue can tell what red did:\n%s", diff)
	}
	red.expect("GET /v1/outputs/"+job.DigestOf([]byte(private+"\n")), "", 200, private) // the probes do name red's things

	// What is left would change blue's own answers: ids are each tenant's own.
	blue.expect("POST /v1/jobs/running/cancel?wait=1m", "", 200, `"tenant":"blue"`)
	if verdict := blue.run("done", "print('mine')"); string(verdict.Stdout) != "mine\n" {
		t.Errorf("blue got %+v", verdict)
	}
	red.expect("GET /v1/jobs/running?wait=100ms", "", 202, "")
	red.expect("GET /v1/jobs/done/detail", "", 200, reads)
}

func TestOnlyAnOperatorSeesThePoolAndActsForOthers(t *testing.T) {
	operator, red, _ := whole(t)
	work(red)
	own, err := red.Status(t.Context())
	must(t, err)
	if own.Pool != nil || len(own.Leases) == 0 || own.Leases[len(own.Leases)-1] != (client.HeldLease{Job: job.Ref{Tenant: "red", ID: "running"}, State: "running", Bytes: own.Leases[len(own.Leases)-1].Bytes}) {
		t.Errorf("red sees %+v", own)
	}
	all, err := operator.Status(t.Context())
	must(t, err)
	if pool := all.Pool; pool == nil || pool.Leased == 0 || pool.Budget < pool.Leased || len(pool.Samples) == 0 || len(pool.Workers) != 1 ||
		all.Leases[len(all.Leases)-1].Worker != pool.Workers[0].Name || all.Queues[2].Tenants["red"] == 0 {
		t.Errorf("the operator sees %+v and %+v", all, all.Pool)
	}

	if got := operator.ids(client.Query{}); got != "" {
		t.Errorf("the operator's own jobs are %q", got)
	}
	location := operator.expect("GET /v1/jobs/running?tenant=red", "", 202, "").header.Get("Location")
	operator.Tenant = "red"
	if got := operator.ids(client.Query{}); got != "running declined cell done" {
		t.Errorf("red's jobs are %q", got)
	}
	_, err = operator.Cancel(t.Context(), "running", time.Minute)
	must(t, err)
	operator.expect("GET "+location, "", 200, `"outcome":"cancelled"`)
}
