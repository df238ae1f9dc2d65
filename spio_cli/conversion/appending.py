"""`convert --append`: the file that the outputs are added to."""

import os
from contextlib import ExitStack

from spio_cli.codecs.contents import Contents
from spio_cli.codecs.contract import Output
from spio_cli.codecs.opening import open_input
from spio_cli.codecs.options import ReadOptions
from spio_cli.codecs.recognising import recognise_path
from spio_cli.conversion.request import Request
from spio_cli.core.context import Context
from spio_cli.core.errors import RequestError
from spio_cli.core.findings import Findings
from spio_cli.files.locks import locked
from spio_cli.files.sinks import is_stream


def open_existing(outputs: list[Output], request: Request, context: Context, stack: ExitStack) -> Contents | None:
    """It stays open and locked until `stack` closes. None if there is no file yet."""
    path = request.path
    if is_stream(path):
        raise RequestError("--append needs a file, not a pipe or a device", file=path)
    stack.enter_context(locked(path, context.findings))  # until the new file has taken the name
    if not os.path.exists(path) or not os.path.getsize(path):
        return None
    if recognise_path(path, context) is not request.codec:
        raise RequestError(f"cannot append: this is no {request.codec.name} file", file=path)
    with ExitStack() as opening:
        contents = opening.enter_context(open_input(path, ReadOptions(), context.with_findings(Findings())))
        names = {stored.name for stored in contents.objects}
        for output in outputs:
            if output.name is not None and output.name in names:
                raise RequestError(
                    f"it already has an object called {output.name!r}", hint="pass another --output-name"
                )
        # It stays open, but later errors are not about it and must not get its name.
        stack.callback(opening.pop_all().close)
    return contents
