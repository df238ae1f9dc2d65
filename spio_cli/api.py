"""What the commands and Python users call. Each function imports what it needs, so none pays for another.

`__init__.pyi` has the signatures that type checkers see. A command may add `surroundings` to the options.
"""

from __future__ import annotations

import os
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from importlib import import_module
from typing import TYPE_CHECKING, Any

from spio_cli.codecs.options import ReadOptions, WriteOptions
from spio_cli.codecs.registry import CODECS, for_path
from spio_cli.core.context import Context, Resources, Surroundings
from spio_cli.core.errors import SpioWarning, UsageError
from spio_cli.core.names import ALIGNMENTS, IN_MEMORY, JOINS
from spio_cli.core.options.declaring import Option, Options, refuse_unknown
from spio_cli.core.options.kinds import OneOf, Switch
from spio_cli.dataset.options import SystemOptions
from spio_cli.files.paths import OpenFile, exists
from spio_cli.layouts.registry import LayoutOptions
from spio_cli.transforms.registry import Changes

if TYPE_CHECKING:
    from contextlib import AbstractContextManager

    from spio_cli.analysis.report import Info
    from spio_cli.checks.compare.report import Diff
    from spio_cli.checks.verify.manifest import Pinned
    from spio_cli.checks.verify.report import Verification
    from spio_cli.collection.suitesparse.arrival import Arrival
    from spio_cli.collection.suitesparse.index import Listing
    from spio_cli.collection.suitesparse.transfer import Site
    from spio_cli.core.options.keywords import Readable, Writable
    from spio_cli.dataset.model import Dataset
    from spio_cli.layouts.shared.base import Layout
    from spio_cli.saving.report import Conversion
    from spio_cli.saving.request import Request
    from spio_cli.solving.report import Solution

_SHARED_GROUPS: dict[str, tuple[type[Options], ...]] = {
    "read": (ReadOptions, LayoutOptions, Changes, Resources),
    "write": (SystemOptions, LayoutOptions, Changes, WriteOptions, Resources),
    "convert": (ReadOptions, SystemOptions, LayoutOptions, Changes, WriteOptions, Resources),
    "generate": (LayoutOptions, Changes, WriteOptions, Resources),
    "join": (ReadOptions, LayoutOptions, Changes, WriteOptions, Resources),
    "info": (ReadOptions, SystemOptions, Changes, Resources),
    "verify": (ReadOptions, Resources),
    "diff": (ReadOptions, Resources),
    "operator": (ReadOptions, LayoutOptions, Changes, Resources),
    "solve": (ReadOptions, SystemOptions, Resources),
    "preconditioner": (ReadOptions, Resources),
}
# By module and name, so that only its own function imports each.
_OWN_GROUPS = {
    "generate": ("spio_cli.collection.generators.registry", "GenerateOptions"),
    "info": ("spio_cli.analysis.options", "InfoOptions"),
    "verify": ("spio_cli.checks.verify.options", "VerifyOptions"),
    "diff": ("spio_cli.checks.compare.options", "DiffOptions"),
    "operator": ("spio_cli.compute.options", "OperatorOptions"),
    "solve": ("spio_cli.solving.options", "SolveOptions"),
    "preconditioner": ("spio_cli.solving.options", "MultigridOptions"),
}
FUNCTIONS_WITH_OPTIONS = tuple(_SHARED_GROUPS)
# Those of the functions' own parameters that messages name by a flag.
_PARAMETERS: tuple[Option[Any], ...] = (
    OneOf("", JOINS, name="along"),
    OneOf("", ALIGNMENTS, name="align"),
    Switch("", name="replace_own_codec", flags=("-o",)),
)


def read(path: Readable, **options: Any) -> Layout:
    """The full matrix in a file, as CSR unless `layout` says otherwise. Notices become SpioWarnings."""
    return _built(_require_file(path, "as_layout"), options)


def as_layout(matrix: Any, **options: Any) -> Layout:
    """`read` for a layout, a SciPy sparse matrix or a NumPy array."""
    return _built(matrix, options)


def write(matrix: Any, path: Writable, *, row_labels: Any = None, col_labels: Any = None, **options: Any) -> Conversion:
    """Write a layout, a SciPy sparse matrix or a NumPy array. A layout stays what it is where the codec allows."""
    if isinstance(matrix, str | bytes | os.PathLike):
        raise TypeError("write takes a matrix and then a path; `convert` takes two paths")
    context = _context_for("write", options)
    if row_labels is not None or col_labels is not None:
        from spio_cli.dataset.in_memory import labelled

        matrix = labelled(matrix, row_labels, col_labels)
    return _converted(matrix, _request(path, options), options, context)


