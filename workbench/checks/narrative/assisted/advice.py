"""Asking a model, and joining what it says to what the code found."""

import asyncio
from typing import Literal, NamedTuple, TypeAlias

from workbench.checks.narrative import Claim, Data, Report, Settings, check_claims, read_claims
from workbench.checks.narrative.assisted.exchange import Ask
from workbench.checks.narrative.assisted.missed import missed_claims, overlap
from workbench.checks.narrative.assisted.review import review
from workbench.checks.narrative.claims import is_doubtful
from workbench.checks.narrative.report import Category, NarrativeFinding

Task: TypeAlias = Literal["claims", "review", "both"]

# A review's issues are bare sentences, so they belong to none of the code's categories.
REVIEW: Category = "model_review"


class Advice(NamedTuple):
    """A part is None if it was not asked for."""

    claims: list[Claim] | None = None
    issues: list[str] | None = None


async def advise(text: str, data: Data, settings: Settings, ask: Ask, task: Task = "both", profile: str = "") -> Advice:
    async def claims() -> list[Claim] | None:
        if task == "review":
            return None
        return await missed_claims(text, data, settings, read_claims(text, data, settings), ask)

    async def issues() -> list[str] | None:
        return None if task == "claims" else await review(text, data, settings, profile, ask)

    if not text.strip():
        return Advice()
    # Both calls end before either's error is raised, so that each is traced and counted.
    listed, reviewed = await asyncio.gather(claims(), issues(), return_exceptions=True)
    if isinstance(listed, BaseException):
        raise listed
    if isinstance(reviewed, BaseException):
        raise reviewed
    return Advice(listed, reviewed)


def advised_report(text: str, data: Data, settings: Settings, advice: Advice) -> Report:
    """Advice only ever adds findings, and a review that finds nothing confirms nothing."""
    known = read_claims(text, data, settings)
    report = own = check_claims(known, text, data, settings)
    if added := advice.claims:
        settled = [claim for claim in known if is_doubtful(claim) and any(overlap(claim, a) for a in added)]
        kept = [claim for claim in known if claim not in settled]
        joint = check_claims(sorted([*kept, *added], key=lambda claim: claim.start), text, data, settings)
        disputed = {
            item
            for item in set(joint.confirmed) - set(own.confirmed)
            for found in own.findings
            if found.metric == item.metric and found.start < item.end and item.start < found.end
        }
        confirmed = tuple(item for item in joint.confirmed if item not in disputed)
        report = Report(tuple(dict.fromkeys(own.findings + joint.findings)), confirmed, joint.unchecked)
    opinions = tuple(NarrativeFinding(REVIEW, 0, len(text), issue) for issue in advice.issues or ())
    return Report(report.findings + opinions, report.confirmed, report.unchecked, settings.allow_unchecked)
