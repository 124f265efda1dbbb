"""Run one agent's session over stdio and over HTTP, and compare its answers with the csv module's.

usage: mcp_session.py SKILLEFFECT DIR URL

DIR holds orders.csv, with the columns region and quantity. The server at URL has DIR as its
--inputs, and takes the token in SKILLEFFECT_TOKEN.
"""

import asyncio
import csv
import os
import sys
import time
from collections import Counter
from pathlib import Path
from typing import Any

import httpx
from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client


def expect(got: object, want: object) -> None:
    if got != want:
        raise AssertionError(f"got {got!r:.500}, want {want!r:.500}")


def totals_of(table: Path) -> dict[str, int]:
    totals: Counter[str] = Counter()
    with table.open(newline="") as file:
        for row in csv.DictReader(file):
            totals[row["region"]] += int(row["quantity"])
    return dict(sorted(totals.items()))


async def analyse(transport: str, session: ClientSession, totals: dict[str, int]) -> None:
    async def call(tool: str, **arguments: str) -> dict[str, Any]:
        started = time.perf_counter()
        answer = await session.call_tool(tool, arguments)
        result = answer.structuredContent
        if result is None:
            raise AssertionError(answer.content)
        print(f"{transport}: {tool}: {result.get('outcome', result.get('format'))} in {time.perf_counter() - started:.3f} s")
        return result

    async def run(code: str, outcome: str = "published") -> dict[str, Any]:
        result = await call("run_python", code=code)
        if result["outcome"] != outcome:
            raise AssertionError(result)
        return result

    await session.initialize()
    expect(sorted(tool.name for tool in (await session.list_tools()).tools), ["check_python", "inspect_file", "run_python"])
    table = (await call("inspect_file", path="orders.csv"))["parts"][0]
    expect({"name": "quantity", "type": "int64"} in table["columns"], True)

    await run(f"import pandas as pd\ndf = {table['read_with']}\ndf.quantity.describe()")
    second = await run("totals = df.groupby('region').quantity.sum()\ntotals.to_dict()")
    expect(second["stdout"], f"{totals}\n")
    third = await run("print(totals.idxmax())")
    expect((third["cell"], third["stdout"]), (3, max(totals, key=totals.__getitem__) + "\n"))
    expect(0 < third["peak_bytes"] <= third["bound_bytes"], True)

    plotting = "totals = None\nimport matplotlib.pyplot as plt"
    expect((await call("check_python", code=plotting))["outcome"], "abstained")
    reason = (await run(plotting, "abstained"))["diagnostics"][0]
    expect((reason["code"], reason["cell"], reason["line"]), ("unsupported", 4, 2))
    expect((await run("int(totals.sum())"))["stdout"], f"{sum(totals.values())}\n")

    long = await run("for i in range(50_000):\n    print(i)")
    whole = await session.read_resource(long["whole_stdout"]["uri"])
    expect(whole.contents[0].model_dump()["text"], "".join(f"{i}\n" for i in range(50_000)))
    expect(len(long["stdout"]) < 20_000, True)


async def main(executable: str, inputs: str, url: str) -> None:
    totals = totals_of(Path(inputs, "orders.csv"))
    server = StdioServerParameters(command=executable, args=["mcp", "--inputs", inputs])
    async with stdio_client(server) as (read, write), ClientSession(read, write) as session:
        await analyse("stdio", session, totals)
    headers = {"Authorization": "Bearer " + os.environ["SKILLEFFECT_TOKEN"]}
    async with (
        httpx.AsyncClient(headers=headers, timeout=600, trust_env=False) as client,
        streamable_http_client(url, http_client=client) as (read, write, _),
        ClientSession(read, write) as session,
    ):
        await analyse("http", session, totals)


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
