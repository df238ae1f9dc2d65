"""The `.bin` files of hipSPARSE's tests: three int32 sizes, and a CSR of int32 and float64."""

import struct

import numpy as np

from spio_cli.codecs.binary.bare_csr import BareCsr
from spio_cli.codecs.binary.placing import write_arrays
from spio_cli.codecs.contract import Codec, Output, Writing
from spio_cli.core.errors import RequestError
from spio_cli.core.limits import INT32_MAX
from spio_cli.files.sinks import Sink
from spio_cli.files.sources import Source

_SIZES = struct.Struct("<3i")
_INDEX = np.dtype("<i4")
_FILE = BareCsr(_SIZES, pointer=_INDEX, value=np.dtype("<f8"))


def recognise(source: Source) -> bool:
    """There is no magic. The length or the pointers must bear the sizes out, so that a damaged file is known too."""
    head = source.read(0, 1024)
    rows, cols, nnz = _SIZES.unpack_from(head)
    room = (len(head) - _SIZES.size) // _INDEX.itemsize
    pointers = np.frombuffer(head, _INDEX, count=min(room, rows + 1), offset=_SIZES.size)
    do_ascend = (pointers[1:] >= pointers[:-1]).all() and pointers[-1] <= nnz
    may_end_at_nnz = len(pointers) <= rows or pointers[-1] == nnz
    if do_ascend and may_end_at_nnz and pointers[-1] > 0 and cols > 0:
        return True
    return _FILE.has_its_length(source)


def write(sink: Sink, outputs: list[Output], writing: Writing) -> None:
    plan = outputs[0].plan
    if max(*plan.shape, plan.nnz) > INT32_MAX or plan.arrays["pointers"].dtype != np.int32:
        raise RequestError("hipsparse has 32-bit sizes and pointers only", hint="--to rocsparseio has 64-bit ones")
    write_arrays(sink, plan, [_SIZES.pack(*plan.shape, plan.nnz), "pointers", "indices", "values"])


CODEC = Codec(recognise=recognise, objects=_FILE.objects, write=write)
