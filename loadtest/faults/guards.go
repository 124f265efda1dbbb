package faults

import "github.com/skilleffect/skilleffect/loadtest/rig"

// guards are what a build can be made without, to show that the run notices.
var guards = map[string][]rig.Patch{
	"":       nil,
	"budget": {{Path: "internal/ledger/lua/acquire.lua", Old: "mine.bytes > free or ", New: ""}},
	"create-only": {
		{Path: "internal/store/s3.go", Old: `IfNoneMatch: aws.String("*")`, New: "IfNoneMatch: nil"},
		// The services would refuse to start: by their probe, and by overwriting each other's name for the store.
		{Path: "internal/store/identity.go", Old: "job.NewID()", New: "job.DefaultTenant"},
		{Path: "internal/store/store.go", Old: "err := probe(ctx, s); err != nil", New: "err := probe(ctx, s); false"},
	},
}
