import heapq
import json
from pathlib import Path

events = [json.loads(line) for line in Path("audit.jsonl").read_text().splitlines()]
fastest = heapq.nsmallest(5, events, key=lambda e: e["latency_us"])
print(json.dumps([e["id"] for e in fastest]))
