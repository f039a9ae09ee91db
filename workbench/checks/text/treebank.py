"""Words and marks as the Penn Treebank cuts a sentence, which is what ROUGE scores count."""

import re
import unicodedata

_QUOTE = re.compile("``|''|\"")
_QUOTED_IN_APOSTROPHES = re.compile(r"(?:[^\W_]|[$€£¥(\[{])(?:(?!``|\").)*?''")
_MARK = re.compile(r"\.\.\.|--|[:,](?!\d)|[;@#$%&?!()\[\]{}<>]")
_LAST_STOP = re.compile(r"(?<=[^.])(?<!\b[a-z]\.[a-z])\.(?=[\])}>' ]*+\Z)", re.ASCII)
_ENDINGS = (re.compile(r"(?<=[^'])'(?= )"), re.compile(r"'[smd](?= )"), re.compile(r"(?:'ll|'re|'ve|n't)(?= )"))
_FUSED = ("can not", "d 'ye", "gim me", "gon na", "got ta", "lem me", "more 'n", "wan na", "'t is", "'t was")
_PARTED = {pair.replace(" ", ""): f" {pair} " for pair in _FUSED}
_FUSED_WORD = re.compile(rf"(?<!\w)(?!wanna\S)(?:{'|'.join(_PARTED)})(?!\w)")


def tokens(text: str) -> list[str]:
    """In lower case. The text counts as one sentence, so only its last full stop is parted from its word."""
    text = _with_directed_quotes(" ".join(text.lower().replace("\ufeff", " ").split()))
    text = _LAST_STOP.sub(" .", text.replace("...", " ... "))
    text = _MARK.sub(r" \g<0> ", text) + " "
    for ending in _ENDINGS:
        text = ending.sub(r" \g<0>", text)
    return _FUSED_WORD.sub(lambda word: _PARTED[word[0]], text).split()


def _with_directed_quotes(text: str) -> str:
    """An opening quote is another token than a closing one."""
    is_open = False

    def directed(quote: re.Match[str]) -> str:
        nonlocal is_open
        is_open = quote[0] == "``" or (not is_open and _can_open(text, quote))
        return " `` " if is_open else " '' "

    return _QUOTE.sub(directed, text)


def _can_open(text: str, quote: re.Match[str]) -> bool:
    if quote[0] == "''" and not (quote.start() and _QUOTED_IN_APOSTROPHES.match(text, quote.end())):
        return False
    before = text[quote.start() - 1] if quote.start() else " "
    category = unicodedata.category(before)
    if before in " <" or category == "Ps":
        return True
    return category.startswith("P") and before not in ".!?" and quote.end() < len(text)
