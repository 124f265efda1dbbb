"""The protocol, written once as flows of steps that the sync and the async client both perform."""

import base64
import contextlib
import io
import json
import re
import secrets
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import BinaryIO, TypedDict

import httpx

from ._digests import changed
from ._errors import Cancelled, Declined, ProgramError, ServerError, SkillEffectError, TimedOut, declined
from ._exchange import Exchange, json_of, problem_of
from ._inputs import Content, StrPath, describe, list_entries
from ._messages import VERSION, Checked, Json, Result, diagnostics_of
from ._outputs import SavedFiles, Sink, Staging
from ._steps import Farewell, Flow, Send, Together, work

# Short enough for the idle limits of common proxies.
LONG_POLL_SECONDS = 25
MAX_HELD_BYTES = 256 << 20
MAX_PROPOSAL_BYTES = 32 << 20


class Options(TypedDict, total=False):
    """What `check` and `run` both take."""

    name: str
    """The program's name in tracebacks, and sys.argv[0]."""
    args: Sequence[str]
    """The rest of sys.argv."""
    cap_bytes: int
    """The most memory that the job may have. The default is 128 MiB."""
    traceparent: str | None
    """The W3C trace context that the job's trace continues."""
    timeout: float | None
    """Seconds after which to stop waiting, and cancel the job."""


class RunOptions(Options, total=False):
    """What `run` takes."""

    job_id: str
    """The idempotency key. The default is a random one."""
    output_dir: StrPath
    """Where to save the files that the program writes. By default they are held in memory."""
    max_held_bytes: int
    """The most output to hold in memory. The default is 256 MiB."""


def check(code: str, files: Mapping[str, Content], options: Options, extra: Json) -> Flow[Checked]:
    _require_known(options, Options.__optional_keys__)
    exchange = Exchange(options.get("timeout"))
    try:
        request, uploads = yield from _propose(code, files, options, extra)
        report = _versioned((yield from _submit(exchange, request, uploads)))
    except Declined as decline:
        return Checked(decline.outcome, decline.diagnostics, 0, (), None)
    return Checked(
        report["outcome"], diagnostics_of(report), report["bound_bytes"], tuple(report["relations"]), report.get("plan")
    )


def run(code: str, files: Mapping[str, Content], options: RunOptions, extra: Json) -> Flow[Result]:
    _require_known(options, RunOptions.__optional_keys__)
    job_id = options.get("job_id") or secrets.token_hex(16)
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", job_id):
        raise ValueError(f"the job id {job_id!r} must be 1 to 64 letters, digits, - and _")
    exchange = Exchange(options.get("timeout"))
    request, uploads = yield from _propose(code, files, options, extra)
    try:
        verdict = yield from _await_verdict(exchange, job_id, request, uploads)
    except BaseException as error:
        if isinstance(error, TimedOut) or not isinstance(error, Exception | GeneratorExit):
            with contextlib.suppress(httpx.HTTPError):  # then the job merely runs to its end
                yield Farewell(Send("POST", f"jobs/{job_id}/cancel", timeout=2))
        raise
    report = verdict["report"]
    if report["outcome"] == "cancelled":
        raise Cancelled(f"the job {job_id} was cancelled")
    if report["outcome"] not in ("published", "raised"):
        raise Declined(report["outcome"], diagnostics_of(report), job_id)
    result = yield from _collect(exchange, verdict, options)
    if report["outcome"] == "raised":
        raise ProgramError(report.get("traceback", ""), result)
    return result


def _require_known(options: Mapping[str, object], known: frozenset[str]) -> None:
    if unknown := sorted(options.keys() - known):
        raise TypeError(f"unexpected keyword argument {unknown[0]!r}; the options are {', '.join(sorted(known))}")
    if isinstance(options.get("args"), str):
        raise TypeError("args must be a list of strings")


Uploads = dict[str, tuple[str, Content]]


def _propose(code: str, files: Mapping[str, Content], options: Options, extra: Json) -> Flow[tuple[Send, Uploads]]:
    """Returns the request that checks the program, and the name and content behind each digest."""
    entries = (yield from work(partial(list_entries, files))) if files else {}
    inputs = (yield from work(lambda: [describe(name, entries[name]) for name in sorted(entries)])) if files else []
    proposal = {
        "version": VERSION,
        "name": options.get("name", "main.py"),
        "source": code.removeprefix("\ufeff"),
        "args": list(options.get("args", ())),
        "inputs": inputs,
        **extra,
    }
    if "cap_bytes" in options:
        proposal["cap_bytes"] = options["cap_bytes"]
    try:
        body = json.dumps(proposal, ensure_ascii=False).encode()
    except UnicodeEncodeError as error:  # the server would read other text in its place
        near = error.object[max(0, error.start - 30) : error.end + 30]
        raise declined("abstained", "unsupported", f"a source, argument or file name is not UTF-8: {near!a}") from None
    if len(body) > MAX_PROPOSAL_BYTES:  # the server would hang up in mid-request, and its reason could be lost
        cause = f"the program and the list of its files take {len(body)} bytes and the limit is {MAX_PROPOSAL_BYTES}"
        raise declined("rejected", "limit", cause, "keep data in a file that the program reads")
    headers = {"Content-Type": "application/json"}
    if traceparent := options.get("traceparent"):
        if not (traceparent.isascii() and traceparent.isprintable()):
            raise ValueError(f"{traceparent!r} is not a traceparent")
        headers["traceparent"] = traceparent.strip()
    uploads = {i["identity"]: (i["path"], entries[i["path"]].content) for i in inputs if "identity" in i}
    return Send("POST", "check", body, headers), uploads


