"""Prompts by providers as a suite's target or variants, and the grading provider as the judge."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache

import msgspec

from workbench.document.model import Graph, Variant, Wire
from workbench.document.names import Names, tidy
from workbench.document.targets import GraphTarget, PromptTarget, Recorded, Target
from workbench.document.values import Json, as_list, to_text
from workbench.importers.promptfoo.chat_providers import chat_settings, chat_tools, model_of, note_no_model, wire_chat
from workbench.importers.promptfoo.context import DIFFERS, NOT_CARRIED, TO_SET_UP, ImportContext, NotCarriedError, Vars
from workbench.importers.promptfoo.outside_providers import Converter, TargetGraphs, converter_for
from workbench.importers.promptfoo.prompts import ConfigPrompt, read_prompts, wire_messages, wire_text
from workbench.importers.promptfoo.provider import Provider, read_providers
from workbench.importers.promptfoo.scripts import transform_node
from workbench.importers.promptfoo.wiring import GraphSketch
from workbench.models.names import LOCAL, SUGGESTED_MODELS, WRITER
from workbench.nodes.families.code import RENDERED_PROMPT

MOST_VARIANTS = 500
_WITH_PROMPT = f"return {{result: {{...inputs.metadata, {RENDERED_PROMPT}: inputs.{RENDERED_PROMPT}}}}};"


@dataclass
class Targets:
    """What makes a suite's outputs, with the graphs and models that this adds to the project."""

    target: Target = field(default_factory=Recorded)
    variants: dict[str, Variant] = field(default_factory=dict)
    graphs: dict[str, Graph] = field(default_factory=dict)
    models: dict[str, str] = field(default_factory=dict)


def convert_targets(
    config: Mapping[str, Json],
    context: ImportContext,
    prefix: str = "",
    suffix: str = "",
    *,
    tests: Sequence[Vars] = (),
    prompts: Json = None,
    providers: Json = None,
    graphs: Mapping[str, Graph] | None = None,
    own: bool = False,
) -> Targets:
    """For the `tests` of one suite, whose filters are `prompts` and `providers`. `graphs` are the project's so far.

    With `own`, the provider is the tests' own, so its model must not become the writer of the whole project.
    """
    all_prompts = [prompt.between(prefix, suffix) for prompt in read_prompts(config.get("prompts"), context)]
    none = Provider("no provider", why_not="The config names no provider.")
    all_providers = list(read_providers(config["providers"], context)) if config.get("providers") else [none]
    pairs = _named_pairs(all_prompts, all_providers)
    chosen = {
        name: (prompt, provider)
        for name, (prompt, provider) in pairs.items()
        if _allows(provider.prompts, prompt.known_as)
        and _allows(prompts, prompt.known_as)
        and _allows(providers, (provider.label, provider.id))
    }
    if not chosen:
        why = "The filters leave no prompt and provider for these tests."
        chosen = {"no provider": (ConfigPrompt(), replace(none, why_not=why))}
    builder, place = _TargetBuilder(context, tests, graphs or {}), context.place
    variants = {name: builder.variant(name, *pair) for name, pair in chosen.items()}
    context.place = place
    if len(pairs) > 1 or own:
        return Targets(variants=variants, graphs=builder.graphs)
    (only,) = variants.values()
    return Targets(only.target or Recorded(), graphs=builder.graphs, models=dict(only.models))


def _named_pairs(prompts: list[ConfigPrompt], providers: list[Provider]) -> dict[str, tuple[ConfigPrompt, Provider]]:
    """Each is named by what varies."""
    if len(prompts) * len(providers) > MOST_VARIANTS:
        why = f"The prompts by the providers make more than {MOST_VARIANTS} variants."
        return {"too many": (ConfigPrompt(), Provider("too many", why_not=why))}
    names, pairs = Names(), {}
    for prompt in prompts:
        for provider in providers:
            parts = [prompt.name] if len(prompts) > 1 else []
            if len(providers) > 1 or not parts:
                parts.append(provider.title)
            pairs[names.take(tidy(" on ".join(parts)))] = prompt, provider
    return pairs


def _allows(wanted: Json, names: Iterable[str]) -> bool:
    """A filter lists names, starts of names that end in `*`, or groups: what stands before a colon."""
    if wanted is None:
        return True
    patterns = [to_text(pattern) for pattern in as_list(wanted)]
    starts = tuple(pattern[:-1] if pattern.endswith("*") else f"{pattern}:" for pattern in patterns)
    return any(name in patterns or name.startswith(starts) for name in names if name)


