"""The models of one run: which one each role means, and the calls to them."""

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

from workbench.document.errors import did_you_mean
from workbench.models.base import ModelCall, ModelSetupError, Request
from workbench.models.names import SUGGESTED_MODELS

if TYPE_CHECKING:
    from workbench.models.endpoint import Endpoint

DEADLINE_SECONDS = 300.0


class Provider(NamedTuple):
    key_variable: str
    client: str
    """Its `Client` class as `module:name`, since importing one imports its SDK."""


PROVIDERS = {
    "openai": Provider("OPENAI_API_KEY", "workbench.models.openai_client:OpenAIClient"),
    "anthropic": Provider("ANTHROPIC_API_KEY", "workbench.models.anthropic_client:AnthropicClient"),
}
_HOW_TO_NAME = f"Write {' or '.join(f'{name}:NAME' for name in PROVIDERS)}, such as {SUGGESTED_MODELS[0]}."


class Models:
    """Call `chat` and `aclose` on one event loop. `deadline` bounds each call in seconds, retries included."""

    def __init__(
        self, roles: Mapping[str, str], *, override: str | None = None, deadline: float = DEADLINE_SECONDS
    ) -> None:
        self._roles = dict(roles)
        self._override = override
        self._deadline = deadline
        self._endpoints: dict[str, Endpoint] = {}

    def model_for(self, role: str) -> str:
        """The role's model as `provider:NAME`. It needs no key, so it also serves to show the model in use."""
        model = self._roles.get(role) if self._override is None else self._override
        if model is None:
            raise ModelSetupError(
                f'No model is set for the role "{role}". Give it one in the project, such as {SUGGESTED_MODELS[0]}.'
                + did_you_mean(role, self._roles)
            )
        subject = f'The model "{model}"' + (f' of the role "{role}"' if self._override is None else "")
        provider, _, name = (part.strip() for part in model.partition(":"))
        if not provider or not name or not name.isprintable():
            raise ModelSetupError(f"{subject} is not a provider and a name. {_HOW_TO_NAME}")
        if provider.lower() not in PROVIDERS:
            raise ModelSetupError(
                f'{subject} has the unknown provider "{provider}".{did_you_mean(provider, PROVIDERS)} {_HOW_TO_NAME}'
            )
        return f"{provider.lower()}:{name}"

    def require(self, role: str) -> None:
        """Raises ModelSetupError unless the role has a model and that model has its key."""
        _key_for(self.model_for(role))

    async def chat(self, role: str, request: Request) -> ModelCall:
        """A provider's fault comes back in the call's `error`. This raises only what `require` would."""
        model = self.model_for(role)
        provider = model.partition(":")[0]
        if provider not in self._endpoints:
            from workbench.models.endpoint import Endpoint

            self._endpoints[provider] = Endpoint(PROVIDERS[provider], _key_for(model), self._deadline)
        return await self._endpoints[provider].chat(model, request)

    async def aclose(self) -> None:
        while self._endpoints:
            await self._endpoints.popitem()[1].aclose()


def _key_for(model: str) -> str:
    variable = PROVIDERS[model.partition(":")[0]].key_variable
    key = os.environ.get(variable, "").strip()
    if not key:
        raise ModelSetupError(f"{model} needs an API key. Set the environment variable {variable}.")
    if not (key.isascii() and key.isprintable()):
        raise ModelSetupError(f"{variable} holds a character that no API key has. Copy the key into it again.")
    return key
