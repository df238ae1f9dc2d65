"""What the commands and Python users call. Each function imports what it needs, so none pays for another.

`__init__.pyi` has the signatures that type checkers see. A command may add `surroundings` to the options.
"""

from __future__ import annotations

import os
import warnings
from collections.abc import Mapping, Sequence
from importlib import import_module
from typing import TYPE_CHECKING, Any

from spio_cli.codecs.options import ReadOptions, WriteOptions
from spio_cli.core.context import Context, Resources, Surroundings
from spio_cli.core.errors import SpioWarning, UsageError
from spio_cli.core.options.declaring import Options, refuse_unknown
from spio_cli.layouts.registry import LayoutOptions
from spio_cli.transforms.registry import Changes

if TYPE_CHECKING:
    from spio_cli.analysis.report import Info
    from spio_cli.checks.compare.report import Diff
    from spio_cli.checks.verify.manifest import Pinned
    from spio_cli.checks.verify.report import Verification
    from spio_cli.codecs.held import Held
    from spio_cli.codecs.opening import Input
    from spio_cli.collection.suitesparse.arrival import Arrival
    from spio_cli.collection.suitesparse.index import Listing
    from spio_cli.collection.suitesparse.transfer import Site
    from spio_cli.conversion.report import Conversion
    from spio_cli.conversion.request import Request
    from spio_cli.core.options.keywords import Path
    from spio_cli.layouts.shared.base import Layout

_SHARED_GROUPS: dict[str, tuple[type[Options], ...]] = {
    "read": (ReadOptions, LayoutOptions, Changes, Resources),
    "write": (LayoutOptions, Changes, WriteOptions, Resources),
    "convert": (ReadOptions, LayoutOptions, Changes, WriteOptions, Resources),
    "generate": (LayoutOptions, Changes, WriteOptions, Resources),
    "join": (ReadOptions, LayoutOptions, Changes, WriteOptions, Resources),
    "info": (ReadOptions, Changes, Resources),
    "verify": (ReadOptions, Resources),
    "diff": (ReadOptions, Resources),
    "operator": (ReadOptions, LayoutOptions, Changes, Resources),
}
# By module and name, so that only its own function imports each.
_OWN_GROUPS = {
    "generate": ("spio_cli.collection.generators.registry", "GenerateOptions"),
    "info": ("spio_cli.analysis.options", "InfoOptions"),
    "verify": ("spio_cli.checks.verify.options", "VerifyOptions"),
    "diff": ("spio_cli.checks.compare.options", "DiffOptions"),
    "operator": ("spio_cli.compute.options", "OperatorOptions"),
}
FUNCTIONS_WITH_OPTIONS = tuple(_SHARED_GROUPS)


def read(path: Path, **options: Any) -> Layout:
    """The full matrix in a file, as CSR unless `layout` says otherwise. Notices become SpioWarnings."""
    return _built(os.fspath(path), options)


def as_layout(matrix: Any, **options: Any) -> Layout:
    """`read` for a layout, a SciPy sparse matrix or a NumPy array."""
    return _built(_held(matrix), options)


def write(matrix: Any, path: Path, **options: Any) -> Conversion:
    """Write a layout, a SciPy sparse matrix or a NumPy array. A layout stays what it is where the codec allows."""
    from spio_cli.conversion.run import convert_object

    held = _held(matrix)
    context = _context_for("write", options)
    return convert_object(held.stored, _request(path, options, context), context, keeps_layout=held.is_layout)


def convert(source: Path, target: Path, *, replace_own_codec: bool = True, **options: Any) -> Conversion:
    """Convert one file. With `replace_own_codec=False`, another file of the source's codec is not replaced."""
    from spio_cli.conversion.run import convert_file

    context = _context_for("convert", options)
    reading = ReadOptions.checked(options)
    request = _request(target, options, context)
    return convert_file(os.fspath(source), reading, request, context, replaces_own_codec=replace_own_codec)


def join(paths: Sequence[Path], output: Path, *, along: str, **options: Any) -> Conversion:
    """Join the matrices of several files along rows, cols or the diagonal, or sum them."""
    from spio_cli.conversion.joining import join_files

    is_list = isinstance(paths, Sequence) and not isinstance(paths, str)
    if not (is_list and paths and all(isinstance(path, str | os.PathLike) for path in paths)):
        raise UsageError("join takes a list of one or more paths", hint="`write` saves a matrix that is in memory")
    context = _context_for("join", options)
    request = _request(output, options, context)
    return join_files([os.fspath(path) for path in paths], along, ReadOptions.checked(options), request, context)


def info(path: Any, **options: Any) -> Info:
    """Describe the matrix in a file, or one in memory. The report's fields are the keys of `spio info --json`."""
    from spio_cli.analysis.describe import describe
    from spio_cli.analysis.options import InfoOptions

    context = _context_for("info", options)
    reading = ReadOptions.checked(options)
    return describe(_input(path), reading, InfoOptions.checked(options), context, Changes.checked(options))


def verify(path: Any, **options: Any) -> Verification:
    """Check a file or a matrix. Faults are in the report, whose `ok` is the verdict; only an unreadable file raises."""
    from spio_cli.checks.verify.options import VerifyOptions
    from spio_cli.checks.verify.run import verify_file

    context = _context_for("verify", options)
    options |= {name: _input(options[name]) for name in ("against", "solution", "rhs") if options.get(name) is not None}
    return verify_file(_input(path), ReadOptions.checked(options), VerifyOptions.checked(options), context)


