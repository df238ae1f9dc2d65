"""Write a generated matrix, from memory only where that is needed."""

import shlex
import time
from dataclasses import replace

from spio_cli.assembly.gathering import gathered
from spio_cli.collection.generators.registry import GenerateOptions
from spio_cli.conversion.report import Conversion
from spio_cli.conversion.request import Request
from spio_cli.conversion.run import convert_matrix
from spio_cli.core.context import Context
from spio_cli.layouts.registry import LAYOUTS

# Below this, computing the rows once and holding them costs next to no memory.
_FEW_ENTRIES = 1 << 20


def write_generated(kind: str, options: GenerateOptions, request: Request, context: Context) -> Conversion:
    started = time.perf_counter()
    matrix = options.matrix(kind, context)
    command = ["spio", "generate", kind, *options.completed(kind).words(), *request.changes.words()]
    matrix = replace(matrix, notes=matrix.notes._replace(comments=[f" {shlex.join(command)}"]))
    if matrix.nnz < _FEW_ENTRIES or request.changes.given or not _is_piecewise(request):
        matrix = gathered(matrix)
    return convert_matrix(matrix, request, started=started)


def _is_piecewise(request: Request) -> bool:
    layout = LAYOUTS.get(request.layout.layout or request.codec.layouts[0], LAYOUTS["csr"])
    return request.codec.piecewise and layout.piecewise