def convert(source: Readable, target: Writable, *, replace_own_codec: bool = True, **options: Any) -> Conversion:
    """Convert one file. With `replace_own_codec=False`, a target that may be a second input is not replaced."""
    context = _context_for("convert", options)
    request = _request(target, options)._replace(naming="asked" if replace_own_codec else "last")
    return _converted(_require_file(source, "write"), request, options, context)


def join(
    paths: Sequence[Any] | Mapping[str, Any], output: Writable, *, along: str, align: str | None = None, **options: Any
) -> Conversion:
    """Join files or matrices along rows, cols or the diagonal, or sum them. A dict gives each input its name."""
    from spio_cli.dataset.joining.inputs import Joining
    from spio_cli.dataset.joining.run import joined
    from spio_cli.saving.conversion import converted

    if isinstance(paths, str | bytes) or not (isinstance(paths, Sequence | Mapping) and paths):
        raise UsageError("join takes a list of one or more paths or matrices", hint="`write` saves one matrix")
    context = _context_for("join", options)
    request = _request(output, options)
    how = Joining(along, align, request.changes.duplicates)
    return converted(joined(paths, how, ReadOptions.checked(options), context), request)


def info(path: Any, **options: Any) -> Info:
    """Describe the matrix in a file, or one in memory. The report's fields are the keys of `spio info --json`."""
    from spio_cli.analysis.describe import about_one, check_options, describe
    from spio_cli.analysis.options import InfoOptions
    from spio_cli.saving.in_memory import changed_with_side_files

    context = _context_for("info", options)
    wanted = InfoOptions.checked(options)
    changes = Changes.checked(options)
    check_options(wanted, changes)
    with _loaded(path, options, context, headers_only=wanted.header, rereadable=wanted.solver) as whole:
        dataset = about_one(whole)
        with changed_with_side_files(dataset, changes, _named_inputs(options)) as result:
            return describe(whole, result, wanted, changes)


def verify(path: Any, **options: Any) -> Verification:
    """Check a file or a matrix. Faults are in the report, whose `ok` is the verdict; only an unreadable file raises."""
    return verify_pinned(path, None, **options)


def diff(left: Any, right: Any, **options: Any) -> Diff:
    """Compare two files or matrices. The report's `same` is the verdict."""
    from spio_cli.checks.compare.options import DiffOptions
    from spio_cli.checks.compare.run import diff_files

    context = _context_for("diff", options)
    wanted = DiffOptions.checked(options)
    request = _request(wanted.output, {}) if wanted.output else None
    if request:
        from spio_cli.saving.conversion import converted
        from spio_cli.saving.guards import refuse_clashes

        inputs = [os.fsdecode(side) for side in (left, right) if isinstance(side, str | bytes | os.PathLike)]
        refuse_clashes([str(request.output)], inputs=[*inputs, *_named_inputs(options)])
    report, difference = diff_files(left, right, ReadOptions.checked(options), wanted, context)
    if request and difference:
        converted(difference, request._replace(named_inputs=difference.paths))
    return report


def operator(matrix: Any, device: str = "cpu", **options: Any) -> Any:
    """A fast, checked kernel for a file or a matrix, as a LinearOperator of SciPy or, on "cuda", of CuPy."""
    from spio_cli.compute.operators import operator_for, operator_for_cupy
    from spio_cli.compute.options import OperatorOptions
    from spio_cli.saving.in_memory import changed_with_side_files

    context = _context_for("operator", options)
    wanted = OperatorOptions.checked(options | {"device": device})
    layout = LayoutOptions.checked(options)
    changes = Changes.checked(options)
    if changes.duplicates == "keep":
        raise UsageError("an operator needs one value at each position", hint='leave out duplicates="keep"')
    is_on_gpu = _is_on_gpu(matrix)
    if is_on_gpu and wanted.device == "cuda" and not (wanted.tune or changes.given):
        return operator_for_cupy(matrix, wanted, layout, context)
    search = import_module("spio_cli.bench.choosing").fastest if wanted.tune else None
    with (
        _loaded(matrix.get() if is_on_gpu else matrix, options, context) as dataset,
        changed_with_side_files(dataset.alone(), changes, _named_inputs(options)) as result,
    ):
        made = operator_for(result.matrix(), wanted, layout, search)
    _warn_of_findings(dataset, stacklevel=4)
    return made


