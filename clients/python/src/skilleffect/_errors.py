"""The ways in which a call gives no result. Each keeps its fields in args, so that it can be pickled."""

from ._messages import Diagnostic, Result


class SkillEffectError(Exception):
    """The base of this package's exceptions."""


class Declined(SkillEffectError):
    """The program had no effect, and may be run elsewhere. The outcome is abstained, rejected or failed."""

    def __init__(self, outcome: str, diagnostics: tuple[Diagnostic, ...], job_id: str = "") -> None:
        super().__init__(outcome, diagnostics, job_id)
        self.outcome, self.diagnostics, self.job_id = outcome, diagnostics, job_id

    def __str__(self) -> str:
        return "\n".join(f"{self.outcome}: {diagnostic}" for diagnostic in self.diagnostics) or self.outcome


def declined(outcome: str, code: str, cause: str, hint: str = "") -> Declined:
    return Declined(outcome, (Diagnostic(code, cause, hint),))


class ProgramError(SkillEffectError):
    """The program raised, as it does in CPython. The result has what it had printed."""

    def __init__(self, traceback: str, result: Result) -> None:
        super().__init__(traceback, result)
        self.traceback, self.result = traceback, result

    def __str__(self) -> str:
        return self.traceback


class Cancelled(SkillEffectError):
    """Someone else cancelled the job."""


class TimedOut(SkillEffectError, TimeoutError):
    """No verdict came within the caller's timeout, and the server was asked to cancel the job."""


class ServerError(SkillEffectError):
    """The verdict is not known. The status is that of the server's last answer, or 0 if there was none."""

    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(message, status)
        self.status = status

    def __str__(self) -> str:
        return str(self.args[0])


class Unavailable(ServerError):
    """There is no server, or it stayed down or busy."""
