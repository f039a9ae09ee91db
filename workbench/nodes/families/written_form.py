"""Ready-made checks on how a text is put: its phrases, its ends and its language."""

import re
from typing import Annotated, ClassVar

from workbench.checks.text.normal import canonical, folded, plain
from workbench.checks.text.places import Place
from workbench.checks.text.search import cuts_number, places_of, texts_within
from workbench.checks.text.verbatim import verbatim_text
from workbench.document.errors import did_you_mean
from workbench.document.values import Json, brief, to_text
from workbench.nodes.base import REASON, RESULT, SPANS, NodeType, Site, Spec, marks, setting
from workbench.nodes.families.text_checks import (
    Contains,
    Exact,
    IgnoreCase,
    Inside,
    Verbatim,
    WholeWord,
    searching_inside,
)
from workbench.nodes.ports import NodeError, Port, Ports

Verdict = tuple[bool, str, list[Json]]

_OUTPUTS = (RESULT, REASON, SPANS)
_TEXT_AND_PARTS = (
    Port("text", "string", "The text or list to search.", also=("list",)),
    Port("parts", doc="A list of what to look for.", from_setting=True, part="expected"),
)
_TEXT_AND_PART = (
    Port("text", "string", "The text."),
    Port("part", "string", "What must stand there.", from_setting=True, part="expected"),
)


class _ContainsSeveral(NodeType, frozen=True):
    parts: Annotated[tuple[str | int | float, ...], setting("What to look for, when that input is not wired.")] = ()
    ignore_case: IgnoreCase = False
    whole_word: WholeWord = False
    exact: Exact = False
    inside: Inside = False
    verbatim: Verbatim = False

    def ports(self, site: Site) -> Ports:
        return searching_inside(self.spec, self.inside, self.verbatim)

    def summary(self) -> str:
        return ", ".join(map(to_text, self.parts))

    def _search(self, text: Json, parts: Json) -> tuple[list[Json], list[Json], list[Json]]:
        """The parts that were found, those that were not, and the spans."""
        wanted = list(parts) if isinstance(parts, list | tuple) else [parts]
        if not wanted:
            raise NodeError("The list of parts is empty, so it would check nothing.")
        if isinstance(parts, str) and parts.lstrip().startswith("["):
            raise NodeError(f"The parts are one text, {brief(parts)}. Map their column as a list.")
        contains = Contains("", self.ignore_case, self.whole_word, self.exact, self.inside, verbatim=self.verbatim)
        found: list[Json] = []
        missing: list[Json] = []
        for part in wanted:
            (found if contains.run(text, part)[0] else missing).append(part)
        spans = []
        for item, within in texts_within(text) if self.inside or isinstance(text, str) else ():
            for part in found:
                spans += marks(places_of(within, to_text(part), self.ignore_case, self.whole_word, self.exact), item)
        return found, missing, spans


class ContainsAny(_ContainsSeveral, frozen=True):
    """Checks that a text holds at least one of several pieces of text. Each is looked for as Contains does."""

    spec = Spec(
        "contains_any",
        "Contains Any",
        "Checks",
        "text-search-variant",
        _TEXT_AND_PARTS,
        _OUTPUTS,
        words=("keywords", "mentions", "one of", "banned words", "forbidden", "blocklist", "phrases"),
    )

    def run(self, text: Json, parts: Json) -> Verdict:
        found, missing, spans = self._search(text, parts)
        if found:
            return True, f"It has {_listed(found)}.", spans
        return False, f"It has none of {_listed(missing)}.", []


class ContainsAll(_ContainsSeveral, frozen=True):
    """Checks that a text holds every one of several pieces of text. Each is looked for as Contains does."""

    spec = Spec(
        "contains_all",
        "Contains All",
        "Checks",
        "text-box-search-outline",
        _TEXT_AND_PARTS,
        _OUTPUTS,
        words=("keywords", "mentions", "required words", "every", "phrases"),
    )

    def run(self, text: Json, parts: Json) -> Verdict:
        found, missing, spans = self._search(text, parts)
        if missing:
            return False, f"It lacks {_listed(missing)}.", []
        return True, f"It has {_listed(found)}.", spans


