"""Whether a difference could be chance: exact tests, and how their result is written."""

from math import comb, exp, lgamma, log

LEVEL = 0.05
"""A difference that chance gives less often than this is taken to be real."""
_MOST_IN_INTEGERS = 2000


def mcnemar(fixed: int, broken: int) -> float:
    """Exact and two-sided: the chance that fair coins split at least this unevenly."""
    if abs(fixed - broken) <= 1:
        return 1.0
    flips, fewer = fixed + broken, min(fixed, broken)
    if flips <= _MOST_IN_INTEGERS:
        return 2 * sum(comb(flips, heads) for heads in range(fewer + 1)) / (1 << flips)
    # The tail in units of its largest term, until the rest is below a float's precision.
    tail = term = 1.0
    for heads in range(fewer, 0, -1):
        term *= heads / (flips - heads + 1)
        tail += term
        if term < 1e-18:
            break
    return exp(log_choices(flips, fewer) - flips * log(2) + log(2 * tail))


def chance_of_so_few(passed: int, size: int, all_passed: int, total: int) -> float:
    """How often `size` cases drawn at random would have no more passes than this: Fisher's exact test, one-sided."""
    all_faults, draws = total - all_passed, log_choices(total, size)
    chance = 0.0
    for count in range(passed, max(0, size - all_faults) - 1, -1):
        term = exp(log_choices(all_passed, count) + log_choices(all_faults, size - count) - draws)
        chance += term
        if term <= chance * 1e-12 and count * total < size * all_passed:
            break
    return min(chance, 1)


def log_choices(among: int, chosen: int) -> float:
    """The logarithm of the number of ways to choose."""
    return lgamma(among + 1) - lgamma(chosen + 1) - lgamma(among - chosen + 1)


def p_words(chance: float) -> str:
    """Such as "p = 0.031"."""
    return "p < 0.001" if chance < 0.001 else f"p = {chance:.3f}"
