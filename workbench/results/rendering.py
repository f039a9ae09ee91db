"""A case's text as safe HTML, with the spans of its checks marked.

The HTML has no address in any attribute, so showing it fetches nothing. Only Markdown's own punctuation is left out.
A style sheet should give a look to these classes: `fault` and `support` (marked words), `fault-chosen` and
`support-chosen`, `link` (a link's words), `aside` (what Markdown would hide, such as a link's target) and `plain`
(a text whose white space must be kept).
"""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from html import escape

from markdown_it import MarkdownIt, rules_inline
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from workbench.document.yaml_reader import line_starts
from workbench.nodes.base import CaseSpan
from workbench.results.records import CheckResult

Render = Callable[[str, Iterable[CaseSpan], Iterable[CaseSpan]], str]
"""`render_plain` or `render_markdown`."""

CHOSEN_ANCHOR = "chosen"
LONGEST_MARKDOWN = 50_000
"""A longer text is shown as written, since parsing it would hold up the window."""

_LOOKS = ("fault-chosen", "support-chosen", "fault", "support")
"""Where spans overlap, the first of these shows."""
_PUNCTUATION = re.compile(r"[\s#>*_+=|:~`\\-]*")
# The parser changes white space, and drops the backslash before a table's bar, so words are looked up singly.
_PIECES = re.compile(r"\s+|\||[^\s|]+")
# Controls, characters of no width, overrides of direction and tag characters can each hide or disguise text.
_INVISIBLE = re.compile(
    r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2060-\u2069\ud800-\udfff\ufeff\U000e0000-\U000e007f]"
)


def spans_in(checks: Iterable[CheckResult], part: str, item: int | None = None) -> list[CaseSpan]:
    """The checks' spans in one text: the output or the context, or one item where that is a list."""
    return [span for check in checks for span in check.spans if (span.part, span.item) == (part, item)]


def render_plain(text: str, spans: Iterable[CaseSpan] = (), chosen: Iterable[CaseSpan] = ()) -> str:
    """The text as written. `chosen` spans stand out, and the first has the anchor `CHOSEN_ANCHOR`."""
    marked = _Marks(text, spans, chosen).html(0, len(text))
    return f'<p class="plain">{marked}</p>'


def render_markdown(text: str, spans: Iterable[CaseSpan] = (), chosen: Iterable[CaseSpan] = ()) -> str:
    """As `render_plain`, with the text read as Markdown. Spans are still offsets in the text as written."""
    if len(text) > LONGEST_MARKDOWN:
        return render_plain(text, spans, chosen)
    return _Writer(text, _Marks(text, spans, chosen)).write()


def as_html(text: str) -> str:
    """The text escaped, with invisible characters as their codes."""
    return _INVISIBLE.sub(lambda found: f"[U+{ord(found[0]):04X}]", escape(text))


class _Marks:
    """A text cut at the edges of its spans, into stretches that each have one look."""

    def __init__(self, text: str, spans: Iterable[CaseSpan], chosen: Iterable[CaseSpan]) -> None:
        self._text = text
        self._is_anchored = False
        looks: list[tuple[CaseSpan, str]] = [(span, span.kind or "fault") for span in spans]
        looks += [(span, f"{span.kind or 'fault'}-chosen") for span in chosen]
        self._spans = sorted((span.start, span.end) for span, _ in looks)
        changes: dict[int, Counter[str]] = {0: Counter(), len(text): Counter()}
        for span, look in looks:
            changes.setdefault(span.start, Counter())[look] += 1
            changes.setdefault(span.end, Counter())[look] -= 1
        self._edges = sorted(changes)
        self._looks = []
        depths: Counter[str] = Counter()
        for edge in self._edges:
            depths.update(changes[edge])
            self._looks.append(next((look for look in _LOOKS if depths[look]), ""))

    def html(self, start: int, end: int) -> str:
        """That part of the text, escaped and marked."""
        parts = []
        while start < end:
            stretch = bisect_right(self._edges, start)
            stop = min(end, self._edges[stretch])
            parts.append(self._marked(as_html(self._text[start:stop]), self._looks[stretch - 1]))
            start = stop
        return "".join(parts)

    def space(self, space: str, at: int) -> str:
        """White space, which is marked only inside a marked stretch."""
        stretch = bisect_right(self._edges, at) - 1
        look = self._looks[stretch] if self._edges[stretch] < at else ""
        return self._marked(as_html(space), look)

    def has_span_within(self, start: int, end: int) -> bool:
        first = bisect_right(self._spans, (start, start))
        last = bisect_right(self._spans, (end, end))
        return any(span_end <= end for _, span_end in self._spans[first:last])

    def _marked(self, html: str, look: str) -> str:
        if look.endswith("chosen") and not self._is_anchored:
            self._is_anchored = True
            html = f'<a name="{CHOSEN_ANCHOR}">{html}</a>'
        return f'<span class="{look}">{html}</span>' if look else html


_Rule = Callable[[StateInline, bool], bool]


