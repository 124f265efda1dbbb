"""Receives a job's outputs. Each is checked against its digest, and no existing file is given other bytes."""

import filecmp
import hashlib
import os
import secrets
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import BinaryIO

from ._errors import ServerError, declined


class Sink:
    """Takes the bytes of one download."""

    def __init__(self, file: BinaryIO) -> None:
        self._file, self._hash = file, hashlib.sha256()

    def restart(self) -> None:
        self._file.seek(0)
        self._file.truncate()
        self._hash = hashlib.sha256()

    def write(self, chunk: bytes) -> None:
        self._hash.update(chunk)
        self._file.write(chunk)

    def verify(self, digest: str) -> None:
        if "sha256:" + self._hash.hexdigest() != digest:
            raise ServerError(f"the server sent other bytes for the output {digest}")


class SavedFiles(Mapping[str, bytes]):
    """Outputs on disk, each read when it is asked for."""

    def __init__(self, directory: Path, names: Iterable[str]) -> None:
        self.paths = {name: directory / name for name in names}

    def __getitem__(self, name: str) -> bytes:
        return self.paths[name].read_bytes()

    def __contains__(self, name: object) -> bool:
        return name in self.paths

    def __iter__(self) -> Iterator[str]:
        return iter(self.paths)

    def __len__(self) -> int:
        return len(self.paths)


class Staging:
    """Hidden files that take their names together, once all are whole."""

    def __init__(self, directory: Path) -> None:
        self._directory = directory.resolve()
        self._staged: dict[Path, Path] = {}

    def create(self, name: str) -> BinaryIO:
        target = self._directory / name
        if not target.parent.resolve().is_relative_to(self._directory) or target.name == "..":
            raise declined("abstained", "outside-path", f"the output {name!r} would leave {self._directory}")
        target.parent.mkdir(parents=True, exist_ok=True)
        self._staged[target] = target.with_name(".skilleffect-" + secrets.token_hex(8))
        return self._staged[target].open("xb")

    def publish(self) -> None:
        placed = []
        try:
            for target, staged in self._staged.items():
                try:
                    os.link(staged, target)
                    placed.append(target)
                except FileExistsError:
                    if not (target.is_file() and filecmp.cmp(staged, target, shallow=False)):
                        cause = f"{target} exists, with other bytes"
                        raise declined("failed", "output-exists", cause, "remove it, or write to a new name") from None
        except BaseException:
            for target in placed:
                target.unlink()
            raise

    def discard(self) -> None:
        for staged in self._staged.values():
            staged.unlink(missing_ok=True)
