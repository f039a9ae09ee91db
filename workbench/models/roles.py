"""Which models each role means, and whether they can be used. Nothing here makes a call."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from copy import copy
from functools import cached_property
from typing import TypeAlias

from workbench.document.errors import did_you_mean
from workbench.document.roles import join_models, split_models
from workbench.models.base import ModelSetupError
from workbench.models.keys import key_for
from workbench.models.names import LOCAL, SUGGESTED_MODELS
from workbench.models.settings import BUILT_IN, ENDPOINTS_VARIABLE, ModelSettings, Server, check_address, load_settings

_HOW_TO_NAME = f"Write {LOCAL}, openai:NAME, anthropic:NAME or ENDPOINT:NAME, such as {SUGGESTED_MODELS[0]}."

Override: TypeAlias = str | tuple[str, ...] | None
"""Models in place of the project's, each written `ROLE=MODEL`, or as `MODEL` for the one role that is not named."""


def as_override(given: str | Sequence[str] | Mapping[str, str] | None) -> Override:
    """From one model, the values of a repeated option, or models by role."""
    if given is None or isinstance(given, str):
        return given
    items = [f"{role}={model}" for role, model in given.items()] if isinstance(given, Mapping) else list(given)
    if len(items) > 1:
        return tuple(items)
    return items[0] if items else None


def override_by_role(override: Override) -> dict[str, str]:
    """A model that names no role is under the empty name. Of two for one role, the later counts."""
    found = {}
    for item in [override] if isinstance(override, str) else override or ():
        role, _, model = item.partition("=") if "=" in item else ("", "", item)
        found[role.strip()] = model
    return found


def chatting_models(roles: Iterable[str]) -> list[str]:
    """Given the texts of roles as a run keeps them, the model that chats for each. The local judge has none."""
    chat_models = ([model for model in split_models(text) if model != LOCAL] for text in roles)
    return [models[0] for models in chat_models if models]


class Roles:
    def __init__(self, models: Mapping[str, str], override: Override = None) -> None:
        self._override = override_by_role(override)
        self._for_the_rest = self._override.pop("", None)
        self._models = dict(models)
        self._named: dict[str, tuple[str, ...]] = {}

    def recast(self, models: Mapping[str, str]) -> "Roles":
        """The same roles, but for these, which no override changes."""
        other = copy(self)
        other._override, other._named = self._override | dict(models), {}
        return other

    def overrides(self, role: str) -> bool:
        """Whether a model was given for this very role."""
        return role in self._override

    def check_override(self, used: Collection[str], known: Collection[str]) -> None:
        """Refuse a model for a role that does not exist, and one model for several of the roles that a run uses."""
        known = list(dict.fromkeys([*self._models, *known]))
        for role in self._override:
            if role not in known:
                hint = did_you_mean(role, known) or f" The project has: {', '.join(known) or 'none'}."
                raise ModelSetupError(f'A model was given for the role "{role}", but there is no such role.{hint}')
        rest = [role for role in used if role not in self._override]
        if self._for_the_rest is not None and len(rest) > 1:
            raise ModelSetupError(
                f"This run uses several roles ({', '.join(rest)}), and one model in all of them would be checking "
                f"itself. Name the role that it is for, as in {rest[0]}={self._for_the_rest}."
            )

    @cached_property
    def settings(self) -> ModelSettings:
        return load_settings()

    @cached_property
    def _servers(self) -> dict[str, Server]:
        return self.settings.servers()

    def models_for(self, role: str) -> tuple[str, ...]:
        """Each as `local` or `endpoint:NAME`, in the order in which they are asked. It needs no key."""
        if role not in self._named:
            self._named[role] = self._names(role)
        return self._named[role]

    def model_for(self, role: str) -> str:
        """The role's models as one text, to show and to keep with a run."""
        return join_models(self.models_for(role))

    def chat_model_for(self, role: str) -> str:
        """The first of the role's models that can chat. Raises ModelSetupError if none can."""
        for model in self.models_for(role):
            if model != LOCAL:
                return model
        raise ModelSetupError(
            f'The role "{role}" is the local judge, which only gives verdicts and cannot chat. Give the role a '
            f"chat model, such as {SUGGESTED_MODELS[0]} or one on your own server: under Run › Models in the "
            "window, under `models` in the project, or with --model ROLE=MODEL."
        )

    def server_for(self, model: str) -> Server:
        endpoint = model.partition(":")[0]
        if endpoint not in self._servers:
            raise ModelSetupError(
                f'The model "{model}" has the unknown endpoint "{endpoint}".{did_you_mean(endpoint, self._servers)} '
                f"Add it under Run › Models in the window, or in {ENDPOINTS_VARIABLE}."
            )
        return self._servers[endpoint]

    def require(self, role: str) -> None:
        """Raises ModelSetupError unless this machine has what each of the role's models needs."""
        for model in self.models_for(role):
            self._require_model(model)

    def _require_model(self, model: str) -> None:
        if model != LOCAL:
            endpoint, server = model.partition(":")[0], self.server_for(model)
            if endpoint not in BUILT_IN:
                check_address(endpoint, server)
            key_for(endpoint, server)
        elif (folder := self.settings.chosen_local_folder()) and not folder.is_dir():
            raise ModelSetupError(f"The local judge is set to load from {folder}, which is not a folder.")

    def _names(self, role: str) -> tuple[str, ...]:
        given = self._override.get(role, self._for_the_rest)
        text = self._models.get(role) if given is None else given
        if text is None:
            raise ModelSetupError(
                f'No model is set for the role "{role}". Give it one in the project, such as {SUGGESTED_MODELS[0]}.'
                + did_you_mean(role, self._models)
            )
        whose = f' of the role "{role}"' if given is None else ""
        return tuple(dict.fromkeys(_name(model, whose) for model in split_models(text) or [text]))


def _name(model: str, whose: str) -> str:
    if model.lower() == LOCAL:
        return LOCAL
    endpoint, _, name = (part.strip() for part in model.partition(":"))
    if not endpoint or not name or not name.isprintable():
        raise ModelSetupError(f'The model "{model}"{whose} is not an endpoint and a name. {_HOW_TO_NAME}')
    return f"{endpoint.lower()}:{name}"
