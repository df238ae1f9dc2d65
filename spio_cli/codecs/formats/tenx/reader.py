"""Read the matrix as Matrix Market, and label it with the tables beside it."""

from functools import partial

from spio_cli.codecs.beside import Extra
from spio_cli.codecs.objects import StoredObject
from spio_cli.codecs.registry import CODECS
from spio_cli.codecs.siblings import tenx_files
from spio_cli.codecs.siblings.tenx_files import Trio
from spio_cli.codecs.siblings.tenx_tables import labelled
from spio_cli.core.errors import InputError
from spio_cli.core.findings import Findings
from spio_cli.files.input_folders import InputFolder
from spio_cli.files.sources import Source, open_source

_MATRIX_MARKET = CODECS["mtx"].code


def recognise(source: Source) -> bool:
    return tenx_files.trio_of(source.name) is not None and _MATRIX_MARKET.recognise(source)


def objects(
    source: Source, findings: Findings, *, input_base: int | None, input_columns: str | None, input_dtype: str | None
) -> list[StoredObject | Extra]:
    trio = tenx_files.trio_of(source.name)
    if trio is None:
        raise InputError(
            "a 10x matrix is a matrix.mtx beside barcodes.tsv and features.tsv or genes.tsv, all with one prefix",
            hint="copy the whole folder, or read the matrix alone with --from mtx",
        )
    assert _MATRIX_MARKET.objects
    stored, *extras = _MATRIX_MARKET.objects(
        source, findings, input_base=input_base, input_columns=input_columns, input_dtype=input_dtype
    )
    assert isinstance(stored, StoredObject)
    paths = Trio(*map(InputFolder.around(source.name).path_of, trio))
    return [labelled(stored, paths, partial(open_source, context=source.context)), *extras]
