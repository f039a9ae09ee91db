"""Calling a suite's outside target, with secrets kept out of what comes back."""

import os
from pathlib import Path

from workbench.document.targets import VARIABLE, CommandTarget, HttpTarget, OutsideTarget, PythonTarget
from workbench.document.values import Json, parse_json, to_json
from workbench.models.keys import checked_key
from workbench.models.secrets import SHORTEST_SECRET, Secret
from workbench.models.settings import Settings
from workbench.runs.targets.base import Caller, TargetError


class Outside:
    def __init__(self, target: OutsideTarget, folder: Path, settings: Settings) -> None:
        """Raises a WorkbenchError where a header cannot be made. Nothing is started until the first call."""
        self._target, self._folder = target, folder
        self._caller: Caller | None = None
        model_keys = {server.key_variable for server in settings.servers().values()}
        used = target.variables if isinstance(target, HttpTarget) else []
        for name in used:
            if name.upper() in {key.upper() for key in model_keys}:
                raise TargetError(f"{name} is a model's key, which a project cannot send anywhere.")
            if not checked_key(os.environ.get(name, "").strip(), name):
                raise TargetError(f"The target's headers need the environment variable {name}.")
        values = (os.environ.get(name, "").strip() for name in (*used, *model_keys))
        self._secrets = [Secret(value) for value in values if len(value) >= SHORTEST_SECRET]

    async def call(self, given: dict[str, Json]) -> Json:
        self._caller = self._caller or self._connect()
        try:
            output = await self._caller.call(given)
        except TimeoutError:
            raise TargetError(f"It did not answer within {self._target.timeout:g} seconds.") from None
        except TargetError as error:
            raise TargetError(self._hidden(str(error))) from None
        return parse_json(self._hidden(to_json(output))) if self._secrets else output

    async def aclose(self) -> None:
        if self._caller:
            await self._caller.aclose()

    def _hidden(self, text: str) -> str:
        for secret in self._secrets:
            text = secret.hidden_in(text)
        return text

    def _connect(self) -> Caller:
        match target := self._target:
            case PythonTarget():
                from workbench.runs.targets.python import PythonCaller

                return PythonCaller(target, self._folder)
            case CommandTarget():
                from workbench.runs.targets.command import CommandCaller

                return CommandCaller(target, self._folder)
            case HttpTarget():
                from workbench.runs.targets.web import HttpCaller

                def filled(text: str) -> str:
                    return VARIABLE.sub(lambda match: os.environ[match[1]].strip(), text)

                return HttpCaller(target, {name: filled(text) for name, text in target.headers.items()})
