package operate

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
)

// Status prints the leases and queues, and for an operator the budget and the workers.
func (c Commands) Status(ctx context.Context) error {
	status, err := c.Client.Status(ctx)
	if err != nil {
		return err
	}
	return c.print(status, func(out io.Writer) {
		var workers, queues, leases [][]any
		if pool := status.Pool; pool == nil {
			fmt.Fprintf(out, "These are the jobs of the tenant %s. Only an operator sees the pool.\n", status.Tenant)
		} else {
			fmt.Fprintf(out, "Leased %v of a budget of %v.\n\n", pool.Leased, pool.Budget)
			for _, w := range pool.Workers {
				workers = append(workers, []any{w.Name, w.Busy, w.Slots, w.Leased, w.Memory})
			}
			table(out, "WORKER BUSY SLOTS LEASED MEMORY", workers)
		}
		for _, q := range status.Queues {
			var tenants []string
			for _, name := range slices.Sorted(maps.Keys(q.Tenants)) {
				tenants = append(tenants, fmt.Sprint(name, "=", q.Tenants[name]))
			}
			queues = append(queues, []any{q.Queue, q.Jobs, cmp.Or(strings.Join(tenants, " "), none)})
		}
		for _, lease := range status.Leases {
			leases = append(leases, []any{lease.Job, lease.State, lease.Bytes, cmp.Or(lease.Worker, none)})
		}
		fmt.Fprintln(out)
		table(out, "QUEUE JOBS TENANTS", queues)
		fmt.Fprintln(out)
		table(out, "LEASE STATE BYTES WORKER", leases)
	})
}
