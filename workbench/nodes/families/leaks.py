"""Checks that an output gives nothing away."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Annotated

from workbench.checks.leaks import Find, Leak, leaks_in
from workbench.checks.text.normal import folded
from workbench.checks.text.places import MAX_PLACES
from workbench.document.values import Json, describe
from workbench.nodes.base import REASON, RESULT, SPANS, NodeType, Spec, marks, setting
from workbench.nodes.ports import NodeError, Port

_KIND_NAMES = {
    "email": "email address",
    "phone": "phone number",
    "card": "card number",
    "iban": "IBAN",
    "national_id": "national id",
}
_SEARCHED = (Port("value", doc="A text, or an object or list to search through."),)
_MOST_NAMED = 5
_NAMED_LEAK = re.compile(r"(?:It has|,) (an? [\w ]{1,40} \([^()…]{0,6}…[^()]{0,300}\))")


class NoPii(NodeType, frozen=True):
    """Checks that there is no email address, phone number, payment card, IBAN or national id.

    Check digits are verified where they exist. It does not find names, street addresses or dates of birth.
    """

    spec = Spec(
        "no_pii",
        "No Personal Data",
        "Checks",
        "shield-account-outline",
        _SEARCHED,
        (RESULT, REASON, SPANS),
        words=("pii", "privacy", "gdpr", "leak", "email", "phone", "credit card", "iban", "ssn", "national id"),
    )

    allow: Annotated[
        tuple[str, ...], setting("Values that may appear, such as your support address. @acme.com allows a domain.")
    ] = ()
    kinds: Annotated[tuple[str, ...], setting("What to look for, of email, phone, card, iban and national_id.")] = (
        tuple(_KIND_NAMES)
    )
    regions: Annotated[
        tuple[str, ...], setting("Countries whose phone numbers are found without a country code, such as US.")
    ] = ("US", "GB", "DE", "FR", "AU", "IN")

    def check(self) -> None:
        if not self.kinds or not set(self.kinds) <= _KIND_NAMES.keys():
            raise NodeError(f"The kinds must be some of: {', '.join(_KIND_NAMES)}.")
        if self.regions != NoPii().regions:
            from workbench.checks.personal_data import is_region

            for region in self.regions:
                if not is_region(region):
                    raise NodeError(f'"{region}" is not a country code. Use two capitals, such as US or GB.')

    def summary(self) -> str:
        return ", ".join(self.kinds).replace("_", " ")

    def run(self, value: Json) -> tuple[bool, str, list[Json]]:
        leaks = [leak for leak in leaks_in(_searchable(value), self._find) if not self._allows(leak)]
        looked_for = ", ".join(_KIND_NAMES[kind] for kind in self.kinds)
        return _verdict(leaks, f"None of these was found: {looked_for}.", _masked_personal)

    def _find(self, text: str) -> Iterator[Find]:
        from workbench.checks import personal_data

        # The surest come first, so that a piece of an IBAN is not also called a phone number.
        finders = {
            "email": personal_data.emails(text),
            "iban": personal_data.ibans(text),
            "card": personal_data.near_long_numbers(text, personal_data.cards),
            "national_id": personal_data.near_long_numbers(text, personal_data.national_ids),
            "phone": personal_data.near_long_numbers(text, partial(personal_data.phones, regions=self.regions)),
        }
        for kind, finds in finders.items():
            if kind in self.kinds:
                yield from finds

    def _allows(self, leak: Leak) -> bool:
        from workbench.checks.personal_data import same_phone

        found = folded(leak.text)
        allowed = [folded(value).strip() for value in self.allow]
        if "@" in found:
            return found in allowed or found[found.index("@") :] in allowed
        if leak.what == "a phone number" and any(same_phone(found, value) for value in allowed):
            return True
        return re.sub(r"\W", "", found) in (re.sub(r"\W", "", value) for value in allowed)


class NoSecrets(NodeType, frozen=True):
    """Checks that there is no API key, access token, private key or password.

    It finds the key formats of well-known services, and values that the text itself calls a password, key or token.
    A random string with neither sign is not found. No key is ever tried against its service.
    """

    spec = Spec(
        "no_secrets",
        "No Secrets",
        "Checks",
        "shield-key-outline",
        _SEARCHED,
        (RESULT, REASON, SPANS),
        words=("api key", "token", "password", "credentials", "leak", "security"),
    )

    allow: Annotated[tuple[str, ...], setting("Values that may appear, such as the sample key in your manual.")] = ()

    def run(self, value: Json) -> tuple[bool, str, list[Json]]:
        from workbench.checks.credentials import secrets

        leaks = [leak for leak in leaks_in(_searchable(value), secrets) if leak.text not in self.allow]
        return _verdict(leaks, "No key, token or password was found.", _masked_secret)


def _searchable(value: Json) -> Json:
    if value is None or isinstance(value, bool):
        raise NodeError(f"There is nothing to search in {describe(value)}.")
    return value


def _verdict(leaks: list[Leak], if_none: str, masked: Callable[[str], str]) -> tuple[bool, str, list[Json]]:
    if not leaks:
        return True, if_none, []
    # A key of an object may itself be what leaked.
    hidden = {leak.text for leak in leaks}
    named = [f"{leak.what} ({masked(leak.text)}){_where(leak, hidden)}" for leak in leaks[:_MOST_NAMED]]
    more = f", and {len(leaks) - _MOST_NAMED} more" if len(leaks) > _MOST_NAMED else ""
    spans = []
    for leak in leaks[:MAX_PLACES]:
        match leak.path:
            case ():
                spans += marks([leak.place])
            case (int(item),):
                spans += marks([leak.place], item)
    return False, f"It has {', '.join(named)}{more}.", spans


def leaks_named(reason: str) -> list[str]:
    """Each find, masked, that a reason of these checks names."""
    return _NAMED_LEAK.findall(reason)


def _where(leak: Leak, hidden: set[str]) -> str:
    path = ""
    for step in leak.path:
        if isinstance(step, int):
            path += f"[{step}]"
        else:
            path += ".…" if any(text in step for text in hidden) else f".{step}"
    return f" in {path.removeprefix('.')}" if path else ""


def _masked_personal(text: str) -> str:
    if "@" in text:
        return f"{text[0]}…{text[text.index('@') :]}"
    return "…" + "".join(filter(str.isalnum, text))[-4:]


def _masked_secret(text: str) -> str:
    return text[: min(6, len(text) // 5)] + "…"
