import json
from collections import Counter

with open("audit.jsonl") as f:
    events = [json.loads(line) for line in f]
print(json.dumps(Counter(e["actor"] for e in events).most_common(10)))
