"""A session's cells. The server keeps nothing between calls, so each one carries those that ran before."""

from . import _protocol
from ._errors import ProgramError
from ._inputs import Content, Files, named
from ._messages import Checked, Json, Result
from ._outputs import SavedFiles
from ._protocol import Options, RunOptions
from ._steps import Flow


class Notebook:
    def __init__(self, files: Files) -> None:
        self._files = named(files)
        self.cells: tuple[str, ...] = ()
        self._last_job = ""

    def _history(self) -> Json:
        return {"notebook": True, "cells": self.cells, "after": self._last_job} if self.cells else {"notebook": True}

    def check(self, code: str, files: Files, options: Options) -> Flow[Checked]:
        return _protocol.check(code, self._files | named(files), options, self._history())

    def run(self, code: str, files: Files, options: RunOptions) -> Flow[Result]:
        visible = self._files | named(files)
        try:
            result = yield from _protocol.run(code, visible, options, self._history())
        except ProgramError as error:  # as in a notebook, what it did before it raised stands
            self._keep(code, visible, error.result)
            raise
        self._keep(code, visible, result)
        return result

    def _keep(self, code: str, visible: dict[str, Content], result: Result) -> None:
        if "trail" in result.report:
            self.cells, self._last_job = (*self.cells, code.removeprefix("\ufeff")), result.job_id
        self._files = {**visible, **(result.files.paths if isinstance(result.files, SavedFiles) else result.files)}
