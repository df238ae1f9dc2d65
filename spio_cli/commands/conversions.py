"""Run one task that writes a matrix, and show its report."""

import sys
from typing import TYPE_CHECKING

from spio_cli.commands.outcomes import Outcomes
from spio_cli.render import plain

if TYPE_CHECKING:
    from spio_cli.conversion.batch import Task


def show_conversion(task: "Task", output: str, *, as_json: bool, verbosity: int) -> int:
    """Returns the exit code."""
    from spio_cli.files.sinks import is_standard_output

    # When the matrix goes to stdout, the report must not.
    stream = sys.stderr if is_standard_output(output) else sys.stdout
    outcomes = Outcomes([task], as_json=as_json, verbosity=verbosity, stream=stream)
    for path, report in outcomes:
        if report:
            plain.show_notices(path, report.notices, verbosity)
            if not as_json and verbosity >= 0:
                print(plain.summary(report), file=stream)
    return outcomes.exit_code
