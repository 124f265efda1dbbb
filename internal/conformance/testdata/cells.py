"""Run each session from standard input in one namespace, and print what its cells gave."""

import ast
import contextlib
import io
import json
import sys
from pathlib import Path

import pandas as pd


def run(cell: str, variables: dict[str, object]) -> str:
    body = ast.parse(cell).body
    shown = None
    if body and isinstance(body[-1], ast.Expr) and not cell.split("#")[0].rstrip().endswith(";"):
        shown = ast.Expression(body.pop().value)
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        try:
            exec(compile(ast.Module(body, []), "cell", "exec"), variables)
            if shown and (value := eval(compile(shown, "cell", "eval"), variables)) is not None:
                print(repr(value))
        except SystemExit:
            pass
        except Exception as error:
            print("!" + type(error).__name__, end="")
    return printed.getvalue()


def session(cells: list[str]) -> list[str]:
    variables: dict[str, object] = {"__name__": "__main__"}
    answers = [run(cell, variables) for cell in cells]
    pd.reset_option("display.max_rows")
    for written in Path().glob("o.*"):
        written.unlink()
    return answers


json.dump([session(cells) for cells in json.load(sys.stdin)], sys.stdout)
