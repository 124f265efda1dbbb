package text

import (
	stdjson "encoding/json"
	"strings"

	"github.com/skilleffect/skilleffect/internal/relations"
)

// Describe implements relations.Describer.
func (Relation) Describe(sample relations.Sample) []relations.Description {
	text, argument := sample.Text()
	if text == "" {
		return nil
	}
	return []relations.Description{{Format: "text", Program: sample.Opening(argument) + describeLines}}
}

// Describe implements relations.Describer.
func (JSON) Describe(sample relations.Sample) []relations.Description {
	text, argument := sample.Text()
	first, rest, _ := strings.Cut(strings.TrimSpace(text), "\n")
	if !strings.HasPrefix(first, "{") && !strings.HasPrefix(first, "[") {
		return nil
	}
	structured := relations.Description{Format: "JSON", Evidence: relations.ByFirstCharacter, Program: sample.Opening(argument) + describeFields}
	if sample.Named(".jsonl", ".ndjson") && strings.TrimSpace(first) != "[" || rest != "" && stdjson.Valid([]byte(first)) {
		structured.Format, structured.Program = "JSON Lines", structured.Program+describeRecords
	} else {
		structured.Program += describeDocument
	}
	return []relations.Description{structured}
}

const describeLines = `part(read_with=opening, rows=file.read(1000).splitlines()[:10])`

const describeFields = `import json
from itertools import islice

def fields(records):
    kinds = {}
    for record in records:
        for key, value in record.items() if isinstance(record, dict) else ():
            kinds.setdefault(key, set()).add(type(value).__name__)
    return [(key, " or ".join(sorted(names))) for key, names in kinds.items()]
`

const describeRecords = `
records, bad = [], 0
for line in islice(file, 100):
    try:
        records += [json.loads(line)] if line.strip() else []
    except ValueError:
        bad += 1
part(
    read_with=f"[json.loads(line) for line in {opening} if line.strip()]",
    layout=f"fields of the first {len(records)} records" + (f"; {bad} lines among them are not JSON" if bad else ""),
    columns=fields(records),
    rows=[json.dumps(record, ensure_ascii=False) for record in records[:5]],
)
`

const describeDocument = `
def show(value, keys, depth):
    read_with = f"json.load({opening}){keys}"
    if isinstance(value, list):
        rows = [json.dumps(item, ensure_ascii=False) for item in value[:5]]
        part(keys, read_with, f"an array of {len(value)}", fields(value[:100]), rows)
    elif isinstance(value, dict):
        part(keys, read_with, f"an object of {len(value)} keys", fields([value]))
        for key in list(value)[:8] if depth else ():
            show(value[key], f"{keys}[{key!r}]", depth - 1)

show(json.load(file), "", 2)
`
