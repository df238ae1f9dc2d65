"""One conversion, from a dataset that is loaded to its files."""

from spio_cli.dataset.changing import changed
from spio_cli.dataset.model import Dataset
from spio_cli.saving.plans.unused_options import report_unused_seed
from spio_cli.saving.report import Conversion
from spio_cli.saving.request import Request
from spio_cli.saving.save import save
from spio_cli.saving.streaming import streaming_first
from spio_cli.saving.target import settled


def converted(dataset: Dataset, request: Request) -> Conversion:
    steps = request.changes.steps()
    target = settled(request, dataset)
    if dataset.lead.origin:  # a generator has a use of its own for the seed
        report_unused_seed(request.changes, dataset.context.findings)
    return streaming_first(lambda loaded: save(changed(loaded, steps), target), dataset, steps, target)
