package mutations

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"

	"github.com/skilleffect/skilleffect/internal/ir"
	"github.com/skilleffect/skilleffect/internal/job"
	"github.com/skilleffect/skilleffect/internal/mem"
)

// Kind is the part of a record that a set of alterations touches.
type Kind struct {
	Name string
	ways []alteration
}

type alteration func(p *job.Proposal, random *rand.Rand)

// Kinds lists the paper's six.
var Kinds = []Kind{
	{"source", []alteration{
		func(p *job.Proposal, r *rand.Rand) { p.Source += fmt.Sprintf("print(%d)\n", r.IntN(100)) },
		func(p *job.Proposal, r *rand.Rand) { p.Record.IR.Source += fmt.Sprintf("print(%d)\n", r.IntN(100)) },
		func(p *job.Proposal, r *rand.Rand) { p.Record.IR.Source = garble(p.Source, r) },
		func(p *job.Proposal, r *rand.Rand) { p.Record.IR.Source = p.Source[:r.IntN(len(p.Source))] },
		func(p *job.Proposal, _ *rand.Rand) { p.Args = append(p.Args, "--all") },
	}},
	{"semantics", []alteration{
		func(p *job.Proposal, r *rand.Rand) { scan(p).Relation = garble(scan(p).Relation, r) },
		func(p *job.Proposal, r *rand.Rand) { scan(p).Call = garble(scan(p).Call, r) },
		func(p *job.Proposal, r *rand.Rand) { scan(p).Options = garbleJSON(scan(p).Options, r) },
		func(p *job.Proposal, r *rand.Rand) { scan(p).Path = garble(scan(p).Path, r) },
	}},
	{"facts", []alteration{
		func(p *job.Proposal, r *rand.Rand) { scan(p).Facts = garbleJSON(scan(p).Facts, r) },
		func(p *job.Proposal, r *rand.Rand) { input(p, r).Size += 1 + r.Int64N(1<<30) },
		func(p *job.Proposal, r *rand.Rand) { in := input(p, r); in.Identity = garble(in.Identity+" ", r) },
		func(p *job.Proposal, r *rand.Rand) { input(p, r).Kind = ir.Listed },
	}},
	{"ir", []alteration{
		func(p *job.Proposal, _ *rand.Rand) { p.Record.IR.Version++ },
		func(p *job.Proposal, _ *rand.Rand) { p.Record.IR.Scans = p.Record.IR.Scans[1:] },
		func(p *job.Proposal, _ *rand.Rand) { p.Record.IR.Scans = append(p.Record.IR.Scans, *scan(p)) },
		func(p *job.Proposal, _ *rand.Rand) { p.Record.IR.Outputs = append(p.Record.IR.Outputs, "extra.txt") },
		func(p *job.Proposal, _ *rand.Rand) {
			p.Record.IR.Inputs = append(p.Record.IR.Inputs, ir.Input{Path: "zebra.txt", Kind: ir.File})
		},
		func(p *job.Proposal, _ *rand.Rand) { p.Record.IR.Inputs = p.Record.IR.Inputs[1:] },
		func(p *job.Proposal, r *rand.Rand) { p.Record.IR.Config.Arena += someBytes(r) },
	}},
	// A larger capacity under the old bound. A change within the bound's last page would still be legal.
	{"bound", []alteration{
		func(p *job.Proposal, r *rand.Rand) { p.Record.Bound -= someBytes(r) },
		func(p *job.Proposal, r *rand.Rand) { p.Record.Bound += someBytes(r) },
		func(p *job.Proposal, r *rand.Rand) { p.Record.IR.Config.Heap += 64*mem.KiB + someBytes(r) },
		func(p *job.Proposal, r *rand.Rand) { p.Record.IR.Config.Output += 64*mem.KiB + someBytes(r) },
		func(p *job.Proposal, r *rand.Rand) { p.Record.IR.Config.State += someBytes(r) },
		func(p *job.Proposal, r *rand.Rand) { p.Record.IR.Config.Threads += 1 + r.IntN(100) },
		func(p *job.Proposal, _ *rand.Rand) { p.Record.IR.Config.Heap = mem.Unbounded },
	}},
	{"platform", []alteration{
		func(p *job.Proposal, r *rand.Rand) { p.Record.Platform = garble(p.Record.Platform, r) },
		func(p *job.Proposal, r *rand.Rand) {
			p.Record.Platform = p.Record.Platform[:r.IntN(len(p.Record.Platform))]
		},
	}},
}

func scan(p *job.Proposal) *ir.Scan { return &p.Record.IR.Scans[0] }

func input(p *job.Proposal, random *rand.Rand) *ir.Input {
	return &p.Record.IR.Inputs[random.IntN(len(p.Record.IR.Inputs))]
}

// someBytes is as often a byte or two as it is MiBs.
func someBytes(random *rand.Rand) mem.Bytes { return 1 + mem.Bytes(random.Int64N(1<<random.IntN(23))) }

// garble replaces one character of an ASCII text.
func garble(text string, random *rand.Rand) string {
	at := random.IntN(len(text))
	return text[:at] + strings.Replace("01", text[at:at+1], "", 1)[:1] + text[at+1:]
}

var jsonToken = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|[-+.\deE]*\d|true|false|null`)

// garbleJSON changes one key or value, or makes up a document where there was none.
func garbleJSON(document json.RawMessage, random *rand.Rand) json.RawMessage {
	tokens := jsonToken.FindAllIndex(document, -1)
	if tokens == nil {
		return json.RawMessage(`{"rows":1}`)
	}
	token := tokens[random.IntN(len(tokens))]
	old := string(document[token[0]:token[1]])
	changed := map[string]string{"true": "false", "false": "true", "1": "2"}[old]
	switch {
	case old[0] == '"':
		changed = `"x` + old[1:]
	case changed == "":
		changed = "1"
	}
	return slices.Concat(document[:token[0]], []byte(changed), document[token[1]:])
}
