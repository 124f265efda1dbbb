import json

from flowio import FlowData

events = FlowData("panel.fcs").as_array()
print(json.dumps(events.mean(axis=0).tolist()))
