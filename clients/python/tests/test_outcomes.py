import pickle

import pytest

import skilleffect

SALES = {"sales.csv": b"\xef\xbb\xbfregion,amount\r\nn,1\r\ns,2\r\nn,4\r\n"}
TOTALS = "import pandas as pd\nt = pd.read_csv('sales.csv').groupby('region')['amount'].sum()\n"


def test_a_result_has_stdout_files_bound_and_peak(client):
    result = client.run(TOTALS + "print(t['n'], 'é')\nt.to_csv('totals.csv')\nopen('empty', 'w').close()", SALES)
    assert result.stdout == "5 é\n"
    assert result.files == {"totals.csv": b"region,amount\nn,5\ns,2\n", "empty": b""}
    assert 0 < result.peak_bytes <= result.bound_bytes


def test_name_args_and_stderr(client):
    code = "\ufeffimport sys\r\nprint(sys.argv)\r\nprint('note', file=sys.stderr)\r\n"
    result = client.run(code, name="job.py", args=["a b"])
    assert (result.stdout, result.stderr) == ("['job.py', 'a b']\n", "note\n")


def test_a_raise_is_not_a_decline(client):
    with pytest.raises(skilleffect.ProgramError, match="ZeroDivisionError") as caught:
        client.run("print('so far')\n1 / 0")
    assert not isinstance(caught.value, skilleffect.Declined)
    assert pickle.loads(pickle.dumps(caught.value)).result.stdout == "so far\n"


@pytest.mark.parametrize(
    ("code", "options", "outcome", "diagnostic", "line"),
    [
        ("print(1)\nimport socket", {}, "abstained", "unsupported", 2),
        ("print(", {}, "rejected", "syntax", 1),
        ("print(1)", {"cap_bytes": 1 << 20}, "abstained", "over-cap", 0),
        ("print('\udcff')", {}, "abstained", "unsupported", 0),
        ("#" * (33 << 20), {}, "rejected", "limit", 0),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_declines(client, code, options, outcome, diagnostic, line):
    with pytest.raises(skilleffect.Declined, match=diagnostic) as caught:
        client.run(code, **options)
    checked = client.check(code, **options)
    assert not checked
    for verdict in (pickle.loads(pickle.dumps(caught.value)), checked):
        first = verdict.diagnostics[0]
        assert (verdict.outcome, first.code, first.line) == (outcome, diagnostic, line)


def test_check_runs_nothing(client, wire):
    checked = client.check(TOTALS + "while True: pass", SALES)
    assert checked and checked.relations == ("csv",) and checked.bound_bytes > 0
    assert checked.plan["scans"][0]["path"] == "sales.csv"
    assert not wire.paths("PUT", "jobs")


@pytest.mark.parametrize(
    ("arguments", "error", "cause"),
    [
        ({"file": "a.csv"}, TypeError, "'file'"),
        ({"args": "a b"}, TypeError, "list"),
        ({"files": b"a,b"}, TypeError, "need a name"),
        ({"files": [b"a,b"]}, TypeError, "need a name"),
        ({"files": ""}, ValueError, "empty name"),
        ({"files": ["absent.csv"]}, FileNotFoundError, "absent.csv"),
        ({"files": ["/a/x.csv", "/b/x.csv"]}, ValueError, "both be named"),
        ({"files": "/dev/null"}, ValueError, "regular file"),
        ({"job_id": "../inputs"}, ValueError, "job id"),
        ({"traceparent": "a\r\nb: c"}, ValueError, "traceparent"),
    ],
)
def test_wrong_arguments_send_nothing(client, wire, arguments, error, cause):
    with pytest.raises(error, match=cause):
        client.run("print(1)", **arguments)
    assert not wire.requests


def test_the_trace_continues(client, wire):
    trace = "0123456789abcdef0123456789abcdef"
    assert client.run("pass", traceparent=f"00-{trace}-0123456789abcdef-01").trace_id == trace


def test_cells_share_variables_and_files(client):
    session = client.session(SALES)
    assert session.run(TOTALS).stdout == ""
    with pytest.raises(skilleffect.Declined, match="cell 2, line 2"):
        session.run("t = None\nimport socket")
    with pytest.raises(skilleffect.ProgramError):
        session.run("n = int(t['n'])\n1 / 0\nn = 0")
    with pytest.raises(FileNotFoundError):
        session.run("n", "absent.csv")
    assert session.check("n") and len(session.cells) == 2
    assert session.run("t.to_csv('totals.csv')\nn").stdout == "5\n"
    more = session.run("len(pd.read_csv('totals.csv')), open('note').read()", {"note": b"hi"})
    assert (more.stdout, more.files) == ("(2, 'hi')\n", {})
