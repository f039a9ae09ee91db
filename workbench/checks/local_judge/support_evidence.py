"""Finding the few sentences of a long context that bear on one claim."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import regex

from workbench.checks.judged.claims import ContextPassage, passages_in
from workbench.checks.local_judge.subjects import in_prose
from workbench.checks.local_judge.vocabulary import phrases
from workbench.checks.text.normal import folded, plain
from workbench.checks.text.words import sentences, stems
from workbench.checks.tool_calls import are_calls, calls_in
from workbench.document.values import Json, parse_json, to_text

_GRAMMAR = phrases(
    """a an the of to in on at for from by with as about into onto out up off over is are am was were be been being has
    have had do does did will would can could may might shall should must and or but so if then than that this these
    those there here it its he him his she her they them their we us our you your i me my who whom whose which what when
    where why how while also such some any other both each very just too s t d ll re ve m not no"""
)
_GRAMMAR_STEMS = frozenset(stems(" ".join(_GRAMMAR)))
_REFERS_BACK = re.compile(r"\W*(?:he|she|it|they|his|her|its|their|this|that|these|those|yes|no)\b", re.IGNORECASE)
_SPEAKER = re.compile(r"[ \t]*((?!(?i:passage|source|document) ?\d)[A-Z][\w.'-]{0,20}(?: [A-Z][\w.'-]{0,20}){0,2}): ")
_LINE = re.compile(r"(?:[^\n]|\n(?=[ \t]*+[a-z](?![a-z]* ?\d*:)))+")
"""A line, with those that it is wrapped onto."""
_UNSPACED_STOP = regex.compile(r"(?<=\p{Ll}{2}[.!?])(?=\p{Lu}\p{Ll})")
_PIECE = re.compile(r"\S{1,100}(?:\s+\S{1,100}){0,59}")
"""Text with no stops is taken 60 words at a time."""

_WORTH_ONCE_FOUND = 0.3
_WORTH_OF_A_HINT = 0.3
_MOST_CANDIDATES = 200
_LONGEST_CALL = 200


class SourceSentence(NamedTuple):
    """A sentence of the context, and where it stands there."""

    text: str
    passage: ContextPassage
    start: int
    end: int
    speaker: str

    @property
    def size(self) -> int:
        """Its length in words."""
        return len(self.text.split())


def content_stems(text: str) -> list[str]:
    """The stems of the words that carry meaning."""
    return [stem for stem in stems(text) if stem not in _GRAMMAR_STEMS]


def refers_back(text: str) -> bool:
    """Whether it needs the sentence before it to be understood."""
    return bool(_REFERS_BACK.match(text))


def wording(text: str) -> str:
    """The form in which a copied sentence equals its original."""
    return " ".join(folded(text).split()).rstrip(".!")


def structure_of(text: str) -> Json:
    """The object or list that the text spells, or None."""
    try:
        return parse_json(text) if text.lstrip().startswith(("{", "[")) else None
    except ValueError:
        return None


class SentenceIndex:
    """The sentences of a context, indexed by their words."""

    def __init__(self, context: Json) -> None:
        self.sentences = list(_sentences_in(context))
        self._stems = [set(content_stems(f"{each.speaker} {each.text}")) for each in self.sentences]
        self._places: dict[str, list[int]] = defaultdict(list)
        for place, found in enumerate(self._stems):
            for stem in found:
                self._places[stem].append(place)
        self._by_wording = {wording(each.text): each for each in self.sentences}

    def has(self, stem: str) -> bool:
        """Whether the word is anywhere in the context."""
        return stem in self._places

    def original_of(self, text: str) -> SourceSentence | None:
        """The whole sentence that the text is a copy of. A part will not do, as the rest may deny it."""
        return self._by_wording.get(wording(text))

    def evidence(self, claim: str, hint: str, size: int) -> list[int]:
        """The places of about `size` words that bear on the claim, the nearest first.

        Each pick is the sentence with the rarest of the claim's words, where words that are found already count for
        less. The words of the hint count a little. What room is left goes to the neighbours of the picks.
        """
        worth = {stem: _WORTH_OF_A_HINT * self._rarity(stem) for stem in content_stems(hint)}
        worth |= {stem: self._rarity(stem) for stem in content_stems(claim)}
        picked: list[int] = []
        for place in self._by_relevance(worth):
            needs_previous = place > 0 and refers_back(self.sentences[place].text)
            for each in (place, place - 1) if needs_previous else (place,):
                if each not in picked:
                    picked.append(each)
                    size -= self.sentences[each].size
            if size <= 0:
                break
        return picked

    def quoted(self, places: Sequence[int]) -> str:
        """The sentences in the context's order, each turn of a dialogue with its speaker."""
        parts, speaker = [], ""
        for sentence in (self.sentences[place] for place in sorted(places)):
            is_new_turn = sentence.speaker not in ("", speaker)
            parts.append(f"{sentence.speaker}: {sentence.text}" if is_new_turn else sentence.text)
            speaker = sentence.speaker
        return " ".join(parts)

    def _rarity(self, stem: str) -> float:
        return math.log(1 + len(self.sentences) / len(self._places[stem])) if self.has(stem) else 0

    def _by_relevance(self, worth: dict[str, float]) -> Iterator[int]:
        totals: Counter[int] = Counter()
        for stem, value in worth.items():
            totals.update(dict.fromkeys(self._places.get(stem, ()), value))
        shared = {place: sorted(self._stems[place] & worth.keys()) for place, _ in totals.most_common(_MOST_CANDIDATES)}
        given = []
        while shared:
            best = max(shared, key=lambda place: (sum(worth[stem] for stem in shared[place]), -place))
            for stem in shared.pop(best):
                worth[stem] *= _WORTH_ONCE_FOUND
            given.append(best)
            yield best
        for place in given:
            yield from (each for each in (place + 1, place - 1) if 0 <= each < len(self.sentences))
        yield from range(len(self.sentences))


def _sentences_in(context: Json) -> Iterator[SourceSentence]:
    passages = passages_in(context)
    if are_calls(context):
        for call in calls_in(context):
            if call.outcome:
                caller = f"{call.name} {to_text(call.arguments)}"[:_LONGEST_CALL]
                data = None if call.error else structure_of(to_text(call.result))
                yield from _records_of(data or call.outcome, passages[call.place + 1], caller)
        return
    for passage in passages.values():
        data = structure_of(passage.text)
        yield from _records_of(data, passage, "") if data else _sentences_of(passage)


def _records_of(data: Json, passage: ContextPassage, speaker: str) -> Iterator[SourceSentence]:
    """Data as sentences that mark their whole passage. A short record stays whole, as its fields are one fact."""
    for record in in_prose(data).splitlines():
        for part in sentences(record) if len(_PIECE.findall(record)) > 1 else [record]:
            for piece in _PIECE.findall(part):
                yield SourceSentence(piece, passage, passage.start, passage.end, speaker)


def _sentences_of(passage: ContextPassage) -> Iterator[SourceSentence]:
    for line in _LINE.finditer(passage.text):
        turn, offset = _SPEAKER.match(line[0]), passage.start + line.start()
        text, end = line[0].replace("\n", " "), turn.end() if turn else 0
        for sentence in (part for whole in sentences(text[end:]) for part in _UNSPACED_STOP.split(whole)):
            start = text.index(sentence, end)
            end = start + len(sentence)
            for piece in _PIECE.finditer(text, start, end):
                spaced = " ".join(plain(piece[0]).split())
                yield SourceSentence(
                    spaced, passage, offset + piece.start(), offset + piece.end(), turn[1] if turn else ""
                )
