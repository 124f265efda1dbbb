package fcs

import (
	"github.com/skilleffect/skilleffect/internal/relations"
)

// Describe implements relations.Describer.
func (Relation) Describe(sample relations.Sample) []relations.Description {
	if !sample.Starts("FCS") || len(sample.Head) < 10 || string(sample.Head[6:10]) != "    " {
		return nil
	}
	return []relations.Description{
		{Format: "FCS", Evidence: relations.BySignature, Program: describing("")},
		{Format: "FCS", Evidence: relations.BySignature, Program: describing(", ignore_offset_error=True")},
	}
}

func describing(arguments string) string {
	return `import flowio
data = flowio.FlowData(path` + arguments + `)
width = data.channel_count
part(
    read_with=f"flowio.FlowData({path!r}` + arguments + `)",
    layout=f"version {data.version}, {data.event_count} events of {width} channels, data type {data.data_type}",
    columns=zip(data.pnn_labels, data.pns_labels),
    rows=[" ".join(f"{value:g}" for value in data.events[i * width:(i + 1) * width]) for i in range(0 if data.events is None else min(5, data.event_count))],
)
`
}
