"""The client for asyncio. Files are hashed, read and written on other threads."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from pathlib import Path
from typing import Self, Unpack, cast

import httpx

from . import _protocol
from ._endpoint import find_server
from ._inputs import Files, named
from ._messages import Checked, Result
from ._notebook import Notebook
from ._protocol import Options, RunOptions
from ._steps import CHUNK_BYTES, PARALLEL_FLOWS, Farewell, Flow, Send, Sleep, Step, T, Together, Work


class AsyncClient:
    """`Client` for asyncio. Cancelling a task cancels its job."""

    def __init__(
        self, server: str | None = None, token: str | None = None, *, transport: httpx.AsyncBaseTransport | None = None
    ) -> None:
        self._http = httpx.AsyncClient(**find_server(server, token).http_settings(), transport=transport)

    async def run(self, code: str, files: Files = (), **options: Unpack[RunOptions]) -> Result:
        """Runs a program over the files."""
        return await _drive(self._http, _protocol.run(code, named(files), options, {}))

    async def check(self, code: str, files: Files = (), **options: Unpack[Options]) -> Checked:
        """Gives the verdict and the memory bound, and runs nothing."""
        return await _drive(self._http, _protocol.check(code, named(files), options, {}))

    def session(self, files: Files = ()) -> "AsyncSession":
        """Starts a series of cells that share their variables."""
        return AsyncSession(self._http, files)

    async def aclose(self) -> None:
        await self._http.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.aclose()


class AsyncSession:
    """`Session` for asyncio."""

    def __init__(self, http: httpx.AsyncClient, files: Files) -> None:
        self._http, self._notebook, self._turn = http, Notebook(files), asyncio.Lock()

    @property
    def cells(self) -> tuple[str, ...]:
        """The cells that have run. One that was declined is not among them."""
        return self._notebook.cells

    async def run(self, code: str, files: Files = (), **options: Unpack[RunOptions]) -> Result:
        """Runs the next cell, and shows a bare last expression. If it runs, the files join the session's."""
        async with self._turn:
            return await _drive(self._http, self._notebook.run(code, files, options))

    async def check(self, code: str, files: Files = (), **options: Unpack[Options]) -> Checked:
        """Checks code as the next cell, without adding it."""
        async with self._turn:
            return await _drive(self._http, self._notebook.check(code, files, options))


async def _drive(http: httpx.AsyncClient, flow: Flow[T]) -> T:
    try:
        step = next(flow)
        while True:
            try:
                answer = await _perform(http, step)
            except (Exception, asyncio.CancelledError, KeyboardInterrupt) as error:  # noqa: BLE001 - the flow raises it again
                step = flow.throw(error)
            else:
                step = flow.send(answer)
    except StopIteration as end:
        return cast(T, end.value)


async def _perform(http: httpx.AsyncClient, step: Step) -> object:
    match step:
        case Send() as request:
            return await _send(http, request)
        case Farewell(request):
            return await asyncio.shield(_send(http, request))
        case Work(call):
            return await asyncio.to_thread(call)
        case Sleep(seconds):
            await asyncio.sleep(seconds)
        case Together(flows):
            await _drive_all(http, flows)
    return None


async def _drive_all(http: httpx.AsyncClient, flows: Sequence[Flow[None]]) -> None:
    pending = iter(flows)

    async def take_turns() -> None:
        for flow in pending:
            await _drive(http, flow)

    try:
        async with asyncio.TaskGroup() as group:
            for _ in range(PARALLEL_FLOWS):
                group.create_task(take_turns())
    except ExceptionGroup as failures:
        raise failures.exceptions[0] from None


async def _send(http: httpx.AsyncClient, request: Send) -> httpx.Response:
    body = request.body if isinstance(request.body, bytes) else _chunks(request.body)
    async with http.stream(
        request.method, request.path, content=body, headers=request.headers, timeout=request.timeout
    ) as response:
        if request.sink and response.is_success:
            async for chunk in response.aiter_bytes(CHUNK_BYTES):
                await asyncio.to_thread(request.sink.write, chunk)
        else:
            await response.aread()
    return response


async def _chunks(path: Path) -> AsyncIterator[bytes]:
    with await asyncio.to_thread(path.open, "rb") as file:
        while chunk := await asyncio.to_thread(file.read, CHUNK_BYTES):
            yield chunk