def _submit(exchange: Exchange, request: Send, uploads: Uploads) -> Flow[httpx.Response]:
    """Sends a proposal, and again after the files that the server says it lacks."""
    response = yield from exchange.send(request, expected=(413, 424))
    if response.status_code == 424:
        missing = [digest for digest in json_of(response).get("missing", ()) if digest in uploads]
        yield Together([_upload(exchange, digest, *uploads[digest]) for digest in missing])
        response = yield from exchange.send(request, expected=(413,))
    if response.status_code == 413:
        raise declined("rejected", "limit", problem_of(response))
    return response


def _upload(exchange: Exchange, digest: str, name: str, content: Content) -> Flow[None]:
    exchange.within(0)
    response = yield from exchange.send(Send("PUT", "inputs/" + digest, content), expected=(413, 422))
    if response.status_code == 413:
        raise declined("rejected", "limit", f"{name}: {problem_of(response)}")
    if response.status_code == 422:
        raise changed(name)


def _await_verdict(exchange: Exchange, job_id: str, proposal: Send, uploads: Uploads) -> Flow[Json]:
    accepted, ours = False, None
    while True:
        path = f"jobs/{job_id}?wait={exchange.within(LONG_POLL_SECONDS):.3f}s"
        if accepted:
            response = yield from exchange.send(Send("GET", path), expected=(404,))
        else:
            response = yield from _submit(exchange, replace(proposal, method="PUT", path=path), uploads)
        if response.status_code not in (202, 404):
            verdict = _versioned(response)
            # Two gateways can each accept another proposal under one id. A cancelled job's verdict names none.
            if accepted and ours and verdict["job"].get("proposal_digest", ours) != ours:
                raise ServerError(f"the job id {job_id} was used for another proposal; choose a new one", 409)
            return verdict
        if not accepted:
            ours = json_of(response).get("proposal_digest")
        accepted = response.status_code == 202  # after 404, the server has come back without its data


def _versioned(response: httpx.Response) -> Json:
    message = json_of(response)
    if message.get("version") != VERSION:
        cause = f"the answer has version {message.get('version')}, and this client knows {VERSION}"
        raise ServerError(f"{cause}; see that {response.url.netloc.decode()} is a SkillEffect server of this release")
    return message


def _collect(exchange: Exchange, verdict: Json, options: RunOptions) -> Flow[Result]:
    report, job_id = verdict["report"], verdict["job"]["id"]
    printed, written = report.get("stdout") or {"size": 0}, report.get("files", [])
    directory, limit = options.get("output_dir"), options.get("max_held_bytes", MAX_HELD_BYTES)
    held = printed["size"] + (sum(file["size"] for file in written) if directory is None else 0)
    if held > limit:
        raise SkillEffectError(
            f"the output takes {held} bytes and max_held_bytes is {limit}; to fetch it without a second run, "
            f"call again with job_id={job_id!r} and output_dir or a larger max_held_bytes"
        )
    stdout = base64.b64decode(verdict.get("stdout", ""))
    if len(stdout) != printed["size"]:
        stdout = yield from _fetch(exchange, printed)
    files: Mapping[str, bytes] = {}
    if directory is not None:
        files = yield from _save(exchange, written, Path(directory).absolute())
    elif written:
        files = fetched = {}
        for file in written:
            fetched[file["path"]] = yield from _fetch(exchange, file)
    return Result(
        stdout_bytes=stdout,
        stderr=report.get("stderr", ""),
        files=files,
        bound_bytes=report["bound_bytes"],
        peak_bytes=report.get("peak_bytes", 0),
        job_id=job_id,
        trace_id=verdict.get("trace_id", ""),
        report=report,
    )


def _download(exchange: Exchange, artifact: Json, file: BinaryIO) -> Flow[None]:
    if artifact["size"] > 0:
        sink = Sink(file)
        yield from exchange.send(Send("GET", "outputs/" + artifact["digest"], sink=sink))
        sink.verify(artifact["digest"])


def _fetch(exchange: Exchange, artifact: Json) -> Flow[bytes]:
    buffer = io.BytesIO()
    yield from _download(exchange, artifact, buffer)
    return buffer.getvalue()


def _save(exchange: Exchange, artifacts: list[Json], directory: Path) -> Flow[SavedFiles]:
    staging = Staging(directory)
    try:
        for artifact in artifacts:
            with staging.create(artifact["path"]) as file:
                yield from _download(exchange, artifact, file)
        yield from work(staging.publish)
    finally:
        staging.discard()
    return SavedFiles(directory, (artifact["path"] for artifact in artifacts))
