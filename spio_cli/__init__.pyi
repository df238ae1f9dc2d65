"""The public names, for type checkers. `python -m scripts.generate` writes this file."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, Unpack, overload, type_check_only

from spio_cli.analysis.advice import Advice
from spio_cli.analysis.costs import Cost
from spio_cli.analysis.report import Info
from spio_cli.analysis.structure import Structure
from spio_cli.analysis.value_statistics import Values
from spio_cli.checks.compare.report import Diff
from spio_cli.checks.verify.report import Verification
from spio_cli.core.errors import CheckError, InputError, OutputError, RequestError, SpioError, SpioWarning, UsageError
from spio_cli.core.options import keywords
from spio_cli.core.options.keywords import Foreign, Matrix, Readable, Writable
from spio_cli.core.version import __version__ as __version__
from spio_cli.layouts.bell import Bell
from spio_cli.layouts.bsc import Bsc
from spio_cli.layouts.bsr import Bsr
from spio_cli.layouts.coo import Coo
from spio_cli.layouts.coo_aos import CooAos
from spio_cli.layouts.csc import Csc
from spio_cli.layouts.csr import Csr
from spio_cli.layouts.dense import Dense
from spio_cli.layouts.dia import Dia
from spio_cli.layouts.ell import Ell
from spio_cli.layouts.hell import Hell
from spio_cli.layouts.hyb import Hyb
from spio_cli.layouts.mcsr import Mcsr
from spio_cli.layouts.sell import Sell
from spio_cli.layouts.shared.base import Layout
from spio_cli.saving.report import Conversion
from spio_cli.solving.report import Solution

__all__ = [
    "Bell",
    "Bsc",
    "Bsr",
    "CheckError",
    "Conversion",
    "Coo",
    "CooAos",
    "Csc",
    "Csr",
    "Dense",
    "Dia",
    "Diff",
    "Ell",
    "Hell",
    "Hyb",
    "Info",
    "InputError",
    "Layout",
    "Mcsr",
    "OutputError",
    "RequestError",
    "Sell",
    "Solution",
    "SpioError",
    "SpioWarning",
    "UsageError",
    "Verification",
    "as_layout",
    "convert",
    "diff",
    "from_scipy",
    "generate",
    "info",
    "join",
    "operator",
    "preconditioner",
    "read",
    "solve",
    "verify",
    "write",
]

@type_check_only
class _FullInfo(Info):
    """Without `header` and `entries`, nothing is left out."""

    rows: int
    cols: int
    nnz: int
    dtype: str
    structure: Structure
    values: Values
    costs: list[Cost]
    advice: Advice
    fingerprint: str

@overload
def read(
    path: Readable, *, layout: Literal["csr"] | None = None, **options: Unpack[keywords.KnownLayoutKeywords]
) -> Csr: ...
@overload
def read(path: Readable, *, layout: Literal["csc"], **options: Unpack[keywords.KnownLayoutKeywords]) -> Csc: ...
@overload
def read(path: Readable, *, layout: Literal["coo"], **options: Unpack[keywords.KnownLayoutKeywords]) -> Coo: ...
@overload
def read(path: Readable, *, layout: Literal["coo-aos"], **options: Unpack[keywords.KnownLayoutKeywords]) -> CooAos: ...
@overload
def read(path: Readable, *, layout: Literal["ell"], **options: Unpack[keywords.KnownLayoutKeywords]) -> Ell: ...
@overload
def read(path: Readable, *, layout: Literal["hell"], **options: Unpack[keywords.KnownLayoutKeywords]) -> Hell: ...
@overload
def read(path: Readable, *, layout: Literal["hyb"], **options: Unpack[keywords.KnownLayoutKeywords]) -> Hyb: ...
@overload
def read(path: Readable, *, layout: Literal["sell"], **options: Unpack[keywords.KnownLayoutKeywords]) -> Sell: ...
@overload
def read(path: Readable, *, layout: Literal["dia"], **options: Unpack[keywords.KnownLayoutKeywords]) -> Dia: ...
@overload
def read(path: Readable, *, layout: Literal["bsr"], **options: Unpack[keywords.KnownLayoutKeywords]) -> Bsr: ...
@overload
def read(path: Readable, *, layout: Literal["bsc"], **options: Unpack[keywords.KnownLayoutKeywords]) -> Bsc: ...
@overload
def read(path: Readable, *, layout: Literal["bell"], **options: Unpack[keywords.KnownLayoutKeywords]) -> Bell: ...
@overload
def read(path: Readable, *, layout: Literal["mcsr"], **options: Unpack[keywords.KnownLayoutKeywords]) -> Mcsr: ...
@overload
def read(path: Readable, *, layout: Literal["dense"], **options: Unpack[keywords.KnownLayoutKeywords]) -> Dense: ...
@overload
def read(path: Readable, **options: Unpack[keywords.ReadKeywords]) -> Layout: ...
@overload
def as_layout(
    matrix: Matrix, *, layout: Literal["csr"] | None = None, **options: Unpack[keywords.KnownLayoutKeywords]
) -> Csr: ...
@overload
def as_layout(matrix: Matrix, *, layout: Literal["csc"], **options: Unpack[keywords.KnownLayoutKeywords]) -> Csc: ...
@overload
def as_layout(matrix: Matrix, *, layout: Literal["coo"], **options: Unpack[keywords.KnownLayoutKeywords]) -> Coo: ...
@overload
def as_layout(
    matrix: Matrix, *, layout: Literal["coo-aos"], **options: Unpack[keywords.KnownLayoutKeywords]
) -> CooAos: ...
@overload
def as_layout(matrix: Matrix, *, layout: Literal["ell"], **options: Unpack[keywords.KnownLayoutKeywords]) -> Ell: ...
@overload
def as_layout(matrix: Matrix, *, layout: Literal["hell"], **options: Unpack[keywords.KnownLayoutKeywords]) -> Hell: ...
@overload
def as_layout(matrix: Matrix, *, layout: Literal["hyb"], **options: Unpack[keywords.KnownLayoutKeywords]) -> Hyb: ...
@overload
def as_layout(matrix: Matrix, *, layout: Literal["sell"], **options: Unpack[keywords.KnownLayoutKeywords]) -> Sell: ...
@overload
def as_layout(matrix: Matrix, *, layout: Literal["dia"], **options: Unpack[keywords.KnownLayoutKeywords]) -> Dia: ...
@overload
def as_layout(matrix: Matrix, *, layout: Literal["bsr"], **options: Unpack[keywords.KnownLayoutKeywords]) -> Bsr: ...
@overload
def as_layout(matrix: Matrix, *, layout: Literal["bsc"], **options: Unpack[keywords.KnownLayoutKeywords]) -> Bsc: ...
@overload
def as_layout(matrix: Matrix, *, layout: Literal["bell"], **options: Unpack[keywords.KnownLayoutKeywords]) -> Bell: ...
@overload
def as_layout(matrix: Matrix, *, layout: Literal["mcsr"], **options: Unpack[keywords.KnownLayoutKeywords]) -> Mcsr: ...
@overload
def as_layout(
    matrix: Matrix, *, layout: Literal["dense"], **options: Unpack[keywords.KnownLayoutKeywords]
) -> Dense: ...
@overload
def as_layout(matrix: Matrix, **options: Unpack[keywords.ReadKeywords]) -> Layout: ...
def write(
    matrix: Matrix,
    path: Writable,
    *,
    row_labels: Iterable[Any] | None = None,
    col_labels: Iterable[Any] | None = None,
    **options: Unpack[keywords.WriteKeywords],
) -> Conversion: ...
def convert(source: Readable, target: Writable, **options: Unpack[keywords.ConvertKeywords]) -> Conversion: ...
def join(
    paths: Sequence[Readable | Matrix] | Mapping[str, Readable | Matrix],
    output: Writable,
    *,
    along: Literal["rows", "cols", "diagonal", "sum"],
    align: Literal["union", "intersection"] | None = None,
    **options: Unpack[keywords.JoinKeywords],
) -> Conversion: ...
@overload
def info(path: Readable | Matrix, **options: Unpack[keywords.InputKeywords]) -> _FullInfo: ...
@overload
def info(path: Readable | Matrix, **options: Unpack[keywords.InfoKeywords]) -> Info: ...
def diff(left: Readable | Matrix, right: Readable | Matrix, **options: Unpack[keywords.DiffKeywords]) -> Diff: ...
def verify(path: Readable | Matrix, **options: Unpack[keywords.VerifyKeywords]) -> Verification: ...
def generate(kind: str, path: Writable, **options: Unpack[keywords.GenerateKeywords]) -> Conversion: ...
def operator(
    matrix: Readable | Matrix, device: Literal["cpu", "cuda"] = "cpu", **options: Unpack[keywords.OperatorKeywords]
) -> Any: ...
def solve(
    matrix: Readable | Matrix, b: Readable | Matrix | None = None, **options: Unpack[keywords.SolveKeywords]
) -> Solution: ...
def preconditioner(matrix: Readable | Matrix, name: str, **options: Unpack[keywords.PreconditionerKeywords]) -> Any: ...
def from_scipy(
    matrix: Foreign, *, row_labels: Iterable[Any] | None = None, col_labels: Iterable[Any] | None = None
) -> Layout: ...
