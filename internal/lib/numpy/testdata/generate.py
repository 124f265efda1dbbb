"""Write seeded numpy programs and what they print, one JSON case a line.

Usage: generate.py SEED COUNT [LONGEST]. The recorded sample comes from
    python generate.py 1 1000 600 > recorded.jsonl
"""
import contextlib
import io
import json
import os
import random
import re
import sys
import warnings

os.environ["OPENBLAS_NUM_THREADS"] = "1"
import numpy as np

warnings.simplefilter("ignore")
rng = random.Random(int(sys.argv[1]))
pick = rng.choice

# Shows the text, and the last bits of a sample. It goes first in every program.
PRELUDE = """import numpy as np
def show(x):
    if isinstance(x, tuple):
        return [show(item) for item in x]
    print(repr(x), x)
    if isinstance(x, np.ndarray):
        print(x.shape, x.flatten()[::1 + x.size // 7].tolist())
"""
DTYPES = "float64 float64 float64 float64 float32 int64 int64 int64 bool int8 int16 int32 uint8 uint16 uint32 uint64".split()
SHAPES = [(0,), (1,), (2,), (5,), (5,), (5,), (8,), (30,), (1100,), (20000,), (2, 3), (3, 3), (4, 1), (1, 4), (9, 10), (40, 50),
          (3, 9000), (5000, 3), (2, 3, 4), (10, 12, 14)]
NUMBERS = "0 1 2 3 -1 -7 100 300 2**40 2**63 0.5 2.0 -1.5 0.1 1e10 0.0 True False np.nan np.inf".split()