def diff(left: Any, right: Any, **options: Any) -> Diff:
    """Compare two files or matrices. The report's `same` is the verdict."""
    from spio_cli.checks.compare.options import DiffOptions
    from spio_cli.checks.compare.run import diff_files

    context = _context_for("diff", options)
    wanted = DiffOptions.checked(options)
    sides = (_input(left), _input(right))
    write_delta = None
    if wanted.output:
        from spio_cli.conversion.deltas import delta_writer

        write_delta = delta_writer(_request(wanted.output, {}, context), inputs=sides)
    return diff_files(*sides, ReadOptions.checked(options), wanted, context, write_delta)


def operator(matrix: Any, device: str = "cpu", **options: Any) -> Any:
    """A fast, checked kernel for a file or a matrix, as a LinearOperator of SciPy or, on "cuda", of CuPy."""
    from spio_cli.compute.operators import operator_for, operator_for_cupy
    from spio_cli.compute.options import OperatorOptions
    from spio_cli.conversion import in_memory

    context = _context_for("operator", options)
    wanted = OperatorOptions.checked(options | {"device": device})
    layout = LayoutOptions.checked(options)
    changes = Changes.checked(options)
    if changes.duplicates == "keep":
        raise UsageError("an operator needs one value at each position", hint='leave out duplicates="keep"')
    is_on_gpu = type(matrix).__module__.startswith("cupy")
    if is_on_gpu and wanted.device == "cuda" and not (wanted.tune or changes.given):
        return operator_for_cupy(matrix, wanted, layout, context)
    search = import_module("spio_cli.bench.choosing").fastest if wanted.tune else None
    source = _input(matrix.get() if is_on_gpu else matrix)
    loaded, _ = in_memory.load_with_header(source, ReadOptions.checked(options), changes, context)
    with changes.saving(loaded):
        result = operator_for(loaded, wanted, layout, search)
    _warn_of_findings(source, context, stacklevel=3)
    return result


def generate(kind: str, path: Path, **options: Any) -> Conversion:
    """Write a test matrix: "poisson", "banded", "random", "rmat" or "mesh"."""
    from spio_cli.collection.generating import write_generated
    from spio_cli.collection.generators.registry import GenerateOptions

    context = _context_for("generate", options)
    return write_generated(kind, GenerateOptions.checked(options), _request(path, options, context), context)


def fetch(name: str, *, listing: Listing, site: Site, folder: str, **options: Any) -> Arrival:
    """Bring one matrix of the collection. It is for the command, and is not public."""
    from spio_cli.codecs.names import extension_for
    from spio_cli.collection.suitesparse.arrival import bring

    context = _context_for("convert", options)
    request = None
    if options.get("to_codec"):
        output = os.path.join(folder, listing.group, listing.name + extension_for(options["to_codec"]))
        request = _request(output, options, context)
    return bring(listing, site, folder, request, context)


def verify_pinned(path: str, pin: Pinned, **options: Any) -> Verification:
    """`verify` with a line of a manifest. It is for the command, and is not public."""
    from spio_cli.checks.verify.options import VerifyOptions
    from spio_cli.checks.verify.run import verify_file

    context = _context_for("verify", options)
    return verify_file(path, ReadOptions.checked(options), VerifyOptions.checked(options), context, pin)


def from_scipy(matrix: Any) -> Layout:
    """A SciPy sparse matrix (or a NumPy array) as a layout. CSR, CSC, COO and BSR keep their arrays."""
    from spio_cli.conversion.from_scipy import layout_of

    return layout_of(matrix)


def option_groups(function: str) -> tuple[type[Options], ...]:
    if function not in _OWN_GROUPS:
        return _SHARED_GROUPS[function]
    module, name = _OWN_GROUPS[function]
    return (getattr(import_module(module), name), *_SHARED_GROUPS[function])


def check_options(function: str, options: Mapping[str, Any]) -> None:
    """Raise now what this function would raise for every file of a batch."""
    for group in option_groups(function):
        group.checked(options)
    if function == "convert":
        _request("", options, Context())


def _input(source: Any) -> Input:
    return os.fsdecode(source) if isinstance(source, str | bytes | os.PathLike) else _held(source)


def _held(matrix: Any) -> Held:
    from spio_cli.codecs.held import Held
    from spio_cli.conversion.in_memory import object_of
    from spio_cli.layouts.shared.base import Layout

    is_layout = isinstance(matrix, Layout)
    layout = matrix if is_layout else from_scipy(matrix)
    return Held(object_of(layout, is_vector=getattr(matrix, "ndim", 2) == 1), is_layout=is_layout)


def _built(source: Input, options: dict[str, Any]) -> Layout:
    from spio_cli.conversion import in_memory
    from spio_cli.conversion.request import check_in_memory

    context = _context_for("read", options)
    layout = LayoutOptions.checked(options)
    changes = Changes.checked(options)
    check_in_memory(layout, changes)
    matrix, header = in_memory.load_with_header(source, ReadOptions.checked(options), changes, context)
    with changes.saving(matrix):
        result = in_memory.build_from_stored(matrix, header, layout)
    _warn_of_findings(source, context, stacklevel=4)
    return result


def _warn_of_findings(source: Input, context: Context, stacklevel: int) -> None:
    for finding in context.findings.all():
        if finding.severity != "detail":
            warnings.warn(f"{source}: {finding.message}", SpioWarning, stacklevel=stacklevel)


def _context_for(function: str, options: dict[str, Any]) -> Context:
    surroundings = options.pop("surroundings", Surroundings())
    refuse_unknown(options, *option_groups(function))
    return Resources.checked(options).context(surroundings)


def _request(path: Path, options: Mapping[str, Any], context: Context) -> Request:
    from spio_cli.conversion.request import Request

    layout = LayoutOptions.checked(options)
    changes = Changes.checked(options)
    return Request.checked(os.fspath(path), layout, changes, WriteOptions.checked(options), context.findings)
