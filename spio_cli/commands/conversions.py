"""Run one task that writes a matrix, and show its report."""

from typing import TYPE_CHECKING

from spio_cli.commands.batches.outcomes import Outcomes, report_stream
from spio_cli.render import plain

if TYPE_CHECKING:
    from spio_cli.commands.batches.tasks import Task


def show_conversion(task: "Task", output: str, *, as_json: bool, verbosity: int) -> int:
    """Returns the exit code."""
    stream = report_stream(output)
    outcomes = Outcomes([task], as_json=as_json, verbosity=verbosity, stream=stream)
    for path, report in outcomes:
        if report:
            plain.show_notices(path, report.notices, verbosity)
            if not as_json and verbosity >= 0:
                print(plain.summary(report), file=stream)
    return outcomes.exit_code
