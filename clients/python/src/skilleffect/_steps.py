"""What the protocol asks of a client. A flow yields steps, and is sent each one's answer or thrown its exception."""

from collections.abc import Callable, Generator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from ._inputs import Content
from ._outputs import Sink

CHUNK_BYTES = 1 << 20
PARALLEL_FLOWS = 4

T = TypeVar("T")


@dataclass(frozen=True)
class Send:
    """An HTTP request, answered by its response. The body of a 200 goes to the sink, if there is one."""

    method: str
    path: str
    body: Content = b""
    headers: Mapping[str, str] = field(default_factory=dict)
    sink: Sink | None = None
    # The longest silence, which must outlast a long poll.
    timeout: float = 90


@dataclass(frozen=True)
class Farewell:
    """A request that is sent although the caller is being cancelled."""

    request: Send


@dataclass(frozen=True)
class Sleep:
    seconds: float


@dataclass(frozen=True)
class Work:
    """Something that blocks, such as hashing a file."""

    call: Callable[[], object]


@dataclass(frozen=True)
class Together:
    """Flows to run a few at a time, until all have ended or one has failed."""

    flows: Sequence["Flow[None]"]


Step = Send | Farewell | Sleep | Work | Together
Flow = Generator[Step, Any, T]


def work(call: Callable[[], T]) -> Flow[T]:
    answer: T = yield Work(call)
    return answer
