import hashlib
import json
import os
import random
import secrets
import struct
import subprocess
import tracemalloc
from pathlib import Path

import httpx
import pytest

import skilleffect
from skilleffect import _digests, _inputs


def write(name, content):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return path


def test_names(client, tmp_path):
    write("data/a", b"1")
    show = "import glob\nprint(sorted(glob.glob('*') + glob.glob('*/*')))"
    for files, seen in [
        ("./data/a", ["data", "data/a"]),
        ([tmp_path / "data/a"], ["a"]),
        (tmp_path / "data", ["data", "data/a"]),
        (".", ["data", "data/a"]),
        ({".": "data", "b/c": b""}, ["a", "b", "b/c"]),
    ]:
        assert client.run(show, files).stdout == f"{seen}\n"
    assert client.run("print(open('/in/x').read())", {"/in/x": "data/a"}).stdout == "1\n"
    assert client.run("print(open('a').read())", {"a": b"2", ".": "data"}).stdout == "2\n"


def test_any_tree_arrives_as_it_is(client):
    rng = random.Random(7)
    parts = ["a", "b c", "é", "%2F", "x?y#", '"q"', "日本"]
    tree = {
        "/".join([*rng.choices(parts, k=rng.randrange(3)), f"{rng.choice(parts)}.{i}"]): rng.randbytes(size)
        for i, size in enumerate(rng.choices([0, 1, 100, 70_000], k=30))
    }
    for name, content in tree.items():
        write(name, content)
    code = "import hashlib, sys\nfor n in sys.argv[1:]: print(hashlib.sha256(open(n, 'rb').read()).hexdigest())"
    want = [hashlib.sha256(content).hexdigest() for content in tree.values()]
    assert client.run(code, ".", args=list(tree)).stdout.split() == want


def test_a_zarr_directory(client):
    array = {"zarr_format": 2, "shape": [4], "chunks": [2], "dtype": "<i4", "fill_value": 0, "order": "C"}
    write("a.zarr/.zarray", json.dumps(array | {"compressor": None, "filters": None}).encode())
    write("a.zarr/0", struct.pack("<2i", 1, 2))
    write("a.zarr/1", struct.pack("<2i", 3, 4))
    assert client.run("import zarr\nprint(zarr.open('a.zarr', mode='r')[:].sum())", ["a.zarr"]).stdout == "10\n"


def test_a_link_brings_in_nothing_from_outside(client, wire):
    secret = write("secret", secrets.token_bytes())
    write("work/a", b"1")
    Path("work/out").symlink_to(secret.absolute())
    Path("work/up").symlink_to("..")
    Path("work/loop").symlink_to("loop")
    Path("work/in").symlink_to("a")
    assert client.run("print(open('work/in').read())", "work").stdout == "1\n"
    for code in ["open('work/out').read()", "open('work/up/secret').read()", "open('work/a', 'w'); open('work/in')"]:
        with pytest.raises(skilleffect.Declined):
            client.run(code, "work")
    assert hashlib.sha256(secret.read_bytes()).hexdigest() not in str(wire.paths("PUT", "inputs"))


def test_only_what_the_server_lacks_is_uploaded(client, wire):
    old, new = secrets.token_bytes(), secrets.token_bytes()
    client.run("pass", {"a": old, "twin": old})
    client.run("pass", {"a": old, "b": new})
    assert wire.paths("PUT", "inputs") == ["/v1/inputs/sha256:" + hashlib.sha256(c).hexdigest() for c in (old, new)]
    wire.requests.clear()
    client.run("pass", {"a": old, "b": new})
    assert len(wire.paths("PUT", "")) == 1


