"""`convert --append`: the file that the outputs are added to."""

from contextlib import ExitStack

from spio_cli.codecs.contents import Contents
from spio_cli.codecs.contract import Output
from spio_cli.codecs.opening import open_input
from spio_cli.codecs.options import ReadOptions
from spio_cli.codecs.recognising import recognise_path
from spio_cli.core.context import Context
from spio_cli.core.errors import RequestError
from spio_cli.core.findings import Findings
from spio_cli.files.paths import size_of
from spio_cli.saving.target import Target


def open_existing(outputs: list[Output], target: Target, context: Context, stack: ExitStack) -> Contents | None:
    """It stays open until `stack` closes. None if there is no file yet."""
    path = str(target.output)
    if not size_of(path):
        return None
    if recognise_path(path, context.aside()) is not target.codec:
        raise RequestError(f"cannot append: this is no {target.codec.name} file", file=path)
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
