"""Jinja templates in a sandbox."""

from collections.abc import Mapping

import jinja2
from jinja2.sandbox import ImmutableSandboxedEnvironment

from workbench.document.errors import WorkbenchError
from workbench.document.values import Json


class TemplateError(WorkbenchError):
    """A template cannot be read or filled in."""


_ENVIRONMENT = ImmutableSandboxedEnvironment(keep_trailing_newline=True)


def names_in(template: str) -> list[str]:
    """The variables that a template reads. Raises TemplateError for one that can never be filled in."""
    from jinja2.meta import find_undeclared_variables

    try:
        return sorted(find_undeclared_variables(_ENVIRONMENT.parse(template)))
    except jinja2.TemplateError as error:
        raise TemplateError(f"The template cannot be read: {error}.") from None


def render(template: str, variables: Mapping[str, Json]) -> str:
    """The filled-in text. Raises TemplateError."""
    try:
        return _ENVIRONMENT.from_string(template).render(variables)
    except jinja2.TemplateError as error:
        raise TemplateError(f"The template cannot be filled in: {error}.") from None