def test_a_large_file_is_hashed_again_only_if_it_may_have_changed(client, monkeypatch):
    hashed, file_digest = [], hashlib.file_digest
    monkeypatch.setattr(hashlib, "file_digest", lambda *args: hashed.append(1) or file_digest(*args))
    path = write("big", b"a" * 100_000)

    def first_letter():
        return client.run("print(open('big').read(1), end='')", path).stdout

    monkeypatch.setattr(_digests, "SETTLED_SECONDS", 3600)
    assert (first_letter(), first_letter(), len(hashed)) == ("a", "a", 2)
    monkeypatch.setattr(_digests, "SETTLED_SECONDS", 0)
    assert (first_letter(), first_letter(), len(hashed)) == ("a", "a", 3)
    before = path.stat()
    while path.stat().st_ctime_ns == before.st_ctime_ns:
        path.write_bytes(b"b" * 100_000)
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert (first_letter(), len(hashed)) == ("b", 4)


def test_an_upload_is_streamed(client):
    path = write("big", secrets.token_bytes())
    os.truncate(path, 48 << 20)
    tracemalloc.start()
    try:
        assert client.run("import os\nprint(os.path.getsize('big'))", path).stdout == f"{48 << 20}\n"
        assert tracemalloc.get_traced_memory()[1] < 16 << 20
    finally:
        tracemalloc.stop()


def test_a_file_that_changes_before_its_upload_fails_the_job(client, wire):
    path = write("a", secrets.token_bytes())
    wire.before = lambda request: write(path, secrets.token_bytes()) and None
    with pytest.raises(skilleffect.Declined, match="input-changed: a changed"):
        client.run("open('a').read()", path)


def test_too_many_files_are_refused_before_any_is_sent(client, wire, monkeypatch):
    monkeypatch.setattr(_inputs, "MAX_INPUTS", 2)
    with pytest.raises(skilleffect.Declined, match="limit"):
        client.run("pass", dict.fromkeys("abc", b""))
    assert not wire.requests


def test_outputs_are_saved_together_and_replace_nothing(client):
    code = "for name in ['a', 'b']:\n    with open(name, 'w') as f: f.write(name)"
    write("out/b", b"mine")
    with pytest.raises(skilleffect.Declined, match="output-exists"):
        client.run(code, output_dir="out")
    assert (os.listdir("out"), Path("out/b").read_bytes()) == (["b"], b"mine")
    write("out/b", b"b")
    assert dict(client.run(code, output_dir="out").files) == {"a": b"a", "b": b"b"}
    assert sorted(os.listdir("out")) == ["a", "b"]


def test_an_output_stays_in_its_directory(client):
    Path("out").mkdir()
    Path("out/sub").symlink_to("..")
    with pytest.raises(skilleffect.Declined, match="outside-path"):
        client.run("open('sub/x', 'w').close()", {"sub/a": b""}, output_dir="out")
    assert os.listdir() == ["out"]


def test_output_past_the_limit_can_be_fetched_later(client):
    code, job_id = "print('x' * 200_000)", secrets.token_hex()
    with pytest.raises(skilleffect.SkillEffectError, match=job_id):
        client.run(code, job_id=job_id, max_held_bytes=1000)
    assert client.run(code, job_id=job_id).stdout == "x" * 200_000 + "\n"


def test_a_damaged_output_is_not_delivered(client, wire):
    wire.before = lambda request: httpx.Response(200, content=b"y") if "outputs" in request.url.path else None
    with pytest.raises(skilleffect.ServerError, match="other bytes"):
        client.run("with open('a', 'w') as f: f.write('x')", output_dir=".")
    assert os.listdir() == []


def test_submit_reads_the_same_cache_of_digests(server, monkeypatch):
    monkeypatch.setattr(_digests, "SETTLED_SECONDS", 0)
    path = write("big", b"a" * 100_000)
    write("p.py", b"print(open('big').read(1))")
    skilleffect.run("pass", {"other": b"b" * 100_000})
    _digests._remember(path.stat(), _digests.digest_of_bytes(b"b" * 100_000))
    assert subprocess.check_output([server.executable, "submit", "p.py"]) == b"b\n"
