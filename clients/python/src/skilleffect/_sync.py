"""The blocking client."""

import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, as_completed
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


class Client:
    """A connection to one server, which threads may share.

    The server and token default to SKILLEFFECT_SERVER and SKILLEFFECT_TOKEN, and
    else to the newest `skilleffect serve` that this user has running.
    """

    def __init__(
        self, server: str | None = None, token: str | None = None, *, transport: httpx.BaseTransport | None = None
    ) -> None:
        self._http = httpx.Client(**find_server(server, token).http_settings(), transport=transport)

    def run(self, code: str, files: Files = (), **options: Unpack[RunOptions]) -> Result:
        """Runs a program over the files. An interrupt cancels the job."""
        return _Driver(self._http).drive(_protocol.run(code, named(files), options, {}))

    def check(self, code: str, files: Files = (), **options: Unpack[Options]) -> Checked:
        """Gives the verdict and the memory bound, and runs nothing."""
        return _Driver(self._http).drive(_protocol.check(code, named(files), options, {}))

    def session(self, files: Files = ()) -> "Session":
        """Starts a series of cells that share their variables."""
        return Session(self._http, files)

    def close(self) -> None:
        self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class Session:
    """Cells that share variables and files, as in a notebook. They run one at a time."""

    def __init__(self, http: httpx.Client, files: Files) -> None:
        self._http, self._notebook, self._turn = http, Notebook(files), threading.Lock()

    @property
    def cells(self) -> tuple[str, ...]:
        """The cells that have run. One that was declined is not among them."""
        return self._notebook.cells

    def run(self, code: str, files: Files = (), **options: Unpack[RunOptions]) -> Result:
        """Runs the next cell, and shows a bare last expression. If it runs, the files join the session's."""
        with self._turn:
            return _Driver(self._http).drive(self._notebook.run(code, files, options))

    def check(self, code: str, files: Files = (), **options: Unpack[Options]) -> Checked:
        """Checks code as the next cell, without adding it."""
        with self._turn:
            return _Driver(self._http).drive(self._notebook.check(code, files, options))


def run(code: str, files: Files = (), **options: Unpack[RunOptions]) -> Result:
    """`Client.run` on the default server."""
    with Client() as client:
        return client.run(code, files, **options)


def check(code: str, files: Files = (), **options: Unpack[Options]) -> Checked:
    """`Client.check` on the default server."""
    with Client() as client:
        return client.check(code, files, **options)


class _Driver:
    """Performs the steps of flows, until it is stopped."""

    def __init__(self, http: httpx.Client) -> None:
        self._http, self._stopped = http, threading.Event()

    def drive(self, flow: Flow[T]) -> T:
        try:
            step = next(flow)
            while True:
                try:
                    answer = self._perform(step)
                except BaseException as error:  # noqa: BLE001 - the flow raises it again, after any farewell
                    step = flow.throw(error)
                else:
                    step = flow.send(answer)
        except StopIteration as end:
            return cast(T, end.value)

    def _perform(self, step: Step) -> object:
        self._pause(0)
        match step:
            case Send() as request:
                return self._send(request)
            case Farewell(request):
                return self._send(request)
            case Work(call):
                return call()
            case Sleep(seconds):
                self._pause(seconds)
            case Together(flows):
                _Driver(self._http)._drive_all(flows)
        return None

    def _pause(self, seconds: float) -> None:
        if self._stopped.wait(seconds):
            raise CancelledError

    def _drive_all(self, flows: Sequence[Flow[None]]) -> None:
        pool = ThreadPoolExecutor(PARALLEL_FLOWS)
        try:
            for future in as_completed([pool.submit(self.drive, flow) for flow in flows]):
                future.result()
        finally:
            self._stopped.set()
            pool.shutdown(wait=False, cancel_futures=True)

    def _send(self, request: Send) -> httpx.Response:
        body = request.body if isinstance(request.body, bytes) else self._chunks(request.body)
        with self._http.stream(
            request.method, request.path, content=body, headers=request.headers, timeout=request.timeout
        ) as response:
            if request.sink and response.is_success:
                for chunk in response.iter_bytes(CHUNK_BYTES):
                    request.sink.write(chunk)
            else:
                response.read()
        return response

    def _chunks(self, path: Path) -> Iterator[bytes]:
        with path.open("rb") as file:
            while chunk := file.read(CHUNK_BYTES):
                self._pause(0)
                yield chunk
