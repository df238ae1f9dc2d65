"""Long loops say how far they are; a front end may listen."""

from collections.abc import Callable

listeners: list[Callable[[str, int, int | None], None]] = []


def report(stage: str, done: int, total: int | None) -> None:
    for listener in listeners:
        listener(stage, done, total)
