import json

from flowio import FlowData

fcs = FlowData("panel.fcs")
events = fcs.as_array()
forward = events[:, fcs.pnn_labels.index("FSC-A")]
sideways = events[:, fcs.pnn_labels.index("SSC-A")]
print(json.dumps(int(((forward > 10_000) & (sideways < 5_000)).sum())))
