"""What every describing program starts with. Each part is one line of JSON."""

import json
import sys
from typing import Any

path = sys.argv[1]
room = 40_000


def clip(value: object, width: int) -> str:
    text = str(value)
    return text if len(text) <= width else text[:width] + "..."


def part(
    name: str = "",
    read_with: str = "",
    layout: str = "",
    columns: Any = (),
    rows: Any = (),
) -> None:
    global room
    listed = [{"name": clip(label, 100), "type": clip(kind, 40)} for label, kind in columns]
    described = {"name": clip(name, 200), "read_with": read_with, "layout": clip(layout, 2000)}
    shown = "\n".join(clip(row, 300) for row in rows)
    for kept in (200, 20):
        line = json.dumps({**described, "columns": listed[:kept], "more_columns": len(listed[kept:]), "first_rows": shown})
        if len(line) < room:
            room -= len(line) + 1
            print(line)
            return
    print(json.dumps({"layout": "further parts are left out"}))
    sys.exit()


def table(frame: Any, name: str = "", read_with: str = "", layout: str = "") -> None:
    columns = [(label, kind) for label, kind in zip(frame.columns, frame.dtypes)]
    part(name, read_with, layout, columns, frame.iloc[:5, :30].to_string().splitlines()[:12])
