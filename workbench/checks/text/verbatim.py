"""Text as a program sees it, with nothing trimmed or normalised."""

from workbench.document.errors import WorkbenchError
from workbench.document.values import Json, to_text

_LARGEST_WRITTEN_OUT = 1e21


def verbatim_text(value: Json) -> str:
    """A text as it is, and any other value as JSON without spaces. Null has no text, so it is an error."""
    if value is None:
        raise WorkbenchError("There is no text to read, only null.")
    return to_text(_without_zero_fractions(value), -1)


def code_units(text: str) -> str:
    """The text with one character for each of its UTF-16 units, so that most emoji become two."""
    if text.isascii():
        return text
    return "".join(map(chr, memoryview(text.encode("utf-16", "surrogatepass")).cast("H")[1:]))


def from_code_units(units: str) -> str:
    """The reverse of `code_units`. Half a character becomes U+FFFD."""
    return units.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _without_zero_fractions(value: Json) -> Json:
    if isinstance(value, dict):
        return {key: _without_zero_fractions(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_without_zero_fractions, value))
    if isinstance(value, float) and value.is_integer() and abs(value) < _LARGEST_WRITTEN_OUT:
        return int(value)
    return value
