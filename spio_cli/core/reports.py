"""What all reports share: `print` and notebooks show them as their command would."""

from typing import Any, ClassVar, Protocol


class View(Protocol):
    def as_text(self, report: Any) -> str: ...
    def as_html(self, report: Any) -> str: ...


class Report:
    view: ClassVar[View | None] = None
    """`spio_cli.library` sets it, from above."""

    def __str__(self) -> str:
        return self.view.as_text(self) if self.view else repr(self)

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        return {"text/plain": str(self)} | ({"text/html": self.view.as_html(self)} if self.view else {})
