"""What the commands and Python users call. Each function imports what it needs, so none pays for another."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Unpack

from spio_cli.core.budget import Budget
from spio_cli.core.errors import SpioWarning
from spio_cli.core.findings import Findings
from spio_cli.core.options import Changes, LayoutOptions, ReadOptions, Resources, WriteOptions, refuse_unknown, take
from spio_cli.native import threads

if TYPE_CHECKING:
    from spio_cli.analysis.report import Info
    from spio_cli.checks.report import Verification
    from spio_cli.conversion.run import Conversion
    from spio_cli.core.keywords import ConvertKeywords, InfoKeywords, Path, ReadKeywords, VerifyKeywords, WriteKeywords
    from spio_cli.layouts.shared.base import Layout


def read(path: Path, **options: Unpack[ReadKeywords]) -> Layout:
    """The full matrix in a file, as CSR unless `layout` says otherwise. Notices become SpioWarnings."""
    from spio_cli.conversion import in_memory, target

    with job(options, ReadOptions, LayoutOptions, Changes) as (budget, reading, layout, changes):
        target.check_layout_options(layout, changes)
        findings = Findings()
        matrix = in_memory.load(os.fspath(path), reading, changes, layout.dtype, findings, budget)
        result = in_memory.build(matrix, layout, findings)
    for finding in findings.all():
        if finding.severity != "detail":
            warnings.warn(f"{os.fspath(path)}: {finding.message}", SpioWarning, stacklevel=2)
    return result


def write(matrix: Layout | Any, path: Path, **options: Unpack[WriteKeywords]) -> Conversion:
    """Write a layout, a SciPy sparse matrix or a NumPy array. A layout stays what it is where the codec allows."""
    from spio_cli.conversion import in_memory
    from spio_cli.conversion.run import Converter, Request
    from spio_cli.layouts.shared.base import Layout

    is_layout = isinstance(matrix, Layout)
    item = in_memory.item_of(matrix if is_layout else from_scipy(matrix), getattr(matrix, "ndim", 2) == 1)
    with job(options, LayoutOptions, Changes, WriteOptions) as (budget, layout, changes, writing):
        return Converter(os.fspath(path), Request(layout, changes, writing, budget)).convert_item(item, is_layout)


def convert(source: Path, target: Path, **options: Unpack[ConvertKeywords]) -> Conversion:
    """Convert one file. With `replace_own_codec=False`, another file of the source's codec is not replaced."""
    from spio_cli.conversion.run import Converter, Request

    replaces = options.pop("replace_own_codec", True)
    with job(options, ReadOptions, LayoutOptions, Changes, WriteOptions) as (budget, reading, layout, changes, writing):
        converter = Converter(os.fspath(target), Request(layout, changes, writing, budget))
        return converter.convert_file(os.fspath(source), reading, replaces)


def info(path: Path, **options: Unpack[InfoKeywords]) -> Info:
    """Describe the matrix in a file. The report's fields are the keys of `spio info --json`."""
    from spio_cli.analysis.describe import InfoOptions, describe

    with job(options, ReadOptions, InfoOptions) as (budget, reading, wanted):
        return describe(os.fspath(path), reading, wanted, budget)


def verify(path: Path, **options: Unpack[VerifyKeywords]) -> Verification:
    """Check a file. Faults are in the report, whose `ok` gives the verdict; only an unreadable file raises."""
    from spio_cli.checks.run import VerifyOptions, verify_file

    with job(options, ReadOptions, VerifyOptions) as (budget, reading, wanted):
        return verify_file(os.fspath(path), reading, wanted, budget)


def from_scipy(matrix: Any) -> Layout:
    """A SciPy sparse matrix (or a NumPy array) as a layout. CSR, CSC, COO and BSR keep their arrays."""
    from spio_cli.layouts import scipy_bridge

    return scipy_bridge.from_scipy(matrix)


def check_convert_options(options: Any) -> None:
    """Raise now what every conversion of a batch would raise."""
    from spio_cli.conversion.run import Converter, Request

    with job(options, ReadOptions, LayoutOptions, Changes, WriteOptions) as (budget, _, layout, changes, writing):
        Converter("", Request(layout, changes, writing, budget))


def check_verify_options(options: Any) -> None:
    from spio_cli.checks.run import VerifyOptions, checked_options

    with job(options, ReadOptions, VerifyOptions) as (_, _, wanted):
        checked_options(wanted)


@contextmanager
def job(keywords: Any, *groups: Any) -> Iterator[tuple[Budget, *tuple[Any, ...]]]:
    """Sort the keywords into these groups of options, and hold the work inside to its threads."""
    options = dict(keywords)
    resources, taken = take(Resources, options), [take(group, options) for group in groups]
    refuse_unknown(options)
    with threads.limited(resources.threads):
        yield (resources.budget(), *taken)
