"""Usage: openai_agent.py MODEL QUESTION FILE..."""

import json
import sys

from openai import OpenAI
from python_tool import DESCRIPTION, NAME, SCHEMA, run_python

import skilleffect

model, question, *files = sys.argv[1:]
tools = [{"type": "function", "function": {"name": NAME, "description": DESCRIPTION, "parameters": SCHEMA}}]
messages = [{"role": "user", "content": question}]

with OpenAI() as openai, skilleffect.Client() as client:
    session = client.session(files)
    for _ in range(20):
        reply = openai.chat.completions.create(model=model, messages=messages, tools=tools).choices[0].message
        if not reply.tool_calls:
            print(reply.content)
            break
        messages.append(reply)
        for call in reply.tool_calls:
            output = run_python(session, json.loads(call.function.arguments)["code"])
            messages.append({"role": "tool", "tool_call_id": call.id, "content": output})
    else:
        sys.exit("the model gave no answer in 20 turns")
