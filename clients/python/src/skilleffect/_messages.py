"""What the server says of a program. The JSON forms are described in schemas/v1."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

VERSION = 1
Json = dict[str, Any]


@dataclass(frozen=True)
class Diagnostic:
    """A place, a cause and a way out. Numbers count from 1, and 0 means none."""

    code: str
    cause: str
    hint: str = ""
    line: int = 0
    column: int = 0
    cell: int = 0

    def __str__(self) -> str:
        place = ", ".join(f"{name} {n}" for name, n in (("cell", self.cell), ("line", self.line)) if n)
        text = ": ".join(part for part in (place, self.code, self.cause) if part)
        return f"{text}; {self.hint}" if self.hint else text


def diagnostics_of(report: Json) -> tuple[Diagnostic, ...]:
    known = Diagnostic.__dataclass_fields__
    return tuple(Diagnostic(**{k: v for k, v in entry.items() if k in known}) for entry in report["diagnostics"])


@dataclass(frozen=True)
class Result:
    """What a program printed and wrote, and the memory that it took."""

    stdout_bytes: bytes
    stderr: str
    files: Mapping[str, bytes] = field(repr=False)
    bound_bytes: int
    peak_bytes: int
    job_id: str
    trace_id: str
    report: Json = field(repr=False)

    @property
    def stdout(self) -> str:
        return self.stdout_bytes.decode(errors="replace")


@dataclass(frozen=True)
class Checked:
    """The checker's verdict. It is true if the program was accepted."""

    outcome: str
    diagnostics: tuple[Diagnostic, ...]
    bound_bytes: int
    relations: tuple[str, ...]
    plan: Json | None = field(repr=False)

    def __bool__(self) -> bool:
        return self.outcome == "accepted"
