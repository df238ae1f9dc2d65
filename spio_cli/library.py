"""The API as Python users get it: `help` lists the keywords, errors name them, and reports show themselves."""

import inspect
import textwrap
from collections.abc import Callable
from functools import cache, wraps
from typing import Any

from spio_cli import api
from spio_cli.core.errors import SpioError
from spio_cli.core.options.declaring import Option
from spio_cli.core.reports import Report

_HELP_WIDTH = 100


class _NotebookView:
    """It needs rich, which a program that prints no report should not wait for."""

    def as_text(self, report: Any) -> str:
        from spio_cli.render import notebook

        return notebook.as_text(report)

    def as_html(self, report: Any) -> str:
        from spio_cli.render import notebook

        return notebook.as_html(report)


Report.view = _NotebookView()


@cache
def public(name: str) -> Callable[..., Any]:
    """The function of this name, with the declared options in its signature and its docstring."""
    groups_of = "read" if name == "as_layout" else name
    function = _naming_keywords(getattr(api, name), groups_of)
    if groups_of not in api.FUNCTIONS_WITH_OPTIONS:
        return function
    signature = inspect.signature(function)
    *own, _ = signature.parameters.values()
    declared = {name: option for group in api.option_groups(groups_of) for name, option in group.declared.items()}
    options = [option for option in declared.values() if option.name not in signature.parameters]
    keywords = [inspect.Parameter(each.name, inspect.Parameter.KEYWORD_ONLY, default=each.default) for each in options]
    function.__signature__ = signature.replace(parameters=[*own, *keywords])
    function.__doc__ = "\n".join([inspect.getdoc(function) or "", "", *map(_described, options)])
    return function


def _naming_keywords(function: Callable[..., Any], groups_of: str) -> Any:
    @wraps(function)
    def call(*arguments: Any, **keywords: Any) -> Any:
        try:
            return function(*arguments, **keywords)
        except SpioError as error:
            error.message = api.for_python(error.message, groups_of)
            error.hint = error.hint and api.for_python(error.hint, groups_of)
            error.args = (error.message, *error.args[1:])
            raise

    call.__module__ = "spio_cli"  # where pickle finds it
    return call


def _described(option: Option[Any]) -> str:
    return textwrap.fill(f"{option.name} ({option.flag}): {option.help}", _HELP_WIDTH, subsequent_indent="    ")
