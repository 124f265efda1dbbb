"""The tool that the three agents share."""

import skilleffect

NAME = "run_python"
DESCRIPTION = (
    "Runs Python with pandas, polars and numpy over data files of any size, and returns what it prints. "
    "Variables persist between calls. If the code is declined, follow the hint and try again."
)
INPUTS = {"code": {"type": "string", "description": "The Python code to run."}}
SCHEMA = {"type": "object", "properties": INPUTS, "required": ["code"]}


def run_python(session: skilleffect.Session, code: str) -> str:
    try:
        return session.run(code).stdout or "(no output)"
    except skilleffect.ProgramError as error:
        return error.result.stdout + error.traceback
    except skilleffect.Declined as decline:
        return str(decline)
