package gateway

import (
	"maps"
	"slices"
	"time"
)

const TenantBodies = tenantBodies

func (g *Gateway) Patterns() []string { return slices.Sorted(maps.Keys(g.routes())) }

func (g *Gateway) SetPatience(patience time.Duration) {
	g.ready()
	g.limits.patience = patience
}
