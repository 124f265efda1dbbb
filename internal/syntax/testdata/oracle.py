"""Gives CPython's verdict on each source: one JSON string in, one out, a line each.

The verdict is "error", or the tree as dump_test.go writes it.
"""
import ast
import json
import struct
import sys
import warnings

warnings.simplefilter("ignore")
sys.setrecursionlimit(10000)
OPS = dict(zip(
    "Add Sub Mult MatMult Div Mod Pow LShift RShift BitOr BitXor BitAnd FloorDiv And Or Invert Not UAdd USub "
    "Eq NotEq Lt LtE Gt GtE Is IsNot In NotIn".split(),
    "+,-,*,@,/,%,**,<<,>>,|,^,&,//,and,or,~,not,+,-,==,!=,<,<=,>,>=,is,is not,in,not in".split(",")))
KINDS = {"Expr": "ExprStmt", "TryStar": "Try"}


def constant(v):
    if v is None:
        return "None"
    if v is ...:
        return "Ellipsis"
    if isinstance(v, bool):
        return str(v).lower()
    if isinstance(v, int):
        return f"i{v:x}"
    if isinstance(v, float):
        return "f" + struct.pack(">d", v).hex()
    if isinstance(v, complex):
        return "j" + struct.pack(">d", v.imag).hex()
    if isinstance(v, bytes):
        return "b" + v.hex()
    try:
        return "s" + v.encode().hex()
    except UnicodeError:
        return "Surrogates"


def bound(name):
    return name and ast.Name(name, ast.Store())


def children(n):
    match n:
        case ast.FunctionDef() | ast.AsyncFunctionDef():
            return [n.decorator_list, n.type_params, n.args, n.returns, bound(n.name), n.body]
        case ast.ClassDef():
            return [n.decorator_list, n.type_params, n.bases, n.keywords, n.body, bound(n.name)]
        case ast.arguments():
            return [n.defaults, n.kw_defaults, n.posonlyargs, n.args, n.kwonlyargs, n.vararg, n.kwarg]
        case ast.TypeVar() | ast.ParamSpec() | ast.TypeVarTuple():
            return [bound(n.name), getattr(n, "bound", None)]
        case ast.Assign():
            return [n.value, n.targets]
        case ast.AnnAssign():
            return [n.value, n.target, n.annotation]
        case ast.NamedExpr():
            return [n.value, n.target]
        case ast.TypeAlias():
            return [n.type_params, n.value, n.name]
        case ast.For() | ast.AsyncFor():
            return [n.iter, n.target, n.body, n.orelse]
        case ast.comprehension():
            return [n.iter, n.target, n.ifs]
        case ast.ListComp() | ast.SetComp() | ast.GeneratorExp():
            return [n.generators, n.elt]
        case ast.DictComp():
            return [n.generators, n.key, n.value]
        case ast.Dict():
            return [list(pair) for pair in zip(n.keys, n.values)]
        case ast.alias():
            return [n.name != "*" and bound(n.asname or n.name.split(".")[0])]
        case ast.ExceptHandler():
            return [n.type, bound(n.name), n.body]
        case ast.MatchMapping():
            return [n.keys, n.patterns, bound(n.rest)]
        case ast.MatchAs() | ast.MatchStar():
            return [getattr(n, "pattern", None), bound(n.name)]
        case ast.JoinedStr():
            return [v for v in n.values if not (isinstance(v, ast.Constant) and v.value == "")]
    return list(ast.iter_child_nodes(n))


def details(n):
    match n:
        case ast.Name() | ast.Attribute():
            return [getattr(n, "id", None) or n.attr, ["Load", "Store", "Del"].index(type(n.ctx).__name__)]
        case ast.Constant():
            return [constant(n.value)]
        case ast.BinOp() | ast.BoolOp() | ast.UnaryOp() | ast.AugAssign() | ast.Compare():
            return [OPS[type(op).__name__] for op in getattr(n, "ops", None) or [n.op]]
        case ast.FormattedValue():
            return [max(n.conversion, 0)]
        case ast.Slice():
            return [str(part is not None).lower() for part in (n.lower, n.upper, n.step)]
        case ast.Call():
            return [(k.arg or "") + "=" for k in n.keywords]
    return []


def dump(n):
    if isinstance(n, list):
        return "".join(map(dump, n))
    if not n:
        return ""
    inner = dump(children(n))
    if not isinstance(n, (ast.stmt, ast.expr, ast.pattern, ast.ExceptHandler)):
        return inner
    kind = type(n).__name__.removeprefix("Async")
    words = [KINDS.get(kind, kind), *details(n)] + ([f"@{n.lineno}"] if isinstance(n, ast.stmt) else [])
    return "(" + " ".join(map(str, words)) + inner + ")"


for line in sys.stdin:
    source = json.loads(line)
    try:
        compile(source, "program", "exec", dont_inherit=True)
        verdict = dump(ast.parse(source))
    except (SyntaxError, ValueError):
        verdict = "error"
    print(json.dumps(verdict))
