import json

from flowio import FlowData

fcs = FlowData("panel.fcs")
pairs = zip(fcs.pnn_labels, fcs.pns_labels)
print(json.dumps({label: marker for label, marker in pairs if marker}))
