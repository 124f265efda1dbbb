"""Runs the agents with the real SDKs against a scripted model on loopback."""

import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

PROJECT = Path(__file__).parent.parent
CELLS = ["import pandas as pd\ndf = pd.read_csv('sales.csv')", "import seaborn", "df['nope']", "int(df['n'].sum())"]


def run_example(name, *args, **env):
    env = os.environ | {"PYTHONPATH": str(PROJECT / "src"), "no_proxy": "127.0.0.1"} | env
    command = [sys.executable, PROJECT / "examples" / name, *args]
    return subprocess.run(command, env=env, capture_output=True, text=True, check=False, timeout=300)


def openai_reply(request):
    outputs = {m["tool_call_id"]: m["content"] for m in request["messages"] if m["role"] == "tool"}
    message = {"role": "assistant", "content": json.dumps(outputs)}
    if len(outputs) < len(CELLS):
        call = {"name": request["tools"][0]["function"]["name"], "arguments": json.dumps({"code": CELLS[len(outputs)]})}
        message |= {"content": None, "tool_calls": [{"id": f"c{len(outputs)}", "type": "function", "function": call}]}
    choice = {"index": 0, "message": message, "finish_reason": "stop" if message["content"] else "tool_calls"}
    return {"id": "r", "object": "chat.completion", "created": 0, "model": "mock", "choices": [choice]}


def anthropic_reply(request):
    outputs = {m["content"][0]["tool_use_id"]: m["content"][0]["content"] for m in request["messages"][2::2]}
    block, stop = {"type": "text", "text": json.dumps(outputs)}, "end_turn"
    if len(outputs) < len(CELLS):
        name, code = request["tools"][0]["name"], CELLS[len(outputs)]
        block, stop = {"type": "tool_use", "id": f"c{len(outputs)}", "name": name, "input": {"code": code}}, "tool_use"
    reply = {"id": "r", "type": "message", "role": "assistant", "model": "mock", "content": [block]}
    return reply | {"stop_reason": stop, "usage": {"input_tokens": 1, "output_tokens": 1}}


class Model(BaseHTTPRequestHandler):
    """Asks for each of CELLS in turn, and then answers with what the tool returned."""

    def do_POST(self):
        reply = {"/chat/completions": openai_reply, "/v1/messages": anthropic_reply}[self.path]
        body = json.dumps(reply(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


@pytest.fixture
def model():
    with HTTPServer(("127.0.0.1", 0), Model) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.parametrize("sdk", ["openai", "anthropic"])
def test_an_agent_recovers_from_a_decline_and_a_raise(sdk, model):
    Path("sales.csv").write_text("n\n3\n4\n")
    env = {f"{sdk.upper()}_BASE_URL": model, f"{sdk.upper()}_API_KEY": "unused"}
    done = run_example(f"{sdk}_agent.py", "mock", "What is the total?", "sales.csv", **env)
    assert done.returncode == 0, done.stderr
    outputs = json.loads(done.stdout)
    assert outputs["c0"] == "(no output)"
    assert "seaborn is not supported" in outputs["c1"]
    assert "KeyError: 'nope'" in outputs["c2"]
    assert outputs["c3"] == "7\n"


@pytest.mark.parametrize(
    ("source", "status"),
    [
        (b"\xef\xbb\xbfimport sys\r\nprint(sys.argv, open('p.py', 'rb').read(3))", 0),
        (b"print(1)\n[][0]", 1),
        (b"import socket", 3),
        (b"print('\xff')", 4),
    ],
)
def test_run_file_ends_as_run_does(server, source, status):
    Path("p.py").write_bytes(source)
    direct = subprocess.run([server.executable, "run", "p.py", "-x"], capture_output=True, text=True, check=False)
    done = run_example("run_file.py", "p.py", "-x")
    assert (done.returncode, done.stdout) == (direct.returncode, direct.stdout)
    assert done.returncode == status
