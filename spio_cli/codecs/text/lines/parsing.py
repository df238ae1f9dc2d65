"""Parse a passage on threads, a chunk each.

Line numbers are known only once the chunks come back in order, so faults and oddities become findings here.
"""

from collections.abc import Callable, Iterator
from typing import TypeAlias, TypeVar

from spio_cli.codecs.text.lines import last_line
from spio_cli.codecs.text.lines.chunks import Chunk, chunk_loaders
from spio_cli.codecs.text.lines.line_cursor import Passage
from spio_cli.codecs.text.lines.words import Counted, LineError, Lines, Syntax, Workspace
from spio_cli.core import limits
from spio_cli.core.errors import InputError, Place
from spio_cli.core.findings import PLACES_KEPT, Findings
from spio_cli.core.rules import Rule
from spio_cli.files.sources import FileSource

Result = TypeVar("Result")

Shortcut: TypeAlias = Callable[[Chunk], tuple[Counted, Result] | None]
"""A quicker way to what `interpret` would make of a chunk. It gives None for a chunk that it does not suit."""

_MOST_FAULTS = 10_000
_ODDITIES = {
    Rule.INDEX_AS_FLOAT: "an index is written as a floating-point number",
    Rule.INTEGER_AS_FLOAT: "an integer is written as a floating-point number",
    Rule.INTEGER_AS_REAL: "the matrix is declared integer but holds other numbers, so it is read as real",
    Rule.INTEGER_ROUNDED: "an integer is too long for float64, and is rounded",
    Rule.BARE_EXPONENT: "an exponent has no letter, as Fortran writes three-digit ones",
    Rule.NUMBER_SPELLING: "a number is spelt in a way that C's strtod may not read",
    Rule.COMMENT_IN_BODY: "a comment comes after the size line",
}
_FOR_VERIFY_ALONE = (Rule.NUMBER_SPELLING, Rule.COMMENT_IN_BODY)


def parse_words(
    passage: Passage,
    syntax: Syntax,
    interpret: Callable[[Lines], Result],
    findings: Findings,
    shortcut: Shortcut[Result] | None = None,
    *,
    are_independent: bool = False,
    needs_last_newline: bool = False,
) -> Iterator[Result]:
    """What `interpret` makes of each chunk of the passage, in order.

    If the lines `are_independent`, it is asked again without the bad ones, so that `verify` finds them all.
    """

    def parse(load: Callable[[], Chunk]) -> tuple[Counted, list[Result], list[LineError], last_line.Ending | None]:
        chunk = load()
        ending = last_line.ending_of(chunk)
        if shortcut and (parsed := shortcut(chunk)):
            return parsed[0], [parsed[1]], [], ending
        lines = Lines(chunk, syntax, room)
        faults: list[LineError] = []
        while are_independent or not faults:
            lines.oddities.clear()
            try:
                return lines, [interpret(lines)], faults, ending
            except LineError as error:
                faults.append(error)
                lines.drop(error.lines)
        return lines, [], faults, ending

    room = Workspace()
    source = passage.source
    total = source.size() - passage.offset if isinstance(source, FileSource) else None
    line = passage.first_line
    done = words = bad_lines = 0
    # Without a shortcut, the words of a chunk take many times its size.
    loaders = chunk_loaders(
        source, passage.offset, are_fleeting=True, has_long_lines=syntax.has_long_lines, are_small=shortcut is None
    )
    for lines, results, faults, ending in source.context.in_order(parse, loaders):
        for fault in sorted(faults, key=lambda fault: int(fault.lines[0])):
            places = [Place(line=line + at) for at in fault.lines[:PLACES_KEPT].tolist()]
            fault.place = places[0]
            if not (results and findings.thorough and fault.rule):
                raise fault.as_input_error()
            findings.fail(fault.rule, fault.message, places, len(fault.lines), fault.hint)
            bad_lines += len(fault.lines)
        if bad_lines >= _MOST_FAULTS:
            raise InputError(f"gave up after {bad_lines:,} bad lines", rule=Rule.LIMIT)
        lines.first_line = line
        for rule, odd in lines.oddities:
            if findings.thorough or rule not in _FOR_VERIFY_ALONE:
                findings.warn(rule, _ODDITIES[rule], (Place(line=line + int(at)) for at in odd), len(odd))
        line += lines.line_count
        if ending and not (isinstance(lines, Lines) and (lines.has_comment[-1] or not lines.lengths[-1])):
            last_line.report(ending, line - 1, findings, is_damage=needs_last_newline)
        done += lines.chunk.end - lines.chunk.start
        words += lines.word_count
        if total is None and done > limits.SLACK_BYTES + limits.ENTRY_BYTES * words:
            raise InputError(f"{done:,} bytes of text hold only {words:,} words", rule=Rule.LIMIT)
        source.context.progress("reading", done, total)
        yield from results
