"""What a change does to a check's agreement with labels that it did not learn from."""

from collections.abc import Sequence
from typing import NamedTuple

from workbench.analysis.calibration.agreement import Agreement
from workbench.analysis.improving.study import Labelled, SettingChange, Study
from workbench.analysis.measuring import Measurer
from workbench.results.chance import LEVEL, mcnemar, p_words
from workbench.results.intervals import rate_words

FEWEST_LABELS = 10


class Trial(NamedTuple):
    change: SettingChange
    before: Agreement
    after: Agreement
    fixed: int
    broken: int
    """Distinct outputs that came to agree, and that ceased to. Copies of one output are no further evidence."""
    distinct: int

    @classmethod
    def of(cls, change: SettingChange, items: Sequence[Labelled], statuses: Sequence[str]) -> "Trial":
        """`statuses` are those of the items after the change."""
        pairs = list(zip(items, statuses, strict=True))
        gains = dict.fromkeys((item.key for item in items), 0)
        for item, status in pairs:
            gains[item.key] += (status == item.label) - (item.status == item.label)
        before = Agreement.of((item.label, item.status) for item in items)
        after = Agreement.of((item.label, status) for item, status in pairs)
        fixed, broken = sum(gain > 0 for gain in gains.values()), sum(gain < 0 for gain in gains.values())
        return cls(change, before, after, fixed, broken, len(gains))

    @property
    def conclusion(self) -> tuple[bool, str]:
        """Whether a gain has been shown, and the finding in words. More false passes are never left unsaid."""
        gained, words = self._finding()
        if self.after.false_passes > self.before.false_passes:
            words += f" False passes rise from {self.before.false_passes:,} to {self.after.false_passes:,}."
        return gained, words

    def _finding(self) -> tuple[bool, str]:
        counts = f"It mends {self.fixed:,} and breaks {self.broken:,} of {self.distinct:,} distinct outputs"
        if self.distinct < FEWEST_LABELS:
            return False, f"Too few labels to tell. {counts}, and at least {FEWEST_LABELS} are needed."
        if self.fixed <= self.broken or agreeing(self.after) <= agreeing(self.before):
            return False, f"No gain. {counts}."
        if not (self.after.true_passes and self.after.true_failures):
            missing = "fails no output labelled fail" if self.after.true_passes else "passes no output labelled pass"
            return False, f"No gain is shown, since it {missing}. {counts}."
        chance = mcnemar(self.fixed, self.broken)
        if chance >= LEVEL:
            return False, f"The gain may be chance. {counts} ({p_words(chance)}). More labels would tell."
        return True, f"It agrees better. {counts} ({p_words(chance)})."


def try_change(study: Study, change: SettingChange, measurer: Measurer) -> Trial:
    """Judge the held-out outputs with the change made."""
    return Trial.of(change, study.held_out, study.judged_with(change, measurer))


def agreeing(agreement: Agreement) -> int:
    """How many verdicts are the same as their labels."""
    return agreement.true_passes + agreement.true_failures


def agreement_text(agreement: Agreement) -> str:
    """The share that agrees, with its 95% interval. Errors count against it."""
    agreed, total = agreeing(agreement), agreement.compared + agreement.errors
    return f"{agreed:,} of {total:,}, {rate_words(agreed, total)}"
