"""Run Python data programs in bounded memory on a SkillEffect server.

A call returns what CPython would have printed and written, or raises: `Declined`
if the program should run elsewhere, `ProgramError` if it raises in CPython too.
"""

from ._async import AsyncClient, AsyncSession
from ._errors import Cancelled, Declined, ProgramError, ServerError, SkillEffectError, TimedOut, Unavailable
from ._inputs import Files
from ._messages import Checked, Diagnostic, Result
from ._protocol import Options, RunOptions
from ._sync import Client, Session, check, run

__all__ = [
    "AsyncClient",
    "AsyncSession",
    "Cancelled",
    "Checked",
    "Client",
    "Declined",
    "Diagnostic",
    "Files",
    "Options",
    "ProgramError",
    "Result",
    "RunOptions",
    "ServerError",
    "Session",
    "SkillEffectError",
    "TimedOut",
    "Unavailable",
    "check",
    "run",
]
