package workload

import (
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
)

type event struct {
	id, risk, latency int
	denied            bool
}

func writeAudit(path string, random *rand.Rand, scale float64) (answers, error) {
	events, counts := make([]event, scaled(750_000, scale)), map[string]int{}
	var actors []string
	err := create(path, func(w io.Writer) {
		for i := range events {
			e := event{id: i, risk: random.IntN(1_000_000), latency: random.IntN(300_000), denied: random.IntN(5) == 0}
			events[i] = e
			actor := fmt.Sprintf("user%04d", random.IntN(5_000))
			if counts[actor]++; counts[actor] == 1 {
				actors = append(actors, actor)
			}
			fmt.Fprintf(w, `{"id": %d, "actor": %q, "action": %q, "resource": "vault/objects/%08d", "risk": 0.%06d, "latency_us": %d, "denied": %t, "tags": [%q]}`+"\n",
				e.id, actor, pick(random, "read", "write", "delete", "list"), random.IntN(100_000), e.risk, e.latency, e.denied, pick(random, "api", "console", "batch"))
		}
	})
	ids := func(chosen []event) (ids []int) {
		for _, e := range chosen {
			ids = append(ids, e.id)
		}
		return ids
	}
	denied := slices.DeleteFunc(slices.Clone(events), func(e event) bool { return !e.denied })
	return answers{
		"risk":    ids(largest(events, 10, func(e event) int { return e.risk })),
		"denied":  ids(largest(denied, 20, func(e event) int { return e.latency })),
		"fastest": ids(largest(events, 5, func(e event) int { return -e.latency })),
		"actors":  commonest(actors, counts, 10),
	}, err
}
