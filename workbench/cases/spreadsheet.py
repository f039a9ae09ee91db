"""Text that a spreadsheet must show and not run."""

import re

_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"[-+][0-9]+(?:\.[0-9]+)?")


def inert(text: str) -> str:
    """A CSV cell, behind an apostrophe if a spreadsheet would take it for a formula. A signed number is not one."""
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text
