"""The Python API as type checkers see it. They cannot read the declarations of the options, so it is written out."""

import subprocess
import sys

import spio_cli
from spio_cli.api import FUNCTIONS_WITH_OPTIONS, option_groups
from spio_cli.core.names import JOINS
from spio_cli.layouts.registry import LAYOUTS

_KEYWORDS_HEAD = '''"""The API's keywords, for type checkers. `python -m scripts.generate` writes this file."""

import os
from collections.abc import Sequence
from typing import Any, Literal, Protocol, TypeAlias, TypedDict

class _Sparse(Protocol):
    def tocoo(self) -> Any: ...

class _Dense(Protocol):
    def __array__(self) -> Any: ...

class _Layout(Protocol):
    def to_scipy(self) -> Any: ...

class _Reader(Protocol):
    def read(self, size: int, /) -> bytes: ...

class _Writer(Protocol):
    def write(self, data: Any, /) -> int: ...

Path: TypeAlias = str | os.PathLike[str]
Foreign: TypeAlias = _Sparse | _Dense | Sequence[complex] | Sequence[Sequence[complex]]
Matrix: TypeAlias = _Layout | Foreign
Readable: TypeAlias = Path | _Reader
Writable: TypeAlias = Path | _Writer
Listing: TypeAlias = Sequence[int] | Sequence[str] | _Dense
'''

_STUB = '''"""The public names, for type checkers. `python -m scripts.generate` writes this file."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, Unpack, overload, type_check_only

from spio_cli.analysis.advice import Advice
from spio_cli.analysis.costs import Cost
from spio_cli.analysis.structure import Structure
from spio_cli.analysis.value_statistics import Values
from spio_cli.core.options import keywords
from spio_cli.core.options.keywords import Foreign, Matrix, Readable, Writable
from spio_cli.core.version import __version__ as __version__
{imports}

__all__ = {names}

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

{reads}
{as_layouts}
def write(
    matrix: Matrix, path: Writable, *, row_labels: Iterable[Any] | None = None, col_labels: Iterable[Any] | None = None,
    **options: Unpack[keywords.WriteKeywords]) -> Conversion: ...
def convert(source: Readable, target: Writable, **options: Unpack[keywords.ConvertKeywords]) -> Conversion: ...
def join(
    paths: Sequence[Readable | Matrix] | Mapping[str, Readable | Matrix], output: Writable, *, along: Literal[{joins}],
    align: Literal["union", "intersection"] | None = None, **options: Unpack[keywords.JoinKeywords]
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
'''

_KNOWN_LAYOUT = """@overload
def {start}, *, layout: {layout}, **options: Unpack[keywords.KnownLayoutKeywords]) -> {result}: ..."""
_ANY_LAYOUT = """@overload
def {start}, **options: Unpack[keywords.ReadKeywords]) -> Layout: ..."""


def files() -> dict[str, str]:
    """Each file's text, by its path in the repository."""
    texts = {"spio_cli/core/options/keywords.py": _keywords(), "spio_cli/__init__.pyi": _stub()}
    return {path: _formatted(path, text) for path, text in texts.items()}


def _keywords() -> str:
    tables = {f"{function.title()}Keywords": _annotations(function) for function in FUNCTIONS_WITH_OPTIONS}
    tables["ConvertKeywords"]["replace_own_codec"] = "bool"
    del tables["OperatorKeywords"]["device"]  # it is also positional
    tables["KnownLayoutKeywords"] = {name: kind for name, kind in tables["ReadKeywords"].items() if name != "layout"}
    tables["InputKeywords"] = {
        name: kind for name, kind in tables["InfoKeywords"].items() if name in tables["ReadKeywords"]
    }
    lines = [_KEYWORDS_HEAD]
    for title, table in tables.items():
        lines.append(f"class {title}(TypedDict, total=False):")
        lines += [f"    {name}: {kind}" for name, kind in table.items()]
    return "\n".join(lines)


def _annotations(function: str) -> dict[str, str]:
    options = [option for group in option_groups(function) for option in group.declared.values()]
    return {option.name: "Any" if option.annotation == "Any" else f"{option.annotation} | None" for option in options}


def _stub() -> str:
    classes = [getattr(spio_cli, name) for name in spio_cli.__all__ if not name.islower()]
    return _STUB.format(
        imports="\n".join(f"from {public.__module__} import {public.__name__}" for public in classes),
        names=spio_cli.__all__,
        joins=", ".join(map(repr, JOINS)),
        reads=_overloads("read(path: Readable"),
        as_layouts=_overloads("as_layout(matrix: Matrix"),
    )


def _overloads(start: str) -> str:
    """For a function whose result is of the class that `layout` names."""
    lines = [_KNOWN_LAYOUT.format(start=start, layout='Literal["csr"] | None = None', result="Csr")]
    for spec in LAYOUTS.values():
        if spec.name != "csr":
            lines.append(_KNOWN_LAYOUT.format(start=start, layout=f'Literal["{spec.name}"]', result=spec.class_name))
    return "\n".join([*lines, _ANY_LAYOUT.format(start=start)])


def _formatted(path: str, text: str) -> str:
    for job in (["check", "--quiet", "--select", "I", "--fix"], ["format"]):
        command = [sys.executable, "-m", "ruff", *job, "--stdin-filename", path]
        text = subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout
    return text
