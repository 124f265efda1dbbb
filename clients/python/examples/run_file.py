"""Usage: run_file.py PROGRAM.py [ARG...]

Runs a program on the server over everything in the working directory, with the
output and exit statuses of `skilleffect run`.
"""

import sys
from importlib.util import decode_source
from pathlib import Path

import skilleffect


def show(result: skilleffect.Result) -> None:
    sys.stdout.buffer.write(result.stdout_bytes)
    sys.stderr.write(result.stderr)


def main(program: str, *args: str) -> int:
    try:
        code = decode_source(Path(program).read_bytes())
    except (OSError, SyntaxError, UnicodeError) as error:
        print(f"cannot read the program: {error}", file=sys.stderr)
        return 2 if isinstance(error, OSError) else 4
    try:
        show(skilleffect.run(code, files=".", name=program, args=args, output_dir="."))
    except skilleffect.ProgramError as error:
        show(error.result)
        sys.stderr.write(error.traceback)
        return 1
    except skilleffect.Declined as decline:
        print(decline, file=sys.stderr)
        return {"abstained": 3, "rejected": 4}.get(decline.outcome, 5)
    except (skilleffect.SkillEffectError, OSError, ValueError) as error:
        print(error, file=sys.stderr)
        return 5
    return 0


if __name__ == "__main__":
    if len(sys.argv) < 2:
        print(__doc__, file=sys.stderr)
        sys.exit(2)
    sys.exit(main(*sys.argv[1:]))
