package queue

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/skilleffect/skilleffect/internal/job"
)

func TestDepthsCountByStreamAndTenant(t *testing.T) {
	q := embed(t, t.TempDir())
	for _, ref := range []job.Ref{{Tenant: "a", ID: "1"}, {Tenant: "a", ID: "2"}, {Tenant: "b", ID: "1"}} {
		must(t, q.Propose(t.Context(), ref, []byte("{}")))
	}
	must(t, q.Stage(t.Context(), job.Staged{Job: job.Origin{Ref: job.Ref{Tenant: "c", ID: "1"}}}))
	got, err := q.Depths(t.Context())
	must(t, err)
	none := map[string]int{}
	want := []Depth{{"proposals", 3, map[string]int{"a": 2, "b": 1}}, {"returned", 0, none}, {"admitted", 0, none}, {"staged", 1, map[string]int{"c": 1}}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatal(diff)
	}
}
