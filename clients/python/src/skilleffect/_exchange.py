"""One call's requests to the server, each repeated while that is safe and may help."""

import email.utils
import random
import time

import httpx

from ._errors import ServerError, TimedOut, Unavailable
from ._messages import Json
from ._steps import Flow, Send, Sleep

# How long to keep trying a server that is down or busy.
PATIENCE_SECONDS = 60.0
PASSING_STATUSES = (429, 502, 503, 504)


class Exchange:
    """Every request may be repeated: a job's id is its idempotency key, and a file's name is its digest."""

    def __init__(self, timeout: float | None = None) -> None:
        self._timeout, self._started = timeout, time.monotonic()
        self._reached = False

    def within(self, seconds: float) -> float:
        """As much of that time as the caller's timeout leaves."""
        if self._timeout is None:
            return seconds
        left = self._started + self._timeout - time.monotonic()
        if left <= 0:
            raise TimedOut(f"no verdict came in {self._timeout} s")
        return min(seconds, left)

    def send(self, request: Send, *, expected: tuple[int, ...] = ()) -> Flow[httpx.Response]:
        """Returns a response that succeeded or has an expected status."""
        give_up, backoff = None, 0.1
        while True:
            if request.sink:
                request.sink.restart()
            try:
                response: httpx.Response = yield request
            except httpx.TransportError as error:
                trouble, asked = Unavailable(f"cannot reach the server: {error!r}"), 0.0
                # A server that cannot be reached at the first try is more likely absent than restarting.
                if not self._reached and isinstance(error, httpx.ConnectError | httpx.ConnectTimeout):
                    raise trouble from error
            else:
                if response.is_success or response.status_code in expected:
                    self._reached = True
                    return response
                if response.status_code not in PASSING_STATUSES:
                    raise ServerError(problem_of(response), response.status_code)
                trouble, asked = Unavailable(problem_of(response), response.status_code), _retry_after(response)
            self._reached = True
            give_up = give_up or time.monotonic() + PATIENCE_SECONDS
            # The jitter keeps clients that were refused together from returning together.
            pause, backoff = asked + backoff * random.SystemRandom().uniform(0.5, 1), min(2 * backoff, 2)
            if time.monotonic() + pause > give_up:
                raise trouble
            yield Sleep(self.within(pause))
            self.within(0)


def json_of(response: httpx.Response) -> Json:
    try:
        body = response.json()
    except ValueError:
        body = None
    return body if isinstance(body, dict) else {}


def problem_of(response: httpx.Response) -> str:
    return str(json_of(response).get("error") or f"the server answered {response.status_code} {response.reason_phrase}")


def _retry_after(response: httpx.Response) -> float:
    value = response.headers.get("Retry-After", "")
    if value.isdecimal():
        return float(value)
    date = email.utils.parsedate_tz(value)
    return max(0, email.utils.mktime_tz(date) - time.time()) if date else 0
