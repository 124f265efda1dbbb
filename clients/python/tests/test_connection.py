import asyncio
import email.utils
import json
import secrets
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import httpx
import pytest

import skilleffect
from skilleffect import _exchange, _protocol

FOREVER = "while True: pass"


def outcome(server, job_id):
    return server.ask("GET", f"jobs/{job_id}?wait=60s").json()["report"]["outcome"]


def await_job(server, job_id):
    for _ in range(1200):
        if server.ask("GET", f"jobs/{job_id}").status_code == 202:
            return
        time.sleep(0.05)
    pytest.fail("the job never arrived")


def test_the_local_server_is_found_and_no_proxy_is_asked(monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", "http://127.0.0.1:0")
    monkeypatch.setenv("http_proxy", "http://127.0.0.1:0")
    monkeypatch.setenv("no_proxy", "")
    assert skilleffect.run("print(6 * 7)").stdout == "42\n"


def test_the_environment_names_the_server(server, monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    monkeypatch.setenv("SKILLEFFECT_SERVER", server.url + "/")
    monkeypatch.setenv("SKILLEFFECT_TOKEN", server.token + "\r\n")
    assert skilleffect.check("pass")
    monkeypatch.setenv("SKILLEFFECT_TOKEN", "wrong")
    with pytest.raises(skilleffect.ServerError, match="token") as caught:
        skilleffect.run("pass")
    assert caught.value.status == 401


def test_a_local_token_goes_to_no_other_address():
    with pytest.raises(ValueError, match="SKILLEFFECT_TOKEN"):
        skilleffect.Client("http://127.0.0.1:0")


def test_a_dead_servers_file_is_ignored(server, monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    left = tmp_path / "skilleffect/servers/old.json"
    left.parent.mkdir(parents=True)
    left.write_text(json.dumps({"version": 1, "server": server.url, "token": server.token}))
    with pytest.raises(skilleffect.Unavailable, match="skilleffect serve"):
        skilleffect.run("pass")


def test_an_absent_server_is_tried_once(client, wire):
    def refuse(request):
        raise httpx.ConnectError("refused")

    wire.before = refuse
    with pytest.raises(skilleffect.Unavailable, match="refused"):
        client.run("pass")
    assert len(wire.requests) == 1


def test_every_lost_answer_is_asked_for_again_under_the_same_id(client, wire):
    lost = set()

    def lose_the_first(request, response):
        if (key := (request.method, request.url.path, response.status_code)) not in lost:
            lost.add(key)
            raise httpx.ReadError("lost")

    wire.after = lose_the_first
    text = secrets.token_hex()
    Path("a").write_text(text)
    result = client.run("with open('b', 'w') as f: f.write(open('a').read())", "a")
    assert result.files == {"b": text.encode()}
    assert set(wire.paths("PUT", "jobs")) == {"/v1/jobs/" + result.job_id}
    assert len(wire.paths("PUT", "inputs")) == len(wire.paths("GET", "outputs")) == 2


def test_an_id_names_one_proposal(client):
    first = client.run("print(1)")
    assert client.run("print(1)", job_id=first.job_id) == first
    with pytest.raises(skilleffect.ServerError) as caught:
        client.run("print(2)", job_id=first.job_id)
    assert caught.value.status == 409


def test_the_verdict_of_another_proposal_is_not_taken(client, wire):
    first = client.run("print(1)")
    receipt = {"tenant": "default", "id": first.job_id, "proposal_digest": "sha256:" + "0" * 64}
    wire.before = lambda request: httpx.Response(202, json=receipt) if request.method == "PUT" else None
    with pytest.raises(skilleffect.ServerError, match="another proposal"):
        client.run("print(2)", job_id=first.job_id)


def test_retry_after_is_honoured(client, wire):
    times = []

    def busy_once(request):
        times.append(time.monotonic())
        return httpx.Response(429, headers={"Retry-After": "1"}) if len(times) == 1 else None

    wire.before = busy_once
    assert client.run("print(1)").stdout == "1\n"
    assert times[1] - times[0] >= 1


@pytest.mark.parametrize("later", ["3600", email.utils.formatdate(time.time() + 7200, usegmt=True)], ids=["s", "date"])
def test_a_longer_wait_than_patience_is_reported_at_once(client, wire, later):
    wire.before = lambda request: httpx.Response(503, headers={"Retry-After": later}, json={"error": "closed"})
    with pytest.raises(skilleffect.Unavailable, match="closed"):
        client.run("pass")
    assert len(wire.requests) == 1


def test_patience_ends(client, wire, monkeypatch):
    monkeypatch.setattr(_exchange, "PATIENCE_SECONDS", 0.3)
    wire.before = lambda request: httpx.Response(502, text="<html>")
    with pytest.raises(skilleffect.Unavailable, match="502 Bad Gateway"):
        client.run("pass")
    assert len(wire.requests) > 1


def test_another_kind_of_server_is_named(client, wire):
    wire.before = lambda request: httpx.Response(200, text="<html>")
    with pytest.raises(skilleffect.ServerError, match="is a SkillEffect server"):
        client.run("pass")


def test_a_job_outlasts_a_restart_that_loses_all_data(own_server, wire, monkeypatch):
    monkeypatch.setattr(_protocol, "LONG_POLL_SECONDS", 0)
    restart = threading.Thread(target=own_server.start, args=["fresh"])

    def restart_at_the_first_wait(request):
        if request.method == "GET" and restart.ident is None:
            monkeypatch.setattr(_protocol, "LONG_POLL_SECONDS", 25)
            own_server.stop()
            restart.start()

    wire.before = restart_at_the_first_wait
    with skilleffect.Client(own_server.url, own_server.token, transport=wire) as client:
        code = "print(open('a').read(), sum(i % 2 for i in range(2_000_000)))"
        assert client.run(code, {"a": b"kept"}).stdout == "kept 1000000\n"
    restart.join()
    assert len(wire.paths("PUT", "inputs")) == 2


def test_a_timeout_cancels_the_job(client, server):
    job_id = secrets.token_hex()
    with pytest.raises(skilleffect.TimedOut):
        client.run(FOREVER, job_id=job_id, timeout=0.3)
    assert outcome(server, job_id) == "cancelled"
    with pytest.raises(skilleffect.Cancelled):
        client.run(FOREVER, job_id=job_id)


def test_an_interrupt_cancels_the_job(server):
    job_id = secrets.token_hex()
    code = (
        f"import signal, sys; sys.path = {sys.path!r}; import skilleffect\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        f"skilleffect.run({FOREVER!r}, job_id={job_id!r})"
    )
    with subprocess.Popen([sys.executable, "-c", code], stderr=subprocess.PIPE) as process:
        await_job(server, job_id)
        process.send_signal(signal.SIGINT)
        assert process.stderr.read().endswith(b"KeyboardInterrupt\n")
    assert outcome(server, job_id) == "cancelled"


def test_cancelling_a_task_cancels_the_job(server):
    job_id = secrets.token_hex()

    async def main():
        async with skilleffect.AsyncClient() as client:
            task = asyncio.create_task(client.run(FOREVER, job_id=job_id))
            await asyncio.to_thread(await_job, server, job_id)
            task.cancel()
            await task

    with pytest.raises(asyncio.CancelledError):
        asyncio.run(main())
    assert outcome(server, job_id) == "cancelled"
