import json

events = []
with open("audit.jsonl") as f:
    for line in f:
        if line.strip():
            events.append(json.loads(line))
denied = [e for e in events if e["denied"]]
denied.sort(key=lambda e: -e["latency_us"])
print(json.dumps([e["id"] for e in denied[:20]]))
