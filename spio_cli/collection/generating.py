"""A generated matrix as a dataset, in memory only where that is needed."""

import shlex
from dataclasses import replace

from spio_cli.assembly.gathering import gathered
from spio_cli.collection.generators.registry import GenerateOptions
from spio_cli.core.context import Context
from spio_cli.dataset.model import Dataset, Member
from spio_cli.layouts.registry import LAYOUTS
from spio_cli.saving.plans.notices import report_unused_seed
from spio_cli.saving.request import Request

# Below this, computing the rows once and holding them costs next to no memory.
_FEW_ENTRIES = 1 << 20


def generated(kind: str, options: GenerateOptions, request: Request, context: Context) -> Dataset:
    matrix = options.matrix(kind, context)
    changes = request.changes.without_saving()
    if "seed" in options.completed(kind).given:
        changes = changes.replace(seed=None)
    report_unused_seed(changes, context.findings)
    command = ["spio", "generate", kind, *options.completed(kind).words(), *changes.words()]
    matrix = replace(matrix, notes=matrix.notes._replace(comments=[f" {shlex.join(command)}"]))
    if matrix.nnz < _FEW_ENTRIES or request.changes.given or not _is_piecewise(request):
        matrix = gathered(matrix)
    return Dataset(Member.of(matrix), context)


def _is_piecewise(request: Request) -> bool:
    codec = request.codec_for(request.layout.layout)
    return codec.piecewise and LAYOUTS.get(request.layout.layout or codec.layouts[0], LAYOUTS["csr"]).piecewise
