"""Turns the caller's files into a proposal's inputs, which are all that the program can see."""

import os
import posixpath
import stat
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from ._digests import digest_of_bytes, digest_of_file
from ._errors import declined
from ._messages import Json

MAX_INPUTS = 20_000

StrPath = str | os.PathLike[str]
Files = StrPath | Iterable[StrPath] | Mapping[str, StrPath | bytes]
Content = Path | bytes


@dataclass
class Entry:
    """What is at one path. Only a file has content."""

    kind: str
    content: Content = b""
    same_as: str = ""


def named(files: Files) -> dict[str, Content]:
    """Gives each of the caller's files the name that the program knows it by."""
    if isinstance(files, bytes | bytearray | memoryview):
        raise TypeError('bytes need a name, as in files={"data.csv": content}')
    if isinstance(files, Mapping):
        pairs = list(files.items())
    else:
        pairs = [(_name_of(path), path) for path in ([files] if isinstance(files, str | os.PathLike) else files)]
    found: dict[str, Content] = {}
    for given, source in pairs:
        if not os.fspath(given):
            raise ValueError('a file has an empty name; the working directory is "."')
        name = posixpath.normpath(given)
        content = bytes(source) if isinstance(source, bytes | bytearray | memoryview) else Path(source).absolute()
        if found.setdefault(name, content) != content:
            raise ValueError(f"two files would both be named {name!r}; pass a dict that gives each a name")
    return found


def _name_of(path: StrPath) -> str:
    name = os.fspath(path)
    if not isinstance(name, str):
        raise TypeError('bytes need a name, as in files={"data.csv": content}')
    return os.path.basename(os.path.abspath(name)) if os.path.isabs(name) or ".." in Path(name).parts else name


def list_entries(files: Mapping[str, Content]) -> dict[str, Entry]:
    """Walks directories, and reads no file. A name that is given wins over one that a directory holds."""
    entries: dict[str, Entry] = {}
    for name in sorted(files, key=lambda name: (name != ".", name.count("/"))):
        for below, entry in _entries_at(name, files[name]):
            entries[below] = entry
            if len(entries) > MAX_INPUTS:
                cause = f"there are more than {MAX_INPUTS} files and directories"
                raise declined("rejected", "limit", cause, "pass only those that the program reads")
    return entries


def _entries_at(name: str, content: Content) -> Iterator[tuple[str, Entry]]:
    if isinstance(content, bytes) or stat.S_ISREG(mode := content.stat().st_mode):
        yield name, Entry("file", content)
        return
    if not stat.S_ISDIR(mode):
        raise ValueError(f"{content} is neither a regular file nor a directory; pass its bytes")
    root = content.resolve()
    pending = [root]

    def inside(path: Path) -> str:
        return posixpath.normpath(posixpath.join(name, path.relative_to(root)))

    while pending:
        directory = pending.pop()
        yield inside(directory), Entry("directory")
        with os.scandir(directory) as listing:
            for item in listing:
                path = Path(item.path)
                if item.is_dir(follow_symlinks=False):
                    pending.append(path)
                elif item.is_file(follow_symlinks=False):
                    yield inside(path), Entry("file", path)
                elif (target := Path(os.path.realpath(path))).is_relative_to(root) and os.path.isfile(target):
                    local = not name.startswith(("/", "../"))
                    yield inside(path), Entry("file", target, inside(target) if local else "")
                else:  # a link must not bring in what the caller did not name
                    yield inside(path), Entry("opaque")


def describe(name: str, entry: Entry) -> Json:
    """The input for an entry, which may take reading it."""
    described: Json = {"path": name, "kind": entry.kind}
    if entry.same_as:
        described["same_as"] = entry.same_as
    if entry.kind != "file":
        return described
    if isinstance(entry.content, bytes):
        return described | {"size": len(entry.content), "identity": digest_of_bytes(entry.content)}
    status = entry.content.stat()
    return described | {"size": status.st_size, "identity": digest_of_file(entry.content, status)}
