"""JavaScript's regular expressions, without flags, in Python's dialect."""

import re

from workbench.checks.patterns import PatternError

_ESCAPE = r"\\(?:x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|c[a-zA-Z]|0[0-7]{0,2}|k<\w+>|[1-9][0-9]*|.)"
_PART = re.compile(
    rf"{_ESCAPE}|(?P<set>\[(?>\\.|[^\]\\])*\])|(?P<repeat>(?:[*+?]|\{{[0-9]+(?:,[0-9]*)?\}})\??)"
    r"|\(\?(?:[:=!]|<[=!]|<\w+>)|.",
    re.DOTALL,
)
_SET_PART = re.compile(rf"{_ESCAPE}|.", re.DOTALL)
_BACK_REFERENCE = re.compile(r"\\(?:([1-9][0-9]*)|k<(\w+)>)")
_SPACES = r"\t-\r \xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff"
_NOT_SPACES = (
    r"\x00-\x08\x0e-\x1f!-\x9f\xa1-\u167f\u1681-\u1fff\u200b-\u2027\u202a-\u202e\u2030-\u205e\u2060-\u2fff"
    r"\u3001-\ufefe\uff00-\U0010ffff"
)
_ALWAYS = {"{": r"\{", "[^]": r"[\s\S]", "[]": "(?!)"}
_FINE_POINTS = {".": r"[^\n\r\u2028\u2029]", r"\s": f"[{_SPACES}]", r"\S": f"[^{_SPACES}]"}
_FINE_POINTS_IN_SET = {r"\s": _SPACES, r"\S": _NOT_SPACES}
_SHARED_LETTERS = "bBdDwWsSfnrtv"


def python_pattern(source: str, *, multiline: bool = False, to_be_read: bool = False) -> str:
    """The pattern that means the same in Python. Raises PatternError for what only Python would accept.

    One that is `to_be_read` by a person keeps its `.` and `\\s`, which differ only on rare characters, and is never
    refused.
    """
    if not to_be_read:
        _refuse_python_only(source)
    spellings = dict(_ALWAYS)
    if not multiline:
        spellings["$"] = r"\Z"
    if not to_be_read:
        spellings |= _FINE_POINTS
    parts = [spellings.get(part[0]) or _respelled(part, to_be_read) for part in _PART.finditer(source)]
    # Slashes around a pattern are matched as text, and our nodes would ask what they are for.
    lead = "\\" if source.startswith("/") else ""
    flags = "a" * bool(re.search(r"\\[dwbDWB]", source)) + "m" * multiline
    return f"(?{flags})" * bool(flags) + lead + "".join(parts)


def _refuse_python_only(source: str) -> None:
    can_repeat = False
    for part in _PART.finditer(source):
        text, place = part[0], part.start() + 1
        if part["repeat"] and not can_repeat:
            raise PatternError(
                f"JavaScript refuses this pattern: the {text} at character {place} has nothing to repeat. "
                "It has no inline flags, such as (?i)."
            )
        if text == "[":
            raise PatternError(f"The [ at character {place} of the pattern is never closed.")
        can_repeat = not part["repeat"] and text[0] not in "(|^$" and text not in (r"\b", r"\B")


def _respelled(part: re.Match[str], to_be_read: bool) -> str:
    text = part[0]
    if part["set"]:
        return _set(text, {} if to_be_read else _FINE_POINTS_IN_SET)
    if reference := _BACK_REFERENCE.fullmatch(text):
        # In JavaScript, a group that took no part in the match stands for empty text.
        group = reference[1] or reference[2]
        return rf"\g<{group}>" if to_be_read else rf"(?({group})\g<{group}>)"
    return _escape(text)


def _set(text: str, spellings: dict[str, str]) -> str:
    spellings = spellings | {"[": r"\[", r"\B": "B"}
    inside = (spellings.get(part) or _escape(part) for part in _SET_PART.findall(text[1:-1]))
    return f"[{''.join(inside)}]"


def _escape(part: str) -> str:
    if not part.startswith("\\") or len(part) == 1:
        return part
    letter, rest = part[1], part[2:]
    if letter == "c":
        return rf"\x{ord(rest) % 32:02x}" if rest else r"\\c"
    if letter.isalpha() and letter not in _SHARED_LETTERS and not rest:
        # To JavaScript, \A and \p are just the letters.
        return letter
    return part
