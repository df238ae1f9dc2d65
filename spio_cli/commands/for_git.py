"""What `spio diff` does for git: one file as text for `git diff`, and an added or deleted one for `git difftool`."""

import os
import tempfile
from typing import Any

from spio_cli import api
from spio_cli.codecs.options import ReadOptions
from spio_cli.commands.batches.outcomes import Outcomes
from spio_cli.commands.batches.tasks import Task
from spio_cli.core.context import Resources, Surroundings
from spio_cli.core.errors import EXIT_CHECK_FAILED, InputError, RequestError, UsageError, located
from spio_cli.render import plain

NO_FILE = ("/dev/null", os.devnull)


def print_as_text(path: str, options: dict[str, Any]) -> None:
    """A damaged version gets a text too, since a failure would end the whole of `git diff` or `git log -p`."""
    from spio_cli.dataset.loading import load
    from spio_cli.render.matrix_text import dataset_lines, unreadable_lines

    reading = ReadOptions.checked(options)
    context = Resources.checked(options).context(Surroundings())
    if not os.path.isfile(path):
        raise InputError("--textconv takes a file, and there is none of this name", file=path)
    # Git puts an old version in a folder of its own, so the new one must not get labels from its neighbours either.
    with tempfile.TemporaryDirectory(prefix="spio-") as folder:
        alone = _linked_into(folder, path)
        try:
            with load(alone, reading, context) as dataset:
                for line in dataset_lines(dataset):
                    print(line)
        except (InputError, RequestError, UsageError) as error:
            cause = located(None, error.place, error.message.replace(os.path.join(folder, ""), ""))
            print(*unreadable_lines(path, cause), sep="\n")


def _linked_into(folder: str, path: str) -> str:
    import shutil

    link = os.path.join(folder, os.path.basename(path))
    try:
        os.symlink(os.path.abspath(path), link)
    except OSError:  # Windows lets few users make links
        shutil.copyfile(path, link)
    return link


def show_only_side(left: str, right: str, options: dict[str, Any], verbosity: int) -> int:
    """Returns the exit code."""
    path, action = (right, "added") if left in NO_FILE else (left, "deleted")
    own = {name: options[name] for group in (ReadOptions, Resources) for name in group.declared}
    outcomes = Outcomes([Task(api.info, (path,), own)], as_json=False, verbosity=verbosity)
    for _, report in outcomes:
        if report and verbosity >= 0:
            from spio_cli.render.info import view

            print(f"{plain.printable(path)}: {action}")
            view.show(report, verbose=verbosity > 0)
    return outcomes.exit_code or EXIT_CHECK_FAILED
