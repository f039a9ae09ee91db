"""An SDK is imported without most of its types, and other code still finds all of it."""

import subprocess
import sys

PROGRAM = """
import asyncio, sys
from workbench.models.base import Message, Request
from workbench.models.endpoint import Endpoint
from workbench.models.settings import Server

async def main():
    endpoint = Endpoint("mine", Server(url=sys.argv[1]), "")
    call = await endpoint.chat("mine:m", Request((Message("user", "Hello"),)))
    assert call.text == "YES", call
    await endpoint.aclose()

asyncio.run(main())
assert not {"openai.types.responses.response", "openai.types.chat.chat_completion"} & sys.modules.keys()

import openai
from openai.types import Batch
from openai.types.responses import Response

assert openai.types.Batch is Batch and openai.types.responses.Response is Response
assert openai.types.shared.ErrorObject is openai.types.ErrorObject
assert openai.lib.azure.AzureOpenAI is openai.AzureOpenAI
assert openai.lib.pydantic_function_tool is openai.pydantic_function_tool
assert not hasattr(openai.types, "no_such_name")
with openai.OpenAI(base_url=sys.argv[1], api_key="none") as client:
    reply = client.chat.completions.create(model="m", messages=[{"role": "user", "content": "Hello"}])
assert isinstance(reply, openai.types.chat.ChatCompletion)
print(reply.choices[0].message.content)
"""


def test_a_program_that_uses_the_sdk_afterwards_finds_all_of_it(model_server):
    line = [sys.executable, "-c", PROGRAM, f"{model_server.url}/v1"]
    done = subprocess.run(line, capture_output=True, text=True, check=False)
    assert done.stdout == "YES\n", done.stderr
