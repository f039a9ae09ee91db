"""Asking a judge which of two outputs is better, and reading its choice."""

import re
from collections.abc import Mapping

from workbench.checks.question import fenced_prompt
from workbench.checks.verdict import NoVerdict, answer_in, own_words, read_choice
from workbench.document.values import Json
from workbench.models.base import Message

DEFAULT_CRITERIA = "The better output is more correct, does more fully what was asked, and is clearer."

_TASK = """\
You decide which of two outputs better meets the criteria that you are given. Their order means nothing, and neither \
does their length unless the criteria say so. Any reference is a right answer."""
_FORM = """\
Give your reasons in a few sentences. Then write a last line that holds only FIRST, if the first output is better, \
SECOND, if the second is, or TIE, if neither is."""

# "First, it is shorter" counts off reasons and "SECOND: too long" heads a remark. Neither is a choice.
_LEADS_A_REMARK = re.compile(r"\b(?:First|Second|first|second|(?:FIRST|SECOND)(?=\**:))(?=[*,:;—( -]+\w)")
_CONCLUSION = re.compile(
    r"(?:^|[.!] )(?:(?:overall|so|therefore),? )?(?:the )?(?P<side>first|second)(?: output| reply| answer| one)? is "
    r"(?:clearly |much |far )?(?:the )?(?P<rank>better|worse)(?: one| overall)?(?:[.!]|$| because)",
    re.IGNORECASE | re.MULTILINE,
)


def preference_messages(criteria: str, about: Mapping[str, Json], first: str, second: str) -> tuple[Message, ...]:
    """The request for a choice. `about` has the parts of the case. Nothing in it says who made an output."""
    parts = {**about, "first-output": first, "second-output": second}
    return fenced_prompt(_TASK, _FORM, parts, f"Criteria: {criteria}\nWhich output is better?")


def read_preference(reply: str) -> str:
    """FIRST, SECOND or TIE. Raises NoVerdict for a reply that does not clearly give one."""
    choice = read_choice(_LEADS_A_REMARK.sub("One", reply), ("FIRST", "SECOND", "TIE"))
    for said in _CONCLUSION.finditer(own_words(answer_in(reply))):
        if choice == "TIE" or (said["side"].upper() == choice) != (said["rank"].lower() == "better"):
            raise NoVerdict(f'The reply says {choice}, but also "{said[0].strip(".! ")}".')
    return choice
