"""What an endpoint needs from a provider's SDK."""

from typing import NamedTuple, Protocol

from workbench.document.values import Json
from workbench.models.base import Request

REFUSED = "refused to answer"
CUT_OFF = "was cut off by its token limit before it finished the reply"
THINKING_ONLY = "sent only its reasoning and no answer"


class Response(NamedTuple):
    status: int
    body: str


class Reply(NamedTuple):
    text: str
    fault: str
    """Why the text is not a whole answer, worded to follow the model's name. Empty if it is one."""
    input_tokens: int | None
    output_tokens: int | None


class Client(Protocol):
    async def send(self, name: str, request: Request) -> Response:
        """The last response after the SDK's retries, whatever its status. Raises ConnectionError if none came."""

    def read(self, body: Json) -> Reply:
        """The SDKs do not validate replies, so this does. Raises msgspec.ValidationError."""

    async def aclose(self) -> None: ...