# In a template, A is the array, B another of its shape, S a scalar and N a numpy scalar.
CHOICES = {
    "OP": "+ - * / // % & | ^ << >> == != < <= > >= + - * /".split(),
    "AUGMENT": "+= -= *= /= //= %= &=".split(),
    "UNARY": "abs negative square sign floor ceil trunc rint fabs sqrt isnan isinf isfinite logical_not absolute radians degrees".split(),
    "BINARY": "add subtract multiply divide floor_divide mod maximum minimum logical_and logical_or isclose allclose".split(),
    "LOOSE": "log log2 log10 log1p exp expm1 sin cos tan tanh arctan arcsin arccos arcsinh".split(),
    "METHOD": "sum sum mean mean std var min max argmin argmax any all prod".split(),
    "FUNCTION": "sum mean std var min max median median count_nonzero ptp nansum nanmean nanstd nanvar nanmin nanmax nanmedian nanargmax nanargmin average".split(),
    "AXIS": ["", "", "axis=0", "axis=1", "axis=-1", "axis=None"],
    "INDEX": "0 1 -1 2 7 np.int64(1)".split(),
    "SLICE": ": 1: :3 :-1 ::2 ::-1 1:4 -2: 3:0:-2 5:2 1::3".split(),
    "DIGITS": "0 1 2 3 -1 -2 12".split(),
    "SHARE": ["50", "25", "99.9", "0", "100", "[10, 50, 75]", "(2.5, 97.5)", "np.float64(33)", "101"],
    "BINS": ["", "bins=3", "bins=7", "bins=[-5, 0, 0, 2.5, 100]", "4, (0, 10)", "5, range=(-1.5, 7.25)"],
}
ARRAY_STEPS = """A OP S;S OP A;A OP B;A OP B;A OP A[0];A OP A.T;A[:, None] OP A[:3];A ** 2;A ** 0.5;A ** -1;A ** 0;A OP [1, 2, 3];-A;+A;~A;abs(A)
np.UNARY(A);np.UNARY(A);np.BINARY(A, B);np.BINARY(A, S);A.astype(np.DTYPE);A.astype("DTYPE");A.astype(object);np.round(A, DIGITS);A.round(DIGITS)
A.METHOD(AXIS);A.METHOD(AXIS);A.METHOD(AXIS);A.METHOD(AXIS);np.FUNCTION(A, AXIS);np.FUNCTION(A, AXIS);np.FUNCTION(A, AXIS);np.FUNCTION(A, AXIS)
A.std(ddof=1);np.nanvar(A, ddof=2);A.sum(dtype=np.float64);A.mean(dtype="f4");A - A.mean(axis=-1, keepdims=True);A.max(keepdims=True)
np.percentile(A, SHARE, AXIS);np.nanpercentile(A, SHARE);np.quantile(A, 0.37);np.nanquantile(A, [0.1, 0.5]);np.average(A, weights=B)
A[INDEX];A[SLICE];A[SLICE];A[SLICE, SLICE];A[SLICE, SLICE];A[SLICE, INDEX];A[INDEX, SLICE];A[INDEX, INDEX];A[..., SLICE];A[None];A.T;A.T;A.T;A.transpose()
A[A > S];A[B > S];A[[0, -1, 0]];A[[1, 9]];A[:, [1, 0]];A[[1, 0], SLICE];A[INDEX, [0, 1]];A[A[:, 0] > S];A[:, A[0] > S];A[np.argsort(B, kind="stable")]
A.reshape(-1);A.reshape(-1, 2);A.reshape((1, -1));np.reshape(A, (2, 3));A.ravel();A.flatten();A.copy();np.array(A);np.asarray(A, dtype=float);np.array([A, B])
np.where(A > S, A, S);np.where(A > B, S, S);np.where(A > S);np.where(A > S, "high", "low") == "low";np.select([A > S, B > S], [S, B], S)
np.select([A > 2, A > 0], ["big", "small"], "none");np.clip(A, S, S);A.clip(min=S);np.clip(A, None, S);np.clip(A, B, S);np.nan_to_num(A);np.isin(A, [S, S])
np.sort(A);A.argsort(kind="stable");np.unique(A + 0);np.unique(A + 0, return_index=True, return_counts=True);A.cumsum();np.cumprod(A);np.diff(A);A.nonzero();np.flatnonzero(A)
np.concatenate([A, B]);np.vstack([A, B]);np.column_stack([A, B]);np.append(A, S);np.array_equal(A, B);np.zeros_like(A);np.ones_like(A, dtype=int)
np.histogram(A, BINS);np.histogram(A, BINS);np.histogram(A, density=True);np.histogram_bin_edges(A, BINS);np.bincount(A % 9);np.trace(A);np.diag(A)
np.dot(A % 9 > 4, B.T.astype(int) % 5);S in A;bool(A);A.item();len(A);list(A[:3]);A[:2].tolist();(A.size, A.ndim, A.nbytes, A.dtype, A.dtype.name, A.dtype.kind)
np.digitize(A, [-1, 0, 0, 2.5, 9]);np.digitize(S, [0, 1], right=True);np.searchsorted([0, 1, 1, 5], A, side="right");np.searchsorted(np.sort(A), S);np.hstack([A, S]);np.outer(A[:2], [S, S])
np.unravel_index(A.argmax(), A.shape);np.linalg.norm(A, axis=-1) if A.ndim > 1 else 0"""
LOOSE_STEPS = """np.LOOSE(A / 50);A ** 1.7;1.01 ** A;np.power(A, 3);np.cov(A, B);np.corrcoef(A, B);np.corrcoef(A, rowvar=False);np.cov(A, B, bias=True)
[f"{c:.7g}" for c in np.polyfit(A, B, 1)];[f"{c:.7g}" for c in np.polyfit(A, B, 2)];np.array(A @ B.T * np.ones(1));np.linalg.norm(A) * np.ones(1)"""
WRITES = """A[INDEX] = S;A[SLICE] = S;A[A > S] = S;A[INDEX, INDEX] = S;A[SLICE, SLICE] = S;A[INDEX] AUGMENT S;A AUGMENT S;A AUGMENT B;A[::-1] = B;A.sort()
np.fill_diagonal(A, S);A[:, 0] = B[:, -1];A[1:][0] = S;A[INDEX][INDEX] = S;A[SLICE][SLICE] = S;A[SLICE] AUGMENT S;A[SLICE, SLICE][INDEX, INDEX] AUGMENT S;A[SLICE].sort()"""
SCALAR_STEPS = """N OP S;S OP N;N OP N;N OP N;N ** 2;2 ** N if N < 9 else 0;-N;~N;abs(N);round(N);round(N, DIGITS);np.round(S, DIGITS);N.round(DIGITS);np.UNARY(S);np.BINARY(S, S)
int(N);float(N);bool(N);N.item();f"{N} {N:>12} {N:.2f} {N:,}";"%s %d %.1f %r" % (N, N, N, N);{1: "a", 0.5: "b"}.get(N);N == "a";N == None;divmod(N, S);N * [1]
isinstance(N, (int, float));(isinstance(N, np.integer), isinstance(N, np.floating), isinstance(N, np.number), type(N));sum([N, N, S]);max(N, S);[1, 2, 3][N]
np.DTYPE(S);N.astype("DTYPE");N.dtype == np.DTYPE;N.dtype != "DTYPE";np.issubdtype(N.dtype, np.number);np.FUNCTION(S);np.clip(S, S, S);N + [1, 2]
np.array([S, S, S]);np.array([[S], [S]], dtype="DTYPE");np.array([S, None]);np.array(["é", "abc", ""])[SLICE];list(np.unique(["b", "a", "b"]));np.full((2, 2), S)
np.arange(INDEX);np.arange(INDEX, 9, 0.3);np.arange(10, INDEX, -3);np.linspace(S, S, INDEX);np.linspace(0, S, 7, endpoint=False);np.zeros((INDEX, 2), dtype="DTYPE");np.ones(INDEX)"""


