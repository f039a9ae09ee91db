"""Having a model list the claims that the reader missed. It is not shown the figures, and it judges nothing."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, partial
from inspect import getdoc
from typing import get_args

import msgspec
from msgspec import inspect

from workbench.checks.narrative.assisted.exchange import Ask, UnreadableReply, decoded, fenced
from workbench.checks.narrative.claims import Claim, Gap, Hedge, Reading, first_reading, is_doubtful
from workbench.checks.narrative.data import Data
from workbench.checks.narrative.settings import Settings
from workbench.document.values import Json, brief, to_json

MAX_CLAIMS = 500

_INSTRUCTIONS = """\
A program checks a narrative against data. It has read some of the narrative's claims. List those that it missed.
Record what the text says, right or wrong, and do no arithmetic. Advice, goals, questions and hypotheticals claim \
nothing. Name metrics and patterns as the vocabulary does, where the text means one of those.

Reply with one JSON object and nothing else: {"claims": [...]}, with an empty list if none was missed. Each claim is \
an object with "quote", the shortest passage that makes it, copied exactly; "kind"; and the fields of that kind. A \
field marked ? may be left out. The kinds, and the objects that they hold:
"""
_PLACE = ("start", "end")
_PLAIN: dict[type, str] = {
    inspect.StrType: "text",
    inspect.FloatType: "number",
    inspect.IntType: "integer",
    inspect.BoolType: "boolean",
    inspect.NoneType: "null",
}
_STRAIGHT = str.maketrans("‘’“”–—−", "''\"\"---")


class _MissedClaims(msgspec.Struct, forbid_unknown_fields=True):
    claims: list[dict[str, Json]]


async def missed_claims(
    text: str, data: Data, settings: Settings, readings: Sequence[Reading], ask: Ask
) -> list[Claim]:
    sure = [claim for claim in readings if not is_doubtful(claim)]
    known = [claim for claim in map(first_reading, sure) if not isinstance(claim, Hedge)]
    vocabulary = {
        "about": data.about,
        "metrics": data.names,
        "units": {name: metric.unit for name, metric in data.metrics.items() if metric.unit},
        "patterns": data.patterns,
        "other words for them": settings.aliases,
    }
    parts = {
        "vocabulary": {name: value for name, value in vocabulary.items() if value},
        "narrative": text,
        "already-read": [{"quote": text[claim.start : claim.end], **_content(claim)} for claim in known],
    }
    read = partial(_read_reply, text, [claim for claim in known if not isinstance(claim, Gap)])
    return read(await ask(fenced(_INSTRUCTIONS + _kinds(), parts), read))


def overlap(a: Reading, b: Reading) -> bool:
    return a.start < b.end and b.start < a.end


@cache
def _kinds() -> str:
    """Made from the declarations, so that a new kind of claim needs nothing here."""
    structs = [inspect.type_info(kind) for kind in get_args(Claim)]

    def spelled(info: inspect.Type) -> str:
        match info:
            case inspect.Metadata(inner):
                return spelled(inner)
            case inspect.LiteralType(values):
                return "|".join(map(to_json, values))
            case inspect.UnionType(types):
                return "|".join(map(spelled, types))
            case inspect.CollectionType(item):
                return f"[{spelled(item)}, ...]"
            case inspect.TupleType(items):
                return f"[{', '.join(map(spelled, items))}]"
            case inspect.StructType(cls):
                structs.extend([] if info in structs else [info])
                return cls.__name__
        return _PLAIN[type(info)]

    lines = []
    for info in structs:
        assert isinstance(info, inspect.StructType)
        own = (field for field in info.fields if not (info.tag and field.name in _PLACE))
        fields = ", ".join(f"{field.encode_name}{'?' * (not field.required)}: {spelled(field.type)}" for field in own)
        name = f"kind {to_json(info.tag)}" if info.tag else info.cls.__name__
        lines.append(f"- {name} ({fields}): {' '.join((getdoc(info.cls) or '').split())}")
    return "\n".join(lines)


def _content(claim: Claim | Gap) -> dict[str, Json]:
    return {name: value for name, value in msgspec.to_builtins(claim).items() if name not in _PLACE}


def _read_reply(text: str, known: Sequence[Claim], reply: str) -> list[Claim]:
    listed = decoded(reply, _MissedClaims).claims
    if len(listed) > MAX_CLAIMS:
        raise UnreadableReply(f"It lists more than {MAX_CLAIMS} claims.")
    claims, straight = list(known), text.translate(_STRAIGHT)
    for number, fields in enumerate(listed, 1):
        quote = fields.pop("quote", None)
        if not isinstance(quote, str) or not quote.strip():
            raise UnreadableReply(f"Claim {number} has no quote.")
        claim = _claim(fields, number)
        places = [msgspec.structs.replace(claim, start=start, end=end) for start, end in _places(quote, straight)]
        if not places:
            raise UnreadableReply(f"Claim {number} quotes {brief(quote)}, which is not in the narrative.")
        # A passage that is repeated stands for its first place where this claim has not been read.
        same = [other for other in claims if type(other) is type(claim) and _content(other) == _content(claim)]
        claims += [place for place in places if not any(overlap(place, other) for other in same)][:1]
    return claims[len(known) :]


def _claim(fields: dict[str, Json], number: int) -> Claim:
    try:
        claim: Claim = msgspec.convert(fields | dict.fromkeys(_PLACE, 0), Claim)
    except msgspec.ValidationError as error:
        raise UnreadableReply(f"Claim {number}: {error}.") from None
    # A misspelt `negated` that was passed over would turn the claim into its opposite.
    if stray := next(_unknown_fields(fields, claim), None):
        raise UnreadableReply(f"Claim {number} has the unknown field {brief(stray)}.")
    return claim


def _unknown_fields(fields: dict[str, Json], struct: msgspec.Struct) -> Iterator[str]:
    for name, value in fields.items():
        if name not in (*struct.__struct_fields__, struct.__struct_config__.tag_field):
            yield name
        elif isinstance(inner := getattr(struct, name, None), msgspec.Struct):
            yield from _unknown_fields(value, inner)


def _places(quote: str, text: str) -> list[tuple[int, int]]:
    """Models tidy spaces, capitals and quotation marks as they copy."""
    words = r"\s+".join(map(re.escape, quote.translate(_STRAIGHT).split()))
    return [found.span() for found in re.finditer(words, text, re.IGNORECASE)]
