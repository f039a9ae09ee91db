"""The check that an answer cites its passages."""

from typing import Annotated

from msgspec import UNSET

from workbench.checks.text.places import MAX_PLACES
from workbench.document.values import Json, as_list, brief, to_text
from workbench.nodes.base import REASON, RESULT, SPANS, NodeType, Spec, marks, setting
from workbench.nodes.ports import NodeError, Port


class Cites(NodeType, frozen=True):
    """Checks that a text cites a passage, and none that is not there.

    A citation is a mark such as [2], a passage's id, or a quotation of four words or more. It does not judge whether
    the passage supports the claim.
    """

    spec = Spec(
        "cites",
        "Cites a Passage",
        "Checks",
        "format-quote-close",
        (
            Port("text", "string", "The answer."),
            Port("context", doc="The passages."),
            Port("passage", doc="The number or id that must be cited, or a list.", required=False, from_setting=True),
        ),
        (RESULT, REASON, SPANS),
        words=("cite", "citation", "source", "reference", "quote", "rag", "attribution"),
    )

    passage: Annotated[str | int, setting("The number, from 1, or id that must be cited. Otherwise any will do.")] = ""

    def run(self, text: str, context: Json, passage: Json) -> tuple[bool, str, list[Json]]:
        from workbench.checks.citations import citations, named, passages_of

        passages = passages_of(context)
        wanted = {name: named(passages, name) for name in _names(passage)}
        for name, index in wanted.items():
            if index is None:
                raise NodeError(f"The context has no passage {brief(name)}, so it could not be cited.")
        found = citations(text, passages)
        if false := [citation for citation in found if citation.passage is None]:
            cited = brief(text[slice(*false[0].place)])
            if false[0].is_quotation:
                reason = f"It quotes words that no passage has: {cited}."
            elif isinstance(context, str) and len(passages) == 1 and "\n" in context.strip():
                raise NodeError(f"The context is one text, so {cited} cannot be looked up. Give a list of passages.")
            else:
                reason = f"It cites a passage that is not there: {cited}. The context has {len(passages)}."
            return False, reason, marks(dict.fromkeys(citation.place for citation in false))
        indexes = sorted({citation.passage for citation in found if citation.passage is not None})
        if missing := [name for name, index in wanted.items() if index not in indexes]:
            return False, f"It does not cite passage {', '.join(missing)}.", []
        if not indexes:
            return False, "It cites no passage.", []
        names = ", ".join(passages[index].names[0] for index in indexes[:MAX_PLACES])
        return True, f"It cites passage {names}.", marks(dict.fromkeys(citation.place for citation in found))


def _names(passage: Json) -> list[str]:
    if passage is UNSET:
        return []
    if passage == []:
        raise NodeError("The list of passages to cite is empty, so it would check nothing.")
    return [to_text(item) for item in as_list(passage)]
