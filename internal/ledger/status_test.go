package ledger

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/mem"
)

func TestStatusListsLeasesLineAndWorkers(t *testing.T) {
	onEachServer(t, 10*mem.TiB, func(t *testing.T, p pool) {
		expect := func(want Status) {
			t.Helper()
			got, err := p.Status(t.Context())
			p.want(nil, err)
			if diff := cmp.Diff(&want, got); diff != "" {
				t.Fatal(diff)
			}
		}
		expect(Status{Budget: 10 * mem.TiB, Leases: []LeaseStatus{}, Line: []Waiter{}, Workers: []WorkerStatus{}})

		host, large := Host{Worker: "w", Slots: 2, Bytes: 9 * mem.TiB}, 3*mem.TiB+1
		p.offer(host)
		p.want(nil, p.Claim(t.Context(), p.try(nil, demand("z", large)), host, digest, large))
		p.try(nil, demand("y", 2))
		p.try(ErrWait, demand("x", 3))
		p.try(ErrWait, demand("w", 4))
		ref := func(id string) job.Ref { return job.Ref{Tenant: "a", ID: id} }
		expect(Status{
			Budget: 10 * mem.TiB, Leased: large + 2,
			Leases:  []LeaseStatus{{ref("z"), "running", large, "w"}, {ref("y"), "reserved", 2, ""}},
			Line:    []Waiter{{ref("x"), 3}, {ref("w"), 4}},
			Workers: []WorkerStatus{{"w", 2, 1, 9 * mem.TiB, large}},
		})
	})
}
