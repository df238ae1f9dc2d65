"""Write a generated matrix, from memory only where that is needed."""

import shlex
import time
from dataclasses import replace

from spio_cli.assembly.gathering import gathered
from spio_cli.codecs.objects import Header
from spio_cli.collection.generators.registry import GenerateOptions
from spio_cli.conversion.report import Conversion
from spio_cli.conversion.request import Request
from spio_cli.conversion.run import convert_matrix
from spio_cli.conversion.unused_options import report_unused_seed
from spio_cli.core.context import Context
from spio_cli.layouts.registry import LAYOUTS

# Below this, computing the rows once and holding them costs next to no memory.
_FEW_ENTRIES = 1 << 20


def write_generated(kind: str, options: GenerateOptions, request: Request, context: Context) -> Conversion:
    started = time.perf_counter()
    matrix = options.matrix(kind, context)
    changes = request.changes.without_saving()
    if "seed" in options.completed(kind).given:
        changes = changes.replace(seed=None)
    report_unused_seed(changes, context.findings)
    command = ["spio", "generate", kind, *options.completed(kind).words(), *changes.words()]
    matrix = replace(matrix, notes=matrix.notes._replace(comments=[f" {shlex.join(command)}"]))
    if matrix.nnz < _FEW_ENTRIES or request.changes.given or not _is_piecewise(request):
        matrix = gathered(matrix)
    header = Header("csr", matrix.shape, matrix.dtype, stored=matrix.nnz)
    return convert_matrix(matrix, header, request, started=started)


def _is_piecewise(request: Request) -> bool:
    layout = LAYOUTS.get(request.layout.layout or request.codec.layouts[0], LAYOUTS["csr"])
    return request.codec.piecewise and layout.piecewise