def solve(matrix: Any, b: Any = None, **options: Any) -> Solution:
    """Solve A x = b, for files or matrices. The report's `solved` is the verdict, and its `x` the solution or None."""
    from spio_cli.saving.guards import refuse_clashes
    from spio_cli.solving.options import SolveOptions
    from spio_cli.solving.run import solve_dataset

    context = _context_for("solve", options)
    wanted = SolveOptions.checked(options)
    wanted.check()
    if b is not None and options.get("rhs") is not None:
        raise UsageError("the right-hand side is given twice", hint="leave out --rhs")
    if _is_on_gpu(matrix):
        return _solve_for_cupy(matrix, b, options, context)
    options = options if b is None else options | {"rhs": b}
    if wanted.output and for_path(wanted.output) is None:
        raise UsageError(f"{wanted.output} names no file format", hint="end the name of x in .npy, .mtx or .petsc")
    request = _request(wanted.output, {}) if wanted.output else None
    with _loaded(matrix, options, context, rereadable=True) as dataset:
        inputs = [*dataset.paths, *_named_inputs(options), *wanted.replace(output=None).paths()]
        if request:
            refuse_clashes([str(request.output)], inputs=inputs)
        report = solve_dataset(dataset, wanted)
    report = replace(report, notices=context.findings.all())
    if request and report.x is not None:
        # For a matrix, .csv and .txt mean a list of entries and a dump, but x is wanted as a column of numbers.
        if str(request.output).lower().endswith(tuple(CODECS["table"].variants)):
            is_complex = report.x.dtype.kind == "c"  # which no table holds
            request = _request(request.output, {"to_codec": "edges" if is_complex else "table"})
        _converted(report.x, request._replace(named_inputs=inputs), {}, context.aside())
        return replace(report, output=wanted.output)
    return report


def preconditioner(matrix: Any, name: str, **options: Any) -> Any:
    """The M of SciPy's solvers, for a file or a matrix. The name is jacobi, ic0, ilu0, ilut, amg or schur."""
    from spio_cli.solving.linear_operators import as_linear_operator
    from spio_cli.solving.options import MultigridOptions, SolveOptions
    from spio_cli.solving.run import setting_of

    context = _context_for("preconditioner", options)
    SolveOptions.preconditioner.checked(name)
    with _loaded(matrix, options, context) as dataset:
        setting = setting_of(dataset.matrix(), dataset, MultigridOptions.checked(options), "cpu")
    _warn_of_findings(dataset, stacklevel=4)
    return as_linear_operator(setting, name)


def generate(kind: str, path: Writable, **options: Any) -> Conversion:
    """Write a test matrix: "poisson", "banded", "random", "rmat" or "mesh"."""
    from spio_cli.collection.generating import generated
    from spio_cli.collection.generators.registry import GenerateOptions
    from spio_cli.saving.conversion import converted

    context = _context_for("generate", options)
    request = _request(path, options)._replace(naming="unchecked")
    dataset = generated(kind, GenerateOptions.checked(options), request, context)
    return converted(dataset, request)


def convert_in_batch(source: str, target: str, *, reserved: Sequence[str], sync: bool, **options: Any) -> Conversion:
    """`convert`, which keeps off the `reserved` files of other tasks. It is for the command, and is not public."""
    context = _context_for("convert", options)
    request = _request(target, options)
    request = request._replace(named_inputs=[*request.named_inputs, *reserved], sync=sync, naming="unchecked")
    return _converted(source, request, options, context)


def fetch(name: str, *, listing: Listing, site: Site, folder: str, **options: Any) -> Arrival:
    """Bring one matrix of the collection. It is for the command, and is not public."""
    from spio_cli.codecs.names import extension_for
    from spio_cli.collection.suitesparse.arrival import Converter, bring

    context = _context_for("convert", options)

    def convert_archive(archive: str, output: str) -> Conversion:
        return _converted(archive, _request(output, options)._replace(sync=True), options, context)

    converter = Converter(extension_for(options["to_codec"]), convert_archive) if options.get("to_codec") else None
    return bring(listing, site, folder, converter, context)


def verify_pinned(path: Any, pin: Pinned | None, **options: Any) -> Verification:
    """`verify` with a line of a manifest. It is for the command, and is not public."""
    from spio_cli.checks.verify.options import VerifyOptions
    from spio_cli.checks.verify.run import verify_file

    context = _context_for("verify", options)
    return verify_file(path, ReadOptions.checked(options), VerifyOptions.checked(options), context, pin)


def from_scipy(matrix: Any, *, row_labels: Any = None, col_labels: Any = None) -> Layout:
    """A SciPy sparse matrix (or a NumPy array) as a layout. CSR, CSC, COO and BSR keep their arrays."""
    from spio_cli.dataset.in_memory import labelled

    return replace(labelled(matrix, row_labels, col_labels), keeps_bool=True)