class _TargetBuilder:
    def __init__(self, context: ImportContext, tests: Sequence[Vars], others: Mapping[str, Graph]) -> None:
        self._context, self._tests, self._others = context, tests, others
        self.graphs: dict[str, Graph] = {}

    def variant(self, name: str, prompt: ConfigPrompt, provider: Provider) -> Variant:
        """What cannot be carried over gives a target that is an error in every case."""
        self._context.place = name
        provider = replace(provider, config=provider.config | prompt.settings)
        try:
            if provider.why_not:
                raise NotCarriedError(provider.why_not)
            if provider.id == "echo":
                wiring = GraphSketch()
                text = self._text(wiring, prompt, provider)
                parts = self._with_prompt(wiring, {}, text)
                return Variant(self._graph_target(name, wiring, provider, text(), parts, is_text=True))
            if convert := converter_for(provider):
                return Variant(self._outside(name, prompt, provider, convert))
            return self._chat(name, prompt, provider)
        except NotCarriedError as error:
            self._context.note(NOT_CARRIED, f"Its cases are errors. {error}")
            wiring = GraphSketch()
            wiring.give("value", wiring.add("provider", "placeholder", original=name, why=str(error)))
            return Variant(GraphTarget(self._keep(name, wiring)))

    def _text(self, wiring: GraphSketch, prompt: ConfigPrompt, provider: Provider) -> Callable[[], Wire]:
        """Adds the filled-in prompt to the graph, once, when it is first needed."""
        about = {"id": provider.title if provider.is_http else provider.id, "label": provider.label}
        return cache(lambda: wire_text(wiring, prompt, self._tests, about))

    def _with_prompt(self, wiring: GraphSketch, parts: dict[str, Wire], text: Callable[[], Wire]) -> dict[str, Wire]:
        """The parts beside an output, with the prompt in the metadata if a script may read it."""
        if not self._context.reads_prompt:
            return parts
        wires = {RENDERED_PROMPT: text()}
        if "metadata" not in parts:
            return parts | {"metadata": wiring.add("keep prompt", "object", wires, keys=list(wires))}
        wires["metadata"] = parts["metadata"]
        merged = wiring.add("keep prompt", "code", wires, language="javascript", code=_WITH_PROMPT, inputs=list(wires))
        return parts | {"metadata": merged}

    def _chat(self, name: str, prompt: ConfigPrompt, provider: Provider) -> Variant:
        model = model_of(provider)
        settings = chat_settings(provider.config, model, self._context)
        tools = chat_tools(provider.config, self._context)
        models = {WRITER: model} if model else {}
        needs_graph = tools or provider.transform or self._context.reads_prompt
        is_simple = not needs_graph and settings.keys() <= set(PromptTarget.__struct_fields__)
        if model and is_simple and not prompt.why_not and prompt.fits_prompt_target(self._tests):
            return Variant(PromptTarget(prompt.template, **settings), models)
        role = WRITER if model else tidy(f"{provider.title} (own server)").replace("=", " ")
        wiring = GraphSketch()
        text = self._text(wiring, prompt, provider)
        filled = wire_messages(wiring, prompt, self._tests, text)
        reply, parts = wire_chat(wiring, filled, provider, {"model": role, **settings}, tools)
        parts = self._with_prompt(wiring, parts, text)
        is_text = not tools and "response_schema" not in settings
        target = self._graph_target(name, wiring, provider, reply, parts, is_text=is_text)
        if not model:
            note_no_model(role, self._context)
        return Variant(target, models)

    def _graph_target(
        self, name: str, wiring: GraphSketch, provider: Provider, reply: Wire, parts: dict[str, Wire], *, is_text: bool
    ) -> GraphTarget:
        if is_text and not (provider.transform or parts):
            wiring.give("value", reply, "string")
        else:
            wiring.give_output(self._transformed(wiring, provider, reply), **parts)
        return GraphTarget(self._keep(name, wiring))

    def _outside(self, name: str, prompt: ConfigPrompt, provider: Provider, convert: Converter) -> Target:
        before, after = GraphSketch(), GraphSketch()
        steps = TargetGraphs(before, after, self._text(before, prompt, provider))
        target, output, parts = convert(provider, steps, self._context)
        if self._context.reads_prompt:
            before.give("prompt", steps.prompt(), "string")
        parts = self._with_prompt(
            after, parts, lambda: after.add("sent prompt", "field", {"from": after.given("sent")}, path="prompt")
        )
        after.give_output(self._transformed(after, provider, output), **parts)
        request = self._keep(f"request of {name}", before) if before.graph.nodes else ""
        return msgspec.structs.replace(target, before=request, after=self._keep(f"reply of {provider.title}", after))

    def _transformed(self, wiring: GraphSketch, provider: Provider, output: Wire) -> Wire:
        if not provider.transform:
            return output
        return wiring.script("transform", transform_node(provider.transform, self._context), output)

    def _keep(self, wanted: str, wiring: GraphSketch) -> str:
        """The graph's name in the project, which is that of an equal graph if there is one."""
        graph, known = wiring.graph, {**self._others, **self.graphs}
        name = next((name for name, other in known.items() if other == graph), None)
        if name is None:
            name = Names(known).take(tidy(wanted))
        self.graphs[name] = graph
        return name


def convert_judge(provider: Json, context: ImportContext, config: Mapping[str, Json] | None = None) -> str:
    """The model for a grading provider, or a default for none. It is empty where the user has to choose."""
    if isinstance(provider, dict) and "id" not in provider and "text" in provider:
        provider = provider["text"]
    if not provider:
        return _default_judge((config or {}).get("providers") or [], context)
    grader = next(read_providers(provider, context))
    try:
        model = model_of(grader)
    except NotCarriedError:
        context.note(TO_SET_UP, f'The grader "{grader.title}" is no chat model. Choose one for the role "judge".')
        return ""
    if not model:
        note_no_model("judge", context)
    elif unused := [key for key in grader.config if key != "model"]:
        context.note(DIFFERS, f"The judge is {model}, without the grader's settings: {', '.join(unused)}.")
    return model


def _default_judge(providers: Json, context: ImportContext) -> str:
    """A model of a maker that the config already sends its prompts to, so that outputs go nowhere new."""
    models = []
    for provider in read_providers(providers, context):
        with suppress(NotCarriedError):
            models.append(model_of(provider))
    endpoints = [model.partition(":")[0] for model in models]
    suggested = [model for model in SUGGESTED_MODELS if model.partition(":")[0] in endpoints]
    judge = next(filter(None, [*suggested, *models]), LOCAL)
    advice = "Choose another under Run › Models, or with --model judge=MODEL."
    context.note(TO_SET_UP, f"The config names no grading provider, so the judge is {judge}. {advice}")
    return judge
