package job

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
	"testing"
)

func TestMalformedProposalsAreRejectedWithTheCause(t *testing.T) {
	for body, cause := range map[string]string{
		``:                                         "unexpected end",
		`print(1)`:                                 "invalid character",
		`{"version":1,"source":"\udcff"}`:          "not UTF-8",
		`null`:                                     "version is 0",
		`{"version":2,"code":""}`:                  "version is 2",
		`{"version":1}`:                            "no source",
		`{"version":1,"source":null}`:              "no source",
		`{"version":1,"source":3}`:                 "source of type string",
		`{"version":1,"source":"","cap":1}`:        `unknown field "cap"`,
		`{"version":1,"source":""} {}`:             "after top-level value",
		"{\"version\":1,\"source\":\"\xff\"}":      "not UTF-8",
		strings.Repeat("[", 100_000):               "depth",
		strings.Repeat(" ", MaxProposalBytes+1):    "the limit is",
		`{"version":1,"source":"","cap_bytes":-1}`: "negative",
	} {
		_, err := DecodeProposal([]byte(body))
		if decline := (*Decline)(nil); !errors.As(err, &decline) || decline.Outcome != Rejected || !strings.Contains(err.Error(), cause) {
			t.Errorf("%.40q: got %v, want a rejection with %q", body, err, cause)
		}
	}
}

func TestLongListsAreRefusedBeforeTheyAreBuilt(t *testing.T) {
	list := "[" + strings.Repeat("{},", 2*maxListLength) + "{}]"
	for _, fields := range []string{`"inputs":` + list + `,"inputs":[]`, `"record":{"ir":{"scans":` + list + `}}`} {
		body := []byte(`{"version":1,"source":"",` + fields + "}")
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := DecodeProposal(body)
		runtime.ReadMemStats(&after)
		if used := after.TotalAlloc - before.TotalAlloc; !strings.Contains(fmt.Sprint(err), "limit: a list") || used > uint64(4*len(body)) {
			t.Errorf("%.30s: got %v after allocating %d bytes", fields, err, used)
		}
	}
}

func TestAProposalReadsTheSameHoweverItWasSaved(t *testing.T) {
	proposal, err := DecodeProposal([]byte("\uFEFF{\r\n\"version\": 1,\r\n\"source\": \"\\ud83d\\ude00\\\\udcff\"}\r\n"))
	if err != nil || proposal.Source != `😀\udcff` {
		t.Fatalf("got %+v, %v", proposal, err)
	}
}

func TestNamesAreSafeInSubjectsAndKeys(t *testing.T) {
	for _, name := range []string{"", "a.b", "a*b", "a>b", "a b", "a/b", "a\nb", "aéb", strings.Repeat("a", 65)} {
		if (Ref{"a", name}).Validate() == nil || (Ref{name, "a"}).Validate() == nil {
			t.Errorf("%q was accepted", name)
		}
	}
	if err := (Ref{"Team_1", NewID()}).Validate(); err != nil {
		t.Error(err)
	}
}