def _noting_source(rule: _Rule) -> _Rule:
    """Has a link's or image's last token keep how it was written, which the parser otherwise forgets."""

    def noting(state: StateInline, silent: bool) -> bool:
        start = state.pos
        matched = rule(state, silent)
        if matched and not silent:
            label_end = state.md.helpers.parseLinkLabel(state, state.src.index("[", start))
            state.tokens[-1].meta = {
                "whole": state.src[start : state.pos],
                "target": state.src[label_end + 1 : state.pos],
            }
        return matched

    return noting


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
    # Definitions of references, entities and addresses in angle brackets stay as they were written.
    parser.disable(["reference", "entity", "autolink", "text_join"])
    parser.inline.ruler.at("link", _noting_source(rules_inline.link))
    parser.inline.ruler.at("image", _noting_source(rules_inline.image))
    return parser


class _Writer:
    """Walks the tokens and the text together, since tokens know their lines but not their offsets.

    Every word is written from the text itself, in order. What the walk steps over is shown too, unless it is only
    punctuation, so whatever the parser drops still reaches the reader.
    """

    def __init__(self, text: str, marks: _Marks) -> None:
        # The parser makes the same replacement.
        self._text = text.replace("\0", "\ufffd")
        self._marks = marks
        self._lines = [*line_starts(text), len(text)]
        self._at = 0
        self._html: list[str] = []

    def write(self) -> str:
        tokens = _parser().parse(self._text)
        row_end = 0
        for index, token in enumerate(tokens):
            if token.type == "tr_open" and token.map:
                row_end = self._lines[token.map[1]]
            elif token.type == "td_close" and tokens[index + 1].type == "tr_close":
                # A row may have more cells than its table has columns.
                self._step_to(row_end)
            self._block(token, tokens[index - 1])
        self._step_between_blocks(len(self._text))
        return "".join(self._html)

    def _block(self, token: Token, previous: Token) -> None:
        if token.type == "inline":
            self._inline(token.children or ())
        elif token.type in ("fence", "code_block"):
            self._code(token)
        elif token.type == "list_item_open":
            self._item(token, is_first=previous.nesting == 1)
        elif token.type == "table_open":
            self._html.append('<table cellspacing="0" cellpadding="5">')
        elif token.type == "ordered_list_open" or token.hidden:
            return
        else:
            self._tag(token)

    def _tag(self, token: Token) -> None:
        self._html.append(f"</{token.tag}>" if token.nesting < 0 else f"<{token.tag}>")

    def _item(self, token: Token, is_first: bool) -> None:
        """A numbered item keeps the number that it was given, where Markdown would count for itself."""
        if token.info:
            self._html.append(f'{"" if is_first else "</ol>"}<ol start="{int(token.info)}">')
        self._html.append("<li>")
        if token.map:
            self._step_to(self._lines[token.map[0]])
        self._skip(token.info + token.markup)

    def _code(self, token: Token) -> None:
        if token.type == "fence" and token.map:
            self._step_between_blocks(self._lines[token.map[0]])
            self._skip(token.markup)
            self._step_between_blocks(self._lines[token.map[0] + 1])
        self._html.append("<pre>")
        self._words(token.content.removesuffix("\n"))
        self._html.append("</pre>")

    def _inline(self, tokens: Sequence[Token]) -> None:
        for token in tokens:
            if token.type in ("text", "text_special"):
                self._words(token.content)
            elif token.type in ("softbreak", "hardbreak"):
                self._html.append("<br>")
            elif token.type == "code_inline":
                self._html.append("<code>")
                self._skip(token.markup)
                self._words(token.content)
                self._skip(token.markup)
                self._html.append("</code>")
            elif token.type == "link_open":
                self._skip("[")
                self._html.append('<span class="link">')
            elif token.type == "link_close":
                self._skip("]")
                self._html.append("</span> ")
                self._aside(token.meta["target"])
            elif token.type == "image":
                self._aside(token.meta["whole"])
            else:
                self._skip(token.markup)
                self._tag(token)

    def _aside(self, text: str) -> None:
        self._html.append('<span class="aside">')
        self._words(text)
        self._html.append("</span>")

    def _words(self, text: str) -> None:
        for piece in _PIECES.findall(text):
            if piece.isspace():
                self._html.append(self._marks.space(piece, self._at))
            elif (start := self._text.find(piece, self._at)) >= 0:
                self._step_to(start)
                self._at = start + len(piece)
                self._html.append(self._marks.html(start, self._at))

    def _skip(self, markup: str) -> None:
        """Pass over markup, unless a span has nothing else to show."""
        start = self._text.find(markup, self._at)
        if start < 0:
            return
        end = start + len(markup)
        if self._marks.has_span_within(self._at, end):
            self._show_to(end)
        else:
            self._step_to(start)
        self._at = end

    def _step_to(self, end: int) -> None:
        if self._matters_up_to(end):
            self._show_to(end)
        self._at = max(self._at, end)

    def _step_between_blocks(self, end: int) -> None:
        if self._matters_up_to(end):
            self._html.append("<p>")
            self._show_to(end)
            self._html.append("</p>")
        self._at = max(self._at, end)

    def _matters_up_to(self, end: int) -> bool:
        if end <= self._at:
            return False
        return not _PUNCTUATION.fullmatch(self._text, self._at, end) or self._marks.has_span_within(self._at, end)

    def _show_to(self, end: int) -> None:
        self._html.append(f'<span class="aside">{self._marks.html(self._at, end)}</span>')
