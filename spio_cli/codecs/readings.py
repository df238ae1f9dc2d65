"""The rule for a file that does not say what it is: try every reading, and take one only if no other fits.

Each choice is tried on the whole file, by the reader itself, so a hint gives the matrix that it promises.
"""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import TYPE_CHECKING, TypeAlias

from spio_cli.codecs.options import ReadOptions
from spio_cli.codecs.text.lines.encoding import as_text, head_lines, plain_text
from spio_cli.codecs.undecided import Alternative, UndecidedError
from spio_cli.core.context import Context
from spio_cli.core.errors import InputError, SpioError, UsageError
from spio_cli.core.findings import Findings
from spio_cli.files.sources import Source
from spio_cli.layouts.shared.scanning import Reading
from spio_cli.matrix.band import Shape

if TYPE_CHECKING:
    from spio_cli.codecs.objects import StoredObject

Read: TypeAlias = "Callable[[ReadOptions, Findings], StoredObject]"

_LINES_SHOWN = 3
_MOST_CHOICES = 8


def settled(doubt: UndecidedError, source: Source, options: ReadOptions, read: Read) -> ReadOptions:
    """The options of the only reading that fits."""
    source.size()  # a pipe is kept for the further passes
    trial = _Trial(source.context, options, read)
    fitting = list(trial.fitting(doubt, Alternative({}, is_plain=True)))
    if not fitting:
        raise min(reversed(trial.failures), key=lambda failure: not failure[0].is_plain)[1] if trial.failures else doubt
    if len(fitting) == 1 and fitting[0].is_plain:
        return options.replace(**fitting[0].options)
    refusal = UndecidedError(doubt.message, [_shortened(choice) for choice in fitting])
    refusal.place = doubt.place
    raise with_first_lines(refusal, source)


def with_first_lines(refusal: UndecidedError, source: Source) -> UndecidedError:
    text = plain_text(source)
    if b"\0" not in text.read(0, 1024):
        lines = (as_text(line.raw) for line in head_lines(text) if line.raw.strip()[:1] not in b"#%")
        refusal.first_lines = list(islice(lines, _LINES_SHOWN))
    return refusal


def _shortened(choice: Alternative) -> Alternative:
    if choice.options.get("from_codec") == "edges" and "input_columns" in choice.options:
        return choice._replace(options={name: value for name, value in choice.options.items() if name != "from_codec"})
    return choice


class _Trial:
    def __init__(self, context: Context, options: ReadOptions, read: Read) -> None:
        self._context = context
        self._options = options
        self._read = read
        self.failures: list[tuple[Alternative, SpioError]] = []

    def fitting(self, doubt: UndecidedError, before: Alternative) -> Iterator[Alternative]:
        for choice in map(before.then, doubt.choices[:_MOST_CHOICES]):
            try:
                yield choice if choice.shape else choice._replace(shape=self._shape(choice))
            except UndecidedError as further:
                yield from self.fitting(further, choice)
            except (InputError, UsageError) as error:
                self.failures.append((choice, error))

    def _shape(self, choice: Alternative) -> Shape:
        context = self._context.aside()
        stored = self._read(self._options.replace(**choice.options), context.findings)
        shape = stored.header.shape or (0, 0)
        for part in stored.scan(Reading(context, limit=context.budget.band_entries(64))):
            shape = part.extent.shape if part.extent else shape
        return shape