class _AtOneEnd(NodeType, frozen=True):
    verb: ClassVar[str]

    part: Annotated[str, setting("What must stand there, when that input is not wired.")] = ""
    ignore_case: IgnoreCase = False
    exact: Exact = False
    inside: Inside = False
    verbatim: Verbatim = False

    def ports(self, site: Site) -> Ports:
        return searching_inside(self.spec, self.inside, self.verbatim)

    def run(self, text: Json, part: str) -> Verdict:
        text = verbatim_text(text) if self.verbatim else text
        if not self._spelled(part):
            raise NodeError("The part to look for is empty, so it would check nothing.")
        for item, within in texts_within(text):
            if self._stands_there(self._spelled(within), self._spelled(part)):
                return True, f"It {self.verb} with {brief(part)}.", marks(self._edge(within, len(part)), item)
        if not isinstance(text, str):
            return False, f"No passage {self.verb} with {brief(part)}.", []
        places = self._edge(text, max(len(part), 20))
        shown = text[slice(*places[0])] if places else ""
        return False, f"It {self.verb} with {brief(shown)}, not {brief(part)}.", marks(places)

    def _stands_there(self, text: str, part: str) -> bool:
        start = 0 if self.verb == "starts" else max(0, len(text) - len(part))
        if not text.startswith(part, start):
            return False
        if not (self.exact or self.verbatim) and cuts_number(text, part, start):
            raise NodeError(f"It {self.verb} with a longer number than {brief(part)}. To take its digits, set `exact`.")
        return True

    def _spelled(self, text: str) -> str:
        if self.verbatim:
            return text.lower() if self.ignore_case else text
        if self.exact:
            return canonical(text.casefold() if self.ignore_case else text).strip()
        return (folded(text) if self.ignore_case else plain(text)).strip()

    def _edge(self, text: str, length: int) -> list[Place]:
        start, end = len(text) - len(text.lstrip()), len(text.rstrip())
        if self.verbatim:
            start, end = 0, len(text)
        if start >= end:
            return []
        return [(start, min(end, start + length)) if self.verb == "starts" else (max(start, end - length), end)]


class StartsWith(_AtOneEnd, frozen=True):
    """Checks how a text begins. White space before it and typography do not count, and Markdown does."""

    verb = "starts"
    spec = Spec(
        "starts_with",
        "Starts With",
        "Checks",
        "contain-start",
        _TEXT_AND_PART,
        _OUTPUTS,
        words=("begins", "prefix", "greeting", "opening"),
    )


class EndsWith(_AtOneEnd, frozen=True):
    """Checks how a text ends. White space after it and typography do not count, and Markdown does."""

    verb = "ends"
    spec = Spec(
        "ends_with",
        "Ends With",
        "Checks",
        "contain-end",
        _TEXT_AND_PART,
        _OUTPUTS,
        words=("suffix", "sign-off", "closing", "signature"),
    )


class Language(NodeType, frozen=True):
    """Checks which language a text is in, leaving out its code and addresses.

    It fails when over a fifth of the text is clearly in another language. A text too short to tell is an error.
    """

    spec = Spec(
        "language",
        "Language",
        "Checks",
        "translate",
        (
            Port("text", "string", "The text."),
            Port("language", "string", "Its name in English, or its code.", from_setting=True),
        ),
        _OUTPUTS,
        words=("english", "german", "spanish", "french", "locale", "translated", "written in"),
    )

    language: Annotated[str, setting("Its name in English or its code, such as German or de.")] = "English"

    def check(self) -> None:
        _language_code(self.language)

    def run(self, text: str, language: str) -> Verdict:
        from workbench.checks.local_judge.language import language_name, written_in

        code = _language_code(language)
        reading = written_in(text, code)
        if reading is None:
            raise NodeError(f"{brief(text)} is too short or too unclear to tell its language.")
        found, places = reading
        if found == code:
            return True, f"It is in {language_name(code)}.", []
        subject = f"Part of it, {brief(text[slice(*places[0])])}," if places else "It"
        reason = f"{subject} is in {language_name(found)}, not {language_name(code)}."
        return False, reason, marks(places or [(0, len(text))])


def _language_code(name: str) -> str:
    from workbench.checks.local_judge.vocabulary import DATA

    codes = {each: code for code, names in DATA["languages"].items() for each in (code, *names.split())}
    wanted = re.split(r"[-_]", name.strip().lower())[0]
    if wanted not in codes:
        raise NodeError(f"The language {brief(name)} is not one that can be told.{did_you_mean(wanted, codes)}")
    return str(codes[wanted])


def _listed(parts: list[Json]) -> str:
    more = f" and {len(parts) - 10} more" if len(parts) > 10 else ""
    return ", ".join(map(brief, parts[:10])) + more
