"""The calls of one run, with what they share: endpoints, the cache and the spending limit."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from workbench.document.errors import FileError, WorkbenchError
from workbench.models.base import ModelCall, ModelSetupError, Request
from workbench.models.keys import key_for
from workbench.models.names import LOCAL
from workbench.models.prices import Tokens, cost_of
from workbench.models.roles import Roles

if TYPE_CHECKING:
    from workbench.models.cache import Cache, InFlight
    from workbench.models.endpoint import Endpoint
    from workbench.models.limits import Budget
    from workbench.models.local_worker import Fetch, LocalWork, LocalWorker
    from workbench.models.side_loop import SideLoop

Reader = Callable[[str], object]
"""Raises WorkbenchError for a reply that is of no use, which keeps it out of the cache."""


@dataclass(frozen=True)
class Policy:
    concurrency: int = 8
    """Calls in flight to each endpoint, unless its own limit is lower."""
    cache: Path | None = None
    """The store folder."""
    max_cost: float | None = None
    """In place of the limit in the user's settings."""
    fetch: "Fetch | None" = None


class Models:
    """Use it on one event loop, and close it there."""

    def __init__(self, roles: Roles, policy: Policy | None = None) -> None:
        self.roles, self.policy = roles, policy or Policy()
        self.stopped: WorkbenchError | None = None
        """A fault that no later case would escape, such as a wrong key or the spending limit."""
        self._endpoints: dict[str, Endpoint] = {}
        self._cache: Cache | None = None
        self._local: LocalWorker | None = None
        self._side: SideLoop | None = None

    @property
    def max_cost(self) -> float | None:
        return self.roles.settings.max_cost if self.policy.max_cost is None else self.policy.max_cost

    def require(self, role: str) -> None:
        """Raises ModelSetupError unless each of the role's models can be asked, and within any spending limit."""
        self.roles.require(role)
        if self.max_cost is None:
            return
        for model in self.roles.models_for(role):
            if self._least_cost(model) is None:
                raise ModelSetupError(
                    f"The price of {model} is unknown, so the spending limit cannot be kept. "
                    "Give its endpoint a price, or run with no limit."
                )

    def judges(self, role: str) -> tuple[str, ...]:
        """The models to which a question for this role is put, in turn."""
        return self.roles.models_for(role)

    def is_paid(self, model: str) -> bool:
        """A model whose price is unknown counts as paid."""
        return self._least_cost(model) != 0

    def _least_cost(self, model: str) -> float | None:
        return 0 if model == LOCAL else cost_of(model, self.roles.server_for(model), Tokens(1, 1))

    async def chat(self, role: str, request: Request, read: Reader = str) -> ModelCall:
        """A provider's fault comes back in the call's `error`."""
        return await self.chat_with(self.roles.chat_model_for(role), request, read)

    def recast(self, models: Mapping[str, str]) -> "Models":
        """The same endpoints, cache and spending limit, with other models in these roles."""
        return _Recast(self, self.roles.recast(models)) if models else self

    async def chat_with(self, model: str, request: Request, read: Reader) -> ModelCall:
        """As `chat`, for a model whatever its role."""
        if self.policy.cache is None:
            return await self._ask(model, request)
        from workbench.models.cache import Cache, at_own_price, cache_key

        server = self.roles.server_for(model)
        key = cache_key(model, server, request)
        try:
            cache = self._cache = self._cache or Cache(self.policy.cache)
            if call := cache.get(key):
                return at_own_price(call, server)
            return await self._in_flight.once(key, partial(self._fill, key, model, request, read))
        except FileError as error:
            return self._stop(error, ModelCall(model, request.messages, error=str(error)))

    async def locally(self, work: "LocalWork") -> ModelCall:
        from workbench.models.local_worker import LocalWorker

        self._local = self._local or LocalWorker(
            self.roles.settings.chosen_local_folder(), self.policy.fetch, self.policy.cache
        )
        try:
            return await self._local.run(work)
        except (ModelSetupError, FileError) as error:
            return self._stop(error, ModelCall(LOCAL, (), error=str(error)))

    async def aclose(self) -> None:
        for part in self._local, self._cache:
            if part:
                part.close()
        side, self._side, self._local, self._cache = self._side, None, None, None
        if side:
            await side.aclose(self._close_endpoints)

    async def _close_endpoints(self) -> None:
        while self._endpoints:
            await self._endpoints.popitem()[1].aclose()

    @cached_property
    def _in_flight(self) -> "InFlight":
        from workbench.models.cache import InFlight

        return InFlight()

    @cached_property
    def _budget(self) -> "Budget | None":
        from workbench.models.limits import Budget

        return None if self.max_cost is None else Budget(self.max_cost)

    async def _fill(self, key: bytes, model: str, request: Request, read: Reader) -> ModelCall:
        call = await self._ask(model, request)
        usable = False
        with suppress(WorkbenchError):
            if not call.error:
                read(call.text)
                usable = True
        if usable and self._cache:
            self._cache.put(key, call)
        return call

    async def _ask(self, model: str, request: Request) -> ModelCall:
        from workbench.models.endpoint import Endpoint
        from workbench.models.side_loop import SideLoop

        name = model.partition(":")[0]
        try:
            if name not in self._endpoints:
                server = self.roles.server_for(model)
                key = key_for(name, server)
                self._endpoints[name] = Endpoint(name, server, key, self.policy.concurrency, self._budget)
            endpoint = self._endpoints[name]
            self._side = self._side or SideLoop()
            call = await self._side.run(partial(endpoint.chat, model, request))
        except ModelSetupError as error:
            return self._stop(error, ModelCall(model, request.messages, error=str(error)))
        return self._stop(ModelSetupError(endpoint.broken[model]), call) if model in endpoint.broken else call

    def _stop(self, error: WorkbenchError, call: ModelCall) -> ModelCall:
        self.stopped = self.stopped or error
        return call


class _Recast(Models):
    """Its calls are made by the models that it came from, and those are the ones to close."""

    def __init__(self, source: Models, roles: Roles) -> None:
        super().__init__(roles, source.policy)
        self._source = source

    async def chat_with(self, model: str, request: Request, read: Reader) -> ModelCall:
        return await self._source.chat_with(model, request, read)

    async def locally(self, work: "LocalWork") -> ModelCall:
        return await self._source.locally(work)
