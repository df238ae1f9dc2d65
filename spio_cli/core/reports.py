"""What all reports share: `print` and notebooks show them as their command would."""

from importlib import import_module
from types import ModuleType
from typing import Any


class Report:
    def __str__(self) -> str:
        return _notebook().as_text(self)

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        return {"text/plain": str(self), "text/html": _notebook().as_html(self)}


def _notebook() -> ModuleType:
    """The one import that points up. It waits until a report is shown."""
    return import_module("spio_cli.render.notebook")
