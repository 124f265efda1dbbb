import json

from flowio import FlowData

fcs = FlowData("panel.fcs")
summary = {
    "events": fcs.event_count,
    "channels": fcs.channel_count,
    "cytometer": fcs.text["cyt"],
}
print(json.dumps(summary))