def numpy_scalar():
    dtype = pick(DTYPES)
    if dtype.startswith("float"):
        return f"np.{dtype}({pick(NUMBERS + ['2.675', '-0.0', '123456.789', '1e-05', '2.5'])})"
    return f"np.{dtype}({pick([0, 1, 2, 5, 25, 127] + ([] if dtype[0] == 'u' else [-1, -3, -128]))})"


def array(shape):
    size, dtype = int(np.prod(shape)), pick(DTYPES)
    if size == 5 and rng.random() < 0.2:
        return f"np.array({pick([['b', 'é', '', 'abc', 'b'], [1, 2.5, 3, True, 0], ['1', '2', '30', '4', '5']])}, dtype={pick([None, 'object'])})"
    text = f"(np.arange({size}) * {rng.randrange(1000, 9000)} + {rng.randrange(999)}) % {pick([2, 7, 101, 1009])}"
    if dtype.startswith("float"):
        text = f"({text} - {pick([0, 3, 40])}) {pick(['/ 7', '/ 7', '/ 3', '* 0.25', '* 1e6 / 7', '* 1e-5', '* 1e100', '* 1.0'])}"
        if rng.random() < 0.25:
            text = f"np.where(np.arange({size}) % 4 == 1, {pick(['np.nan', 'np.nan', '-np.inf'])}, {text})"
    else:
        text = f"({text} - {pick([0, 0, 3])}) * {pick([1, 1, 1, 2**54 + 1])}"
    return f"({text}).astype(np.{dtype}).reshape({shape})"


def expand(templates):
    def word(match):
        name = match[0]
        if name in CHOICES:
            return pick(CHOICES[name])
        if name == "N" or name == "S" and rng.random() < 0.25:
            return numpy_scalar()
        return {"A": "a", "B": "b", "S": f"({pick(NUMBERS)})", "DTYPE": pick(DTYPES)}[name]

    return re.sub(rf"(?<!\w)(?:[ABSN]|DTYPE|{'|'.join(CHOICES)})\b", word, pick(re.split("[;\n]", templates)))


def program():
    if rng.random() < 0.25:
        return [f"show({expand(SCALAR_STEPS)})"]
    shape = pick(SHAPES)
    lines = [f"a = {array(shape)}", f"b = {array(shape)}"]
    if rng.random() < 0.06:
        return lines + [f"print({expand(LOOSE_STEPS)})"]
    for _ in range(pick([0, 0, 1, 1, 2])):
        step = expand(WRITES) if rng.random() < 0.2 else "a = " + expand(ARRAY_STEPS)
        # Keep only steps that leave an array to go on with.
        if isinstance(run(lines + [step])[1], np.ndarray):
            lines.append(step)
    return lines + [f"show({expand(ARRAY_STEPS)})"]


def run(lines):
    names, out = {}, io.StringIO()
    try:
        with contextlib.redirect_stdout(out):
            exec(PRELUDE + "\n".join(lines), names)
    except Exception as error:
        return {"Raises": type(error).__name__, "Want": str(error)}, None
    return {"Want": out.getvalue()}, names.get("a")


print(json.dumps({"Source": PRELUDE}))
longest = int(sys.argv[3]) if len(sys.argv) > 3 else 20000
for _ in range(int(sys.argv[2])):
    lines = program()
    outcome = run(lines)[0]
    line = json.dumps({"Source": "\n".join(lines) + "\n", **outcome})
    if len(line) <= longest and ("Raises" not in outcome or rng.random() < 0.3):
        print(line)
