"""Digests of files. Those of large files are remembered on disk, in the same cache as `skilleffect submit` keeps."""

import contextlib
import hashlib
import os
import random
import re
import sys
import time
from pathlib import Path

from ._errors import Declined, declined

WORTH_REMEMBERING = 64 << 10
# The coarsest clock of a file system. Within it, a file can change and keep its times.
SETTLED_SECONDS = 2.0
FORGET_SECONDS = 30 * 24 * 3600


def digest_of_bytes(content: bytes) -> str:
    return "sha256:" + hashlib.sha256(content).hexdigest()


def changed(name: object) -> Declined:
    hint = "run the program again when nothing is writing to it"
    return declined("failed", "input-changed", f"{name} changed while it was being read", hint)


def digest_of_file(path: Path, status: os.stat_result) -> str:
    large = status.st_size >= WORTH_REMEMBERING
    if large and (known := _recall(status)):
        return known
    settled = time.time() - max(status.st_mtime, status.st_ctime) > SETTLED_SECONDS
    with path.open("rb") as file:
        digest = "sha256:" + hashlib.file_digest(file, "sha256").hexdigest()
        if file.tell() != status.st_size or _identity(os.fstat(file.fileno())) != _identity(status):
            raise changed(path)
    if large and settled:
        _remember(status, digest)
    return digest


def _identity(status: os.stat_result) -> str:
    return f"local:{status.st_dev}:{status.st_ino}:{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def _entry(status: os.stat_result) -> Path:
    cache = "~/Library/Caches" if sys.platform == "darwin" else os.environ.get("XDG_CACHE_HOME") or "~/.cache"
    name = "v1-" + hashlib.sha256(_identity(status).encode()).hexdigest()
    return Path(os.path.expanduser(cache), "skilleffect", "digests", name)


def _recall(status: os.stat_result) -> str | None:
    try:
        entry = _entry(status).read_text("latin-1")
    except OSError:
        return None
    return entry.strip() if re.fullmatch(r"sha256:[0-9a-f]{64}\n", entry) else None


def _remember(status: os.stat_result, digest: str) -> None:
    entry = _entry(status)
    with contextlib.suppress(OSError):  # it is only a cache
        entry.parent.mkdir(0o700, parents=True, exist_ok=True)
        entry.write_text(digest + "\n")
        if random.SystemRandom().randrange(1000) == 0:
            for old in entry.parent.iterdir():
                if time.time() - old.stat().st_mtime > FORGET_SECONDS:
                    old.unlink()
