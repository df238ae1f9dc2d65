"""Try a conversion with the entries streaming from the input to the output. This alone catches the surprise."""

from collections.abc import Callable

from spio_cli.codecs.contents import Contents
from spio_cli.codecs.contract import Output
from spio_cli.codecs.objects import StoredObject
from spio_cli.conversion.choosing import Chosen
from spio_cli.conversion.request import Request
from spio_cli.conversion.writing import Written
from spio_cli.core.context import Context
from spio_cli.core.errors import InputError, SpioError
from spio_cli.core.findings import Findings
from spio_cli.files.sinks import is_stream
from spio_cli.matrix.matrix import Matrix
from spio_cli.matrix.stores import Surprise, Ticket

# Below this, starting again would cost more than streaming could save.
LEAST_ENTRIES = 1 << 17
# A count that the file's size does not bear out must not make room for itself in the output.
_MOST_ENTRIES_A_BYTE = 16


def may_stream(path: str, contents: Contents, choice: Chosen, request: Request) -> bool:
    """There must be one object, whose header gives the shape and the count, and both ends must be able to restart."""
    stored, *others = [*choice.main, *choice.companions]
    header = stored.header
    reads_twice = request.write.verify or "fixture" in request.write.given
    needs_whole_matrix = reads_twice or request.is_in_parts or request.changes.reshapes
    is_worth_it = LEAST_ENTRIES <= (header.nnz or 0) <= _MOST_ENTRIES_A_BYTE * (contents.source.file_bytes or 0)
    if others or stored.is_held or needs_whole_matrix or not is_worth_it:
        return False
    from spio_cli.assembly.streaming import can_stream

    return can_stream(header) and not is_stream(path) and not is_stream(request.path)


def try_streaming(
    stored: StoredObject,
    context: Context,
    *,
    plan: Callable[[Matrix], Output],
    write: Callable[[Output], Written],
) -> Written | None:
    """None after a surprise, with nothing written and nothing reported."""
    from spio_cli.assembly.streaming import streamed

    of_scan = Findings()
    of_output = Findings()
    ticket = Ticket()
    try:
        # A transform or a plan that needs a pass of its own finds the ticket not yet valid, before anything is read.
        output = plan(streamed(stored, context.with_findings(of_output), ticket=ticket, findings=of_scan))
        ticket.is_valid = True
        written = write(output)
    except InputError:
        raise
    except (Surprise, SpioError):
        # A refusal waits for the ordinary way too, since a fault later in the input comes before it.
        return None
    context.findings.absorb(of_scan)
    context.findings.absorb(of_output)
    return written
