"""Usage: anthropic_agent.py MODEL QUESTION FILE..."""

import sys

from anthropic import Anthropic
from python_tool import DESCRIPTION, NAME, SCHEMA, run_python

import skilleffect

model, question, *files = sys.argv[1:]
tools = [{"name": NAME, "description": DESCRIPTION, "input_schema": SCHEMA}]
messages = [{"role": "user", "content": question}]

with Anthropic() as anthropic, skilleffect.Client() as client:
    session = client.session(files)
    for _ in range(20):
        reply = anthropic.messages.create(model=model, max_tokens=4096, messages=messages, tools=tools)
        if reply.stop_reason != "tool_use":
            print("".join(block.text for block in reply.content if block.type == "text"))
            break
        results = [
            {"type": "tool_result", "tool_use_id": block.id, "content": run_python(session, block.input["code"])}
            for block in reply.content
            if block.type == "tool_use"
        ]
        messages += [{"role": "assistant", "content": reply.content}, {"role": "user", "content": results}]
    else:
        sys.exit("the model gave no answer in 20 turns")
