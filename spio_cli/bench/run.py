"""Bench one matrix: build each layout once, and try it on every backend that has it."""

import platform
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from spio_cli.assembly import changes
from spio_cli.assembly.matrix import Matrix
from spio_cli.bench import discovery, host, shell
from spio_cli.bench.baseline import Baseline
from spio_cli.bench.candidates import candidates, keywords_of
from spio_cli.bench.discovery import Loaded
from spio_cli.bench.options import TRANSPOSING, Operation, Selection
from spio_cli.bench.protocol import Backend, Method
from spio_cli.bench.ranking import rank
from spio_cli.bench.report import SCHEMA, DeviceReport, Report, Row
from spio_cli.bench.trial import run_trial, timed
from spio_cli.bench.workloads import Workload, workload_for
from spio_cli.checks.pivots import working_dtype
from spio_cli.conversion import in_memory, target
from spio_cli.core import progress
from spio_cli.core.errors import RequestError, SpioError, UsageError
from spio_cli.core.findings import Findings
from spio_cli.core.options import Changes, LayoutOptions, ReadOptions, Resources, flag, refuse_unknown, take
from spio_cli.core.units import format_size
from spio_cli.core.version import __version__
from spio_cli.layouts.registry import LAYOUTS
from spio_cli.layouts.shared.plan import Plan, plan_layout
from spio_cli.native import threads

# Unless it was asked for by name, a large layout with this many slots an entry is not worth building.
_HOPELESS_SLOTS, _SMALL_BYTES = 8, 1 << 24


