"""Which model each role means, and whether it can be used. Nothing here makes a call."""

from collections.abc import Mapping
from functools import cached_property

from workbench.document.errors import did_you_mean
from workbench.models.base import ModelSetupError
from workbench.models.keys import key_for
from workbench.models.names import LOCAL, SUGGESTED_MODELS
from workbench.models.settings import ENDPOINTS_VARIABLE, Server, Settings, load_settings

_HOW_TO_NAME = f"Write {LOCAL}, openai:NAME, anthropic:NAME or ENDPOINT:NAME, such as {SUGGESTED_MODELS[0]}."


class Roles:
    def __init__(self, models: Mapping[str, str], override: str | None = None) -> None:
        self._models, self._override = dict(models), override
        self._named: dict[str, str] = {}

    @cached_property
    def settings(self) -> Settings:
        return load_settings()

    @cached_property
    def _servers(self) -> dict[str, Server]:
        return self.settings.servers()

    def model_for(self, role: str) -> str:
        """`local` or `endpoint:NAME`. It needs no key, so it also serves to show the model in use."""
        if role not in self._named:
            self._named[role] = self._name(role)
        return self._named[role]

    def server_for(self, model: str) -> Server:
        endpoint = model.partition(":")[0]
        if endpoint not in self._servers:
            raise ModelSetupError(
                f'The model "{model}" has the unknown endpoint "{endpoint}".{did_you_mean(endpoint, self._servers)} '
                f"Add it under Run › Models in the window, or in {ENDPOINTS_VARIABLE}."
            )
        return self._servers[endpoint]

    def require(self, role: str) -> None:
        """Raises ModelSetupError unless this machine has what the role's model needs."""
        if (model := self.model_for(role)) != LOCAL:
            key_for(model.partition(":")[0], self.server_for(model))
        elif (folder := self.settings.chosen_local_folder()) and not folder.is_dir():
            raise ModelSetupError(f"The local judge is set to load from {folder}, which is not a folder.")

    def require_chat(self, role: str) -> None:
        if self.model_for(role) == LOCAL:
            raise ModelSetupError(
                f'The role "{role}" is the local judge, which answers Yes/No nodes and cannot chat. Give the role a '
                f"chat model, such as {SUGGESTED_MODELS[0]} or one on your own server: under Run › Models in the "
                "window, under `models` in the project, or with --model."
            )

    def _name(self, role: str) -> str:
        model = self._models.get(role) if self._override is None else self._override
        if model is None:
            raise ModelSetupError(
                f'No model is set for the role "{role}". Give it one in the project, such as {SUGGESTED_MODELS[0]}.'
                + did_you_mean(role, self._models)
            )
        if model.strip().lower() == LOCAL:
            return LOCAL
        endpoint, _, name = (part.strip() for part in model.partition(":"))
        if not endpoint or not name or not name.isprintable():
            subject = f'The model "{model}"' + (f' of the role "{role}"' if self._override is None else "")
            raise ModelSetupError(f"{subject} is not an endpoint and a name. {_HOW_TO_NAME}")
        return f"{endpoint.lower()}:{name}"
