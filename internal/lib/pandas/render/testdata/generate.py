"""Write seeded tables and the text that pandas gives them, one JSON case a line.

Usage: generate.py SEED COUNT [LONGEST]. The recorded sample comes from
    python generate.py 1 800 1500 > recorded.jsonl
"""
import json
import random
import sys

import numpy as np
import pandas as pd

rng = random.Random(int(sys.argv[1]))
pick = rng.choice
KINDS = {"b": 1, "i": 2, "u": 2, "f": 3, "M": 5, "m": 6}
WORDS = ["a", "b", "id", "total", "New York", " pad", "", "é漢", "it's", "a\tb", "x\ny", "1.50", "w" * 30, "long " * 14]


def cell(x):
    if x is None:
        return {}
    if x is pd.NaT:
        return {"Kind": 1}
    if x is pd.NA:
        return {"Kind": 2}
    if isinstance(x, (bool, np.bool_)):
        return {"Kind": 3, "Int": int(x)}
    if isinstance(x, (int, np.integer)):
        return {"Kind": 4, "Int": int(x)} if x < 2**63 else {"Kind": 5, "Int": int(x) - 2**64}
    if isinstance(x, (float, np.floating)):
        return {"Kind": 6, "Text": repr(float(x))}
    if isinstance(x, str):
        return {"Kind": 7, "Text": x}
    if isinstance(x, dict):
        return {"Kind": 12, "Items": [cell(v) for pair in x.items() for v in pair]}
    if isinstance(x, (list, tuple)):
        return {"Kind": 9 if isinstance(x, list) else 10, "Items": [cell(v) for v in x]}
    return {"Kind": 8, "Text": str(x)}


def dtype(d):
    if isinstance(d, np.dtype):
        return {"Kind": KINDS.get(d.kind, 0), "Name": str(d)}
    if d == "category":
        categories = {"Len": len(d.categories), "Values": column(d.categories), "Ordered": bool(d.ordered)}
        return {"Kind": 7, "Name": "category", "Categories": categories}
    return {"Kind": {"str": 4, "period": 8, "interval": 9}.get(str(d).split("[")[0], 10), "Name": str(d)}


def column(values):
    cells = [{"Kind": 4, "Int": int(x.asm8.view("i8"))} if isinstance(x, (pd.Timestamp, pd.Timedelta)) else cell(x) for x in values]
    return {"Dtype": dtype(values.dtype), "Cells": cells}


def index(x):
    if not isinstance(x, pd.MultiIndex):
        level = {"Name": cell(x.name), **column(x)}
        return {"Levels": [level], "Range": isinstance(x, pd.RangeIndex), "Freq": getattr(x, "freqstr", None) or ""}
    levels = []
    for name, level, codes in zip(x.names, x.levels, x.codes):
        described = column(level)
        cells = described["Cells"]
        absent = cell(getattr(level.dtype, "na_value", pd.NaT if level.dtype.kind in "mM" else np.nan))
        levels.append({"Name": cell(name), **described, "Cells": [cells[c] if c >= 0 else absent for c in codes]})
        if (codes < 0).any():
            levels[-1]["Last"] = cells[-1] if cells else cell("x")
    return {"Levels": levels, "Multi": True}


def number():
    scale, digits = pick([0, 0, 1, 2, 3, 5, 6, 7, 9, 17, -3, -5, -7]), pick([0, 1, 2, 4, 20, 20])
    sign = pick([[1], [1, -1]])
    return lambda: round(pick(sign) * rng.random() * 10**scale, digits)


def thing(depth=0):
    makers = [lambda: pick(WORDS), lambda: rng.randint(-5, 500), number(), lambda: pick([None, True, np.nan, pd.NaT, pd.NA, np.inf])]
    if depth < 2 and rng.random() < 0.2:
        items = [thing(depth + 1) for _ in range(rng.randint(0, 3))]
        return pick([items, tuple(items), dict(zip(WORDS[7:], items))])
    return pick(makers)()


