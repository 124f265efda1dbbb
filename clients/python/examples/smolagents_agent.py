"""Usage: smolagents_agent.py MODEL QUESTION FILE..."""

import sys

from python_tool import DESCRIPTION, INPUTS, NAME, run_python
from smolagents import OpenAIModel, Tool, ToolCallingAgent

import skilleffect


class RunPython(Tool):
    name, description, inputs, output_type = NAME, DESCRIPTION, INPUTS, "string"

    def __init__(self, session: skilleffect.Session) -> None:
        super().__init__()
        self.session = session

    def forward(self, code: str) -> str:
        return run_python(self.session, code)


model, question, *files = sys.argv[1:]
with skilleffect.Client() as client:
    agent = ToolCallingAgent(tools=[RunPython(client.session(files))], model=OpenAIModel(model_id=model))
    print(agent.run(question))
