import json

with open("audit.jsonl") as f:
    events = [json.loads(line) for line in f]
riskiest = sorted(events, key=lambda e: e["risk"], reverse=True)[:10]
print(json.dumps([e["id"] for e in riskiest]))