def option_groups(function: str) -> tuple[type[Options], ...]:
    if function not in _OWN_GROUPS:
        return _SHARED_GROUPS[function]
    module, name = _OWN_GROUPS[function]
    return (getattr(import_module(module), name), *_SHARED_GROUPS[function])


def for_python(message: str, function: str) -> str:
    """With keywords in the place of flags: this function's own, or else those of another that it points to."""
    if " -" not in f" {message}".replace("(", " "):
        return message
    from spio_cli.core.options.wording import with_keywords

    functions = sorted(FUNCTIONS_WITH_OPTIONS, key=lambda each: each == function)
    declared = [option for each in functions for group in option_groups(each) for option in group.declared.values()]
    return with_keywords(message, {flag: option for option in (*declared, *_PARAMETERS) for flag in option.flags})


def check_options(function: str, options: Mapping[str, Any]) -> None:
    """Raise now what this function would raise for every file of a batch."""
    for group in option_groups(function):
        group.checked(options)
    if function == "convert":
        _request("", options)


def _is_on_gpu(value: Any) -> bool:
    return type(value).__module__.startswith("cupy")


def _solve_for_cupy(matrix: Any, b: Any, options: dict[str, Any], context: Context) -> Solution:
    """x comes back as CuPy's too."""
    from spio_cli.compute.cuda.device import on_device
    from spio_cli.solving.on_gpu import solved_on_gpu
    from spio_cli.solving.options import SolveOptions

    if _is_on_gpu(b) and (report := solved_on_gpu(matrix, b, SolveOptions.checked(options), context)):
        return report
    given = {"matrix": matrix, "b": b, **options}
    report = solve(**{name: value.get() if _is_on_gpu(value) else value for name, value in given.items()})
    return replace(report, x=on_device(report.x)) if report.solved else report


def _converted(source: Any, request: Request, options: Mapping[str, Any], context: Context) -> Conversion:
    from spio_cli.saving.conversion import converted

    with _loaded(source, options, context) as dataset:
        return converted(dataset, request)


def _built(source: Any, options: dict[str, Any]) -> Layout:
    from spio_cli.saving.in_memory import built, changed_with_side_files
    from spio_cli.saving.request import check_among_themselves

    context = _context_for("read", options)
    layout = LayoutOptions.checked(options)
    changes = Changes.checked(options)
    check_among_themselves(layout, changes)
    with (
        _loaded(source, options, context) as dataset,
        changed_with_side_files(dataset.alone(), changes, _named_inputs(options)) as result,
    ):
        made = replace(built(result.require_main(), layout), keeps_bool="pattern" in changes.given)
    _warn_of_findings(dataset, stacklevel=5)
    return made


def _loaded(
    source: Any, options: Mapping[str, Any], context: Context, *, headers_only: bool = False, rereadable: bool = False
) -> AbstractContextManager[Dataset]:
    from spio_cli.dataset.loading import load

    return load(
        source,
        ReadOptions.checked(options),
        context,
        duplicates=Changes.checked(options).duplicates,
        rhs=SystemOptions.checked(options).rhs,
        headers_only=headers_only,
        rereadable=rereadable,
    )


def _require_file(source: Any, for_a_matrix: str) -> Any:
    if not (isinstance(source, str | bytes | os.PathLike) or hasattr(source, "read")):
        raise TypeError(f"expected a path or a binary file object; `{for_a_matrix}` takes a matrix in memory")
    return source


def _warn_of_findings(dataset: Dataset, stacklevel: int) -> None:
    """`stacklevel` counts the function that `library` puts around each public one."""
    for finding in dataset.context.findings.all():
        if finding.severity != "detail":
            message = for_python(finding.message, "read")
            warnings.warn(f"{dataset.name or IN_MEMORY}: {message}", SpioWarning, stacklevel=stacklevel)


def _context_for(function: str, options: dict[str, Any]) -> Context:
    surroundings = options.pop("surroundings", Surroundings())
    refuse_unknown(options, *option_groups(function))
    return Resources.checked(options).context(surroundings)


def _request(output: Any, options: Mapping[str, Any]) -> Request:
    from spio_cli.saving.request import Request

    request = Request(
        output=OpenFile.checked(output, "write") if hasattr(output, "write") else os.fsdecode(output),
        layout=LayoutOptions.checked(options),
        changes=Changes.checked(options),
        write=WriteOptions.checked(options),
        named_inputs=_named_inputs(options),
    )
    request.check()
    return request


def _named_inputs(options: Mapping[str, Any]) -> list[str]:
    """The files that options name to be read."""
    groups = (ReadOptions.checked(options), SystemOptions.checked(options), Changes.checked(options).without_saving())
    return [path for group in groups for path in group.paths() if exists(path)]
