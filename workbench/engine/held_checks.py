"""Looking at the checks that cases hold, before any is judged."""

from collections.abc import Iterable

from workbench.document.case import Case
from workbench.document.values import brief
from workbench.engine.plan import Planner
from workbench.nodes.families.check_group import group_threshold, held_by
from workbench.nodes.ports import NodeError

_CASES_NAMED = 20


def foresee(planner: Planner, validator: str, cases: Iterable[Case]) -> list[str]:
    """Plan the cases' own checks, and tell the catalog of the roles and graphs that they use.

    Gives a warning for each case whose checks cannot run, and which will thus be an error.
    """
    if not planner.catalog.runs_held_checks(validator):
        return []
    warnings, faulty = [], 0
    for case in cases:
        if held := held_by(case.expected):
            try:
                group_threshold(held.threshold)
                group = planner.group(held.written, held=True)
                planner.catalog.held |= group.askers
                if group.placeholders:
                    raise NodeError(group.placeholders[0].warning)
            except NodeError as error:
                faulty += 1
                if faulty <= _CASES_NAMED:
                    warnings.append(f"The checks of case {brief(case.id)} cannot run. {error}")
    if faulty > _CASES_NAMED:
        warnings.append(f"The checks of {faulty - _CASES_NAMED:,} more cases cannot run.")
    return warnings