class Bench:
    """Takes the command's options as keywords, and raises at once what would be wrong for every file."""

    def __init__(self, keywords: Mapping[str, Any]) -> None:
        options = dict(keywords)
        self.resources, self.reading = take(Resources, options), take(ReadOptions, options)
        self.given, self.operation = take(LayoutOptions, options), take(Operation, options)
        self.selection = selection = take(Selection, options)
        refuse_unknown(options)
        self.operation.check()
        selection.check()
        self._check_layout_options()
        self._budget = self.resources.budget()
        self._baseline = Baseline(selection.baseline, selection.allowed_slowdown()) if selection.baseline else None
        op, transpose = self.operation.op, self.operation.transpose and self.operation.op in TRANSPOSING
        self.backends = [discovery.load(name) for name in dict.fromkeys(selection.backends)]
        self.backends = self.backends or discovery.defaults(op, transpose)
        self._methods = self._select(
            [(b, method) for b in self.backends for method in b.backend.methods(op, transpose)]
        )

    def run_file(self, path: str) -> Report:
        findings, operation = Findings(), self.operation
        first = Changes(
            transpose=operation.transpose and operation.op not in TRANSPOSING, conjugate=operation.conjugate
        )
        with threads.limited(self.resources.threads):
            try:
                matrix = in_memory.load(path, self.reading, first, None, findings, self._budget)
                second = None
                if operation.second:
                    second = in_memory.load(operation.second, ReadOptions(), Changes(), None, findings, self._budget)
                return self.run_matrix(path, matrix, second, findings)
            except SpioError as error:
                error.file = error.file or path
                raise

    def run_matrix(self, path: str, matrix: Matrix, second: Matrix | None, findings: Findings) -> Report:
        dtype = self._working_dtype([each for each in (matrix, second) if each])
        typed = changes.retyped(matrix, dtype, findings, may_round=True)
        second = second and changes.retyped(second, dtype, findings, may_round=True)
        workload = workload_for(typed, self.operation, second)
        tried = [
            options
            for layout in dict.fromkeys(method.layout for _, method in self._methods)
            for options in candidates(workload.matrix, layout, self.given, self.selection.tune)
        ]
        rows: list[Row] = []
        for done, options in enumerate(tried):
            progress.report("layouts", done, len(tried))
            rows += self._try_layout(path, workload, options)
        if all(row.status == "skipped" for row in rows):
            raise RequestError(f"nothing could be timed: {rows[0].label}: {rows[0].reason}")
        sizes, operation = (*matrix.shape, matrix.nnz), self.operation._asdict()
        report = Report(SCHEMA, path, *sizes, dtype, operation, self._versions(), self._devices(), rows)
        rank(report, findings)
        for device in report.devices:
            if device.best_stored is not None and self.operation.op != "convert":
                device.convert_command = self._convert_command(path, rows[device.best_stored], matrix, dtype)
        if self._baseline:
            self._baseline.compare(report, findings)
        report.notices = findings.all()
        for notice in report.notices:
            notice.rule = notice.rule.partition(":")[0]  # the device kept each warning apart
        return report

    def left_out(self, paths: Iterable[str]) -> list[str]:
        """A failure for each file that the baseline has and this run does not."""
        return self._baseline.left_out(paths) if self._baseline else []

    def _check_layout_options(self) -> None:
        layouts = [LAYOUTS[name] for name in self.selection.layouts]
        owned = {name for spec in LAYOUTS.values() for name in spec.options}
        for name in owned & keywords_of(self.given).keys():
            if layouts and not any(name in spec.options for spec in layouts):
                owners = " or ".join(spec.name for spec in LAYOUTS.values() if name in spec.options)
                hint = f"it goes with --format {owners}"
                raise UsageError(f"{flag(name)} does not apply to {', '.join(self.selection.layouts)}", hint=hint)
        hyb = LayoutOptions(layout="hyb", partition=self.given.partition, ell_width=self.given.ell_width)
        target.check_layout_options(hyb, Changes())
        working_dtype(np.dtype(np.float64), self.given.dtype)

    def _select(self, offered: list[tuple[Loaded, Method]]) -> list[tuple[Loaded, Method]]:
        """Each backend, layout and algorithm that was named must be left with a row."""
        layouts, algorithms = self.selection.layouts, self.selection.algorithms
        chosen = [
            (loaded, method)
            for loaded, method in offered
            if method.layout in (layouts or LAYOUTS) and (not algorithms or method.algorithm in algorithms)
        ]
        found = {word for loaded, method in chosen for word in (loaded.name, method.layout, method.algorithm)}
        for word in (*algorithms, *layouts, *self.selection.backends):
            if word not in found:
                have = ", ".join(f"{loaded.name} {method.layout} {method.algorithm}" for loaded, method in offered)
                hint = f"there are: {have.replace(' default', '')}" if have else "see --list-backends"
                raise RequestError(f"no {self.operation.op} matches {word!r} with the other choices", hint=hint)
        return chosen

    def _working_dtype(self, matrices: list[Matrix]) -> str:
        stored = np.result_type(*(working_dtype(matrix.dtype, None) for matrix in matrices))
        is_complex = any(scalar.imag for scalar in self.operation.scalars())
        dtype = working_dtype(np.result_type(stored, np.complex64) if is_complex else stored, self.given.dtype)
        return dtype.name

    def _try_layout(self, path: str, workload: Workload, options: LayoutOptions) -> list[Row]:
        methods = [(loaded, method) for loaded, method in self._methods if method.layout == options.layout]
        rows = [self._row(path, loaded, method, options) for loaded, method in methods]
        is_conversion = self.operation.op == "convert"
        try:
            plan = self._plan(workload.matrix, options)
            types = LayoutOptions(None, *options[1:5])
            layout, seconds = timed(lambda: plan_layout(workload.matrix, types if is_conversion else options).build())
        except (RequestError, UsageError, MemoryError) as refusal:
            for row in rows:
                row.status, row.reason = "skipped", str(refusal) or "out of memory"
            return rows
        for row, (loaded, method) in zip(rows, methods, strict=True):
            free = loaded.device.memory_bytes
            if free is not None and plan.nbytes + workload.dense_bytes > free:
                row.status = "skipped"
                row.reason = f"it takes {format_size(plan.nbytes)}, and the device has {format_size(free)} free"
                continue
            row.convert_seconds = 0.0 if is_conversion or options.layout == "csr" else seconds
            problem = workload.problem(layout, method.algorithm, keywords_of(options) if is_conversion else {})
            run_trial(row, loaded.backend, problem, workload, plan, self.selection.max_time)
        return rows

    def _plan(self, matrix: Matrix, options: LayoutOptions) -> Plan:
        target.check_layout_options(options, Changes())
        plan = plan_layout(matrix, options)
        slots = (plan.padding + plan.nnz) / max(plan.nnz, 1)
        size = f"it would take {format_size(plan.nbytes)}"
        if plan.nbytes > matrix.budget.usable // 2:  # half is left for the matrix, the reference and a backend's copy
            raise RequestError(f"{size}, over half of the memory limit")
        if slots > _HOPELESS_SLOTS and plan.nbytes > _SMALL_BYTES and not self.selection.layouts:
            raise RequestError(f"{size}, at {slots:,.0f} slots an entry")
        return plan

    def _row(self, path: str, loaded: Loaded, method: Method, options: LayoutOptions) -> Row:
        own = {
            name: value for name, value in keywords_of(options).items() if name not in ("layout", "dtype", "dialect")
        }
        operation = self.operation._asdict() | ({"op": None} if self.operation.op == "spmv" else {})
        pinned = {"backend": loaded.name, **keywords_of(options), "dialect": None, "algorithm": method.algorithm}
        command = shell.command_line(
            "bench", [path], operation, pinned, self.reading._asdict(), {"threads": self.resources.threads}
        )
        return Row(loaded.name, loaded.device.name, method.layout, own, method.algorithm, method.repacks, command)

    def _convert_command(self, path: str, row: Row, matrix: Matrix, dtype: str) -> str:
        operation = self.operation
        options = {
            "layout": row.layout,
            **row.options,
            "dialect": "cusparse" if row.layout == "bell" else None,
            "dtype": None if dtype == matrix.dtype.name else dtype,
            "transpose": operation.transpose and operation.op not in TRANSPOSING,
            "conjugate": operation.conjugate,
            "triangle": operation.triangle or ("lower" if operation.op in ("spsv", "spsm", "ic0") else None),
        }
        is_tall_dia = row.layout == "dia" and matrix.shape[0] > matrix.shape[1]
        needs_npz = is_tall_dia or row.options.get("index_type") == "u16"  # rocsparseio has no room for these
        output = shell.output_name(path, row.layout, "npz" if needs_npz else "rsio")
        return shell.command_line("convert", [path], {"output": output}, options, self.reading._asdict())

    def _devices(self) -> list[DeviceReport]:
        devices: dict[str, DeviceReport] = {}
        for loaded, _ in self._methods:
            if (name := loaded.device.name) not in devices:
                count = threads.count() if name == host.processor_name() else None
                devices[name] = DeviceReport(name, count, loaded.device.cache_bytes, _bandwidth(loaded.backend, name))
        return list(devices.values())

    def _versions(self) -> dict[str, str]:
        versions = {"spio": __version__, "python": platform.python_version(), "numpy": np.__version__}
        return versions | {name: str(number) for b in self.backends for name, number in b.device.versions.items()}


def _bandwidth(backend: Backend, device: str) -> float:
    try:
        return max(backend.bandwidth(), 1) / 1e9
    except Exception as error:
        raise RequestError(f"cannot measure the bandwidth of {device}: {error}") from error
