"""The tests run against a real `skilleffect serve`: the executable in SKILLEFFECT_BIN, or else on the PATH."""

import asyncio
import inspect
import os
import shutil
import subprocess
import time

import httpx
import pytest

import skilleffect
from skilleffect._endpoint import find_server


class Server:
    def __init__(self, home):
        self.home, self.listen, self.token = home, "127.0.0.1:0", ""
        self.executable = shutil.which(os.environ.get("SKILLEFFECT_BIN", "skilleffect"))
        assert self.executable, "put skilleffect on the PATH, or name it in SKILLEFFECT_BIN"

    def start(self, data="data"):
        log = self.home / "log"
        env = {k: v for k, v in os.environ.items() if not k.startswith("SKILLEFFECT_")}
        env |= {"XDG_STATE_HOME": str(self.home), "SKILLEFFECT_TOKEN": self.token}
        command = [self.executable, "serve", "--listen", self.listen, "--data", self.home / data]
        with log.open("w") as output:
            self.process = subprocess.Popen(command, env=env, stderr=output)
        while "msg=ready" not in log.read_text() or not list(self.home.glob("skilleffect/servers/*.json")):
            assert self.process.poll() is None, log.read_text()
            time.sleep(0.02)
        with pytest.MonkeyPatch.context() as patch:
            self.be_default(patch)
            endpoint = find_server(None, self.token)
        self.url, self.token, self.listen = endpoint.server, endpoint.token, endpoint.server.removeprefix("http://")
        return self

    def stop(self):
        self.process.terminate()
        self.process.wait()

    def be_default(self, patch):
        patch.setenv("XDG_STATE_HOME", str(self.home))
        patch.delenv("SKILLEFFECT_SERVER", raising=False)
        patch.delenv("SKILLEFFECT_TOKEN", raising=False)

    def ask(self, method, path):
        headers = {"Authorization": "Bearer " + self.token}
        return httpx.request(method, f"{self.url}/v1/{path}", headers=headers, trust_env=False, timeout=70)


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("server")).start()
    yield server
    server.stop()


@pytest.fixture
def own_server(tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("own")).start()
    yield server
    server.stop()


@pytest.fixture(autouse=True)
def surroundings(server, tmp_path, tmp_path_factory, monkeypatch):
    server.be_default(monkeypatch)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
    monkeypatch.chdir(tmp_path)


class Wire(httpx.BaseTransport, httpx.AsyncBaseTransport):
    """Passes requests to the server and keeps them. `before` and `after` may raise, or give another response."""

    def __init__(self):
        self.requests, self.blocking, self.waiting = [], httpx.HTTPTransport(), httpx.AsyncHTTPTransport()
        self.before, self.after = lambda request: None, lambda request, response: None

    def handle_request(self, request):
        self.requests.append(request)
        response = self.before(request) or self.blocking.handle_request(request)
        return self.after(request, response) or response

    async def handle_async_request(self, request):
        self.requests.append(request)
        response = self.before(request) or await self.waiting.handle_async_request(request)
        return self.after(request, response) or response

    def close(self):
        self.blocking.close()

    async def aclose(self):
        await self.waiting.aclose()

    def paths(self, method, prefix):
        return [r.url.path for r in self.requests if r.method == method and r.url.path.startswith("/v1/" + prefix)]


class Blocking:
    """Makes an async client or session look like a sync one."""

    def __init__(self, inner, runner):
        self.inner, self.runner = inner, runner

    def __getattr__(self, name):
        member = getattr(self.inner, name)
        if inspect.iscoroutinefunction(member):
            return lambda *args, **options: self.runner.run(member(*args, **options))
        return (lambda *args: Blocking(member(*args), self.runner)) if name == "session" else member


@pytest.fixture
def wire():
    return Wire()


@pytest.fixture(params=["sync", "async"])
def client(request, wire):
    if request.param == "sync":
        with skilleffect.Client(transport=wire) as client:
            yield client
    else:
        with asyncio.Runner() as runner:
            client = Blocking(skilleffect.AsyncClient(transport=wire), runner)
            yield client
            client.aclose()