def values(n, kinds="iiifffsssbOudtcpvIg"):
    kind, holes = pick(kinds), pick([0, 0, 0.2])

    def draw(make, missing=None):
        return [missing if rng.random() < holes else make() for _ in range(n)]

    if kind in "iu":
        top = pick([3, 100, 10**6, 2**62])
        low = pick([0, 0, -top])
        return pd.Series([rng.randint(low, top) if kind == "i" else rng.randint(0, top * 3) for _ in range(n)], dtype=kind + "8")
    if kind in "fg":
        return pd.Series(draw(number(), pick([np.nan, np.nan, np.inf, -np.inf, -0.0])), dtype="f8" if kind == "f" else "f4")
    if kind == "s":
        words = rng.sample(WORDS, 3) if rng.random() < 0.5 else WORDS[:5]
        return pd.Series(draw(lambda: pick(words)), dtype="str")
    if kind == "b":
        return pd.Series([rng.random() < 0.5 for _ in range(n)], dtype=bool)
    if kind == "O":
        return pd.Series([thing() for _ in range(n)], dtype=object)
    if kind == "I":
        return pd.Series(draw(lambda: rng.randint(-5, 500)), dtype="Int64")
    if kind in "dt":
        step = pick([86400 * 10**9, 10**9, 10**6, 10**3, 1])
        ticks = draw(lambda: rng.randint(-(10**17), 10**18) // step * step, -(2**63))
        family = "M8" if kind == "d" else "m8"
        return pd.Series(np.array(ticks, dtype="i8").view(family + "[ns]").astype(f"{family}[{pick(['s', 'ms', 'us', 'ns'])}]"))
    if kind == "p":
        return values(n, "d").dt.to_period("M")
    if kind == "v":
        return pd.cut(pd.Series(draw(rng.random, np.nan), dtype="f8"), [i / 12 for i in range(pick([3, 13]))])
    return values(n, "ifsssbd").astype(pd.CategoricalDtype(ordered=rng.random() < 0.5))


def name():
    return pick([None, None, "key", "a much longer name", 0, 2.5, "a\tb", ("x", "y"), ""])


def axis(n, kinds):
    shape = rng.random()
    if shape < 0.25:
        start, step = pick([0, 0, 0, 95, -3]), pick([1, 1, 1, 7, -1])
        return pd.RangeIndex(start, start + n * step, step, name=pick([None, name()]))
    if shape < 0.7 or n == 0:
        return pd.Index(values(n, kinds), tupleize_cols=False).rename(name())
    depth = pick([1, 2, 2, 2, 3])
    keys = pd.DataFrame({i: values(n, "iissssfbdc") for i in range(depth)})
    x = pd.MultiIndex.from_frame(keys.sort_values(list(keys)))
    if depth > 1 and rng.random() < 0.3:
        x = keys.groupby(list(keys), dropna=False).size().index.take([i % len(keys.drop_duplicates()) for i in range(n)])
    return x.set_names([pick([None, "key", "other key", 1]) for _ in range(depth)])


CHOICES = {
    "max_rows": ("MaxRows", [None, 0, 2, 5, 8, 200]),
    "min_rows": ("MinRows", [None, 3, 20]),
    "max_columns": ("MaxColumns", [None, None, 2, 5, 20]),
    "max_colwidth": ("MaxColWidth", [None, 3, 4, 10, 100]),
    "max_seq_items": ("MaxSeqItems", [None, 2, 7]),
    "width": ("Width", [None, 30, 120, 1000]),
    "precision": ("Precision", [0, 2, 10]),
    "expand_frame_repr": ("ExpandFrameRepr", [False]),
    "float_format": ("Decimals", [2]),
}
LAYOUT = {"index": ("Index", [False]), "header": ("Header", [False]), "na_rep": ("NaRep", ["", "-", "0.00"]),
          "float_format": ("Decimals", [3]), "max_rows": ("MaxRows", [2, 5]), "min_rows": ("MinRows", [4])}
SERIES_LAYOUT = {**LAYOUT, "name": ("Name", [True]), "length": ("Length", [True]), "dtype": ("Dtype", [True])}
FRAME_LAYOUT = {**LAYOUT, "max_cols": ("MaxColumns", [2, 3]), "max_colwidth": ("MaxColWidth", [8]), "line_width": ("LineWidth", [40])}


def settings(choices, chance):
    """Return some settings as pandas takes them and as the Go structs name them."""
    chosen = {key: pick(options) for key, (_, options) in choices.items() if rng.random() < chance}
    fields = {choices[key][0]: -1 if v is None else v for key, v in chosen.items()}
    if "float_format" in chosen:
        chosen["float_format"] = ("{:.%df}" % chosen["float_format"]).format
    return chosen, fields


def printed(call, n):
    """Return the subject of a case, and a function that gives its text."""
    every = "iiiffssssbOudtcpvIg"
    if call == "index":
        x = axis(n, every)
        if isinstance(x, pd.RangeIndex):
            return {"Call": "range", "Range": [x.start, x.stop, x.step], "Name": cell(x.name)}, lambda: repr(x)
        return {"Index": index(x)}, lambda: repr(x)
    if call in ("strings", "categorical"):
        s = values(n, "s" if call == "strings" else "cv")
        return {"Data": [column(s)]}, lambda: repr(s.array)
    if call == "series":
        x = values(n).set_axis(axis(n, every)).rename(name())
        subject, choices = {"Name": cell(x.name), "Data": [column(x)]}, SERIES_LAYOUT
    else:
        m = pick([0, 1, 2, 2, 3, 3, 4, 5, 7, 9, 12, 25] + [90] * (n < 4))
        x = pd.DataFrame({i: values(n) for i in range(m)}, index=range(n)).set_axis(axis(n, every))
        subject, choices = {"Data": [column(x[i]) for i in range(m)]}, FRAME_LAYOUT
        x.columns = axis(m, "ssssssifOcdb")
        subject["Columns"] = index(x.columns)
    subject["Index"] = index(x.index)
    if rng.random() < 0.6:
        return subject, lambda: repr(x)
    arguments, subject["Layout"] = settings(choices, 0.25)
    return subject, lambda: x.to_string(**arguments)


def case():
    call = pick(["series"] * 3 + ["frame"] * 5 + ["index", "index", "strings", "categorical", "json"])
    if call == "json":
        x = pd.Series([number()() * pick([1, 1, 1e-12]), pick([0.5, 1.5, 2.5, 0.99999999999, -0.0, 1e16, 1e22, np.inf]), pick(WORDS) + pick("/\\\"\x01\x7f😀")], dtype=object)
        precision, ascii_only = pick([10, 10, 0, 1, 15]), pick([True, False])
        want = x.to_json(orient="values", double_precision=precision, force_ascii=ascii_only)
        return {"Call": call, "Data": [column(x)], "Options": {"Precision": precision}, "ASCII": ascii_only, "Want": want}
    n = pick([0, 1, 2, 3, 3, 4, 5, 5, 8, 11, 25, 61, 105])
    subject, write = printed(call, n)
    options, fields = settings(CHOICES, pick([0, 0.25]))
    with pd.option_context({"display." + key: v for key, v in options.items()} or {"display.width": 80}):
        return {"Call": call, "Len": n, **subject, "Options": fields, "Want": write()}


longest = int(sys.argv[3]) if len(sys.argv) > 3 else sys.maxsize
for _ in range(int(sys.argv[2])):
    try:
        line = json.dumps(case(), separators=(",", ":"), ensure_ascii=False)
    except (TypeError, ValueError, IndexError, KeyError, NotImplementedError) as error:
        print("skipped:", repr(error), file=sys.stderr)
        continue
    if len(line) <= longest:
        print(line)
