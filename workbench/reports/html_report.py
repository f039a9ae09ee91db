"""A run as one page that needs no other file and runs no script."""

from base64 import b64encode
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import cache
from hashlib import sha256
from typing import TYPE_CHECKING, BinaryIO

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from workbench.analysis.ranking import view as ranking_view
from workbench.analysis.ranking import words as ranking_words
from workbench.analysis.ranking.table import Ranking, rank_variants
from workbench.document.control_characters import visible
from workbench.document.model import Graph
from workbench.document.values import parse_json
from workbench.models.usage import dollars
from workbench.reports import case_view, drawing, failures
from workbench.results import descriptions
from workbench.results.heat_map import FEWEST
from workbench.results.insight import insights
from workbench.results.intervals import percent
from workbench.results.overview import place_of
from workbench.results.review import Review
from workbench.results.sample import rate_lines
from workbench.results.tables import SLICES_SHOWN, tables
from workbench.results.transcript import STEPS_SHOWN
from workbench.runs.sampled import true_rates
from workbench.runs.store import Store, StoredRun
from workbench.shipped import RESOURCES

if TYPE_CHECKING:
    from workbench.analysis.pairwise.result import Pairwise


def write(stream: BinaryIO, store: Store, run: StoredRun) -> None:
    snapshot = run.snapshot

    def draw(graph: Graph) -> drawing.Drawing | None:
        return drawing.draw(graph) if len(graph.nodes) <= case_view.NODES else None

    @cache
    def picture(graph: str) -> drawing.Drawing | None:
        return draw(snapshot.graphs[graph])

    def review(case: int) -> Review:
        return Review(snapshot, *store.case(run.id, *place_of(case)))

    @cache
    def case_id(case: int) -> str:
        return store.case(run.id, *place_of(case))[0].id

    render(
        stream,
        "report.html.jinja",
        rankings=rank_variants(store, run),
        ranking_view=ranking_view,
        store=store,
        run=run,
        started=datetime.fromtimestamp(run.started, UTC),
        cost=dollars(run.tally.usage.cost),
        draw=draw,
        picture=picture,
        review_of=review,
        case_id=case_id,
        insights=insights(snapshot, store.results(run.id)),
        tables=tables,
        true_rates={name: rate_lines(true_rates(store, run, name)) for name in snapshot.suite_names},
        slices_shown=SLICES_SHOWN,
        fewest=FEWEST,
        percent=percent,
        failures=failures,
        steps_shown=STEPS_SHOWN,
        words=descriptions,
        case_view=case_view,
        drawing=drawing,
    )


def write_ranking(stream: BinaryIO, store: Store, rankings: Sequence[Ranking], pairwise: "Pairwise | None") -> None:
    """A comparison of variants or runs as a page of its own."""
    render(
        stream, "comparison.html.jinja", rankings=rankings, pairwise=pairwise, ranking_view=ranking_view, store=store
    )


def render(stream: BinaryIO, template: str, **values: object) -> None:
    """Fill in a template, with every value escaped."""
    pages = Environment(
        loader=FileSystemLoader(RESOURCES),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=lambda value: visible(value) if type(value) is str else value,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters |= {"short": descriptions.shortened, "value": case_view.value_text, "number": "{:,}".format}
    style = _style()
    style_hash = Markup(b64encode(sha256(style.encode()).digest()).decode())
    page = pages.get_template(template).generate(
        style=Markup(style), style_hash=style_hash, ranking_words=ranking_words, **values
    )
    stream.writelines(piece.encode() for piece in page)


def _style() -> str:
    """In the window's colours."""
    themes = parse_json((RESOURCES / "theme.json").read_bytes())
    light, dark = ("".join(f"--{name}:{color};" for name, color in themes[mode].items()) for mode in ("light", "dark"))
    rules = (RESOURCES / "report.css").read_text(encoding="utf-8")
    return f":root{{{light}}}\n@media screen and (prefers-color-scheme: dark){{:root{{{dark}}}}}\n{rules}"
