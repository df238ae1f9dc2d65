"""Bench one matrix: build each layout once, and try it on every backend that has it."""

import platform
from collections.abc import Iterator, Mapping
from copy import copy
from typing import Any

import numpy as np

from spio_cli.bench import discovery, host, shell
from spio_cli.bench.baseline import Baseline
from spio_cli.bench.discovery import Loaded
from spio_cli.bench.methods import Reference
from spio_cli.bench.options import FROM_DENSE, SOLVES, Contest, Operation
from spio_cli.bench.orderings import Ordered, other_orders
from spio_cli.bench.protocol import Backend, Method
from spio_cli.bench.ranking import notices_of, rank
from spio_cli.bench.report import SCHEMA, DeviceReport, Ranking, Trial
from spio_cli.bench.trial import run_trial, timed
from spio_cli.bench.workloads import Workload, workload_for
from spio_cli.codecs.objects import Header
from spio_cli.codecs.options import ReadOptions
from spio_cli.compute.candidates import affordable_plan, candidates
from spio_cli.core.context import Context, Resources, Surroundings
from spio_cli.core.errors import RequestError, UsageError
from spio_cli.core.findings import Findings
from spio_cli.core.options.declaring import refuse_unknown
from spio_cli.core.units import format_size
from spio_cli.core.version import __version__
from spio_cli.dataset.loading import load
from spio_cli.layouts.registry import LAYOUTS, SAME_LAYOUT, LayoutOptions
from spio_cli.layouts.shared.plan import Plan, plan_layout
from spio_cli.matrix.matrix import Matrix
from spio_cli.matrix.rounding import working_dtype
from spio_cli.saving.in_memory import changed_with_side_files
from spio_cli.saving.plans import same_layout
from spio_cli.transforms.registry import NOT_RESHAPING, Changes
from spio_cli.transforms.value_type import retyped


class Bench:
    """Takes the command's options as keywords, and raises at once what would be wrong for every file."""

    def __init__(self, keywords: Mapping[str, Any]) -> None:
        refuse_unknown(keywords, Resources, ReadOptions, LayoutOptions, Operation, Contest, Changes)
        self.resources = Resources.checked(keywords)
        self.reading = ReadOptions.checked(keywords)
        self.given = LayoutOptions.checked(keywords)
        self.operation = Operation.checked(keywords)
        self.selection = selection = Contest.checked(keywords)
        self.reshaping = Changes.checked({name: keywords[name] for name in keywords if name not in NOT_RESHAPING})
        if self.reshaping.duplicates == "keep":
            raise UsageError("bench needs one value at each position", hint="leave out --duplicates keep")
        self.operation.check()
        selection.check()
        selection.check_orderings(self.operation, self.reshaping)
        working_dtype(np.dtype(np.float64), self.given.dtype)
        self.baseline = Baseline(selection.baseline, selection.allowed_slowdown()) if selection.baseline else None
        op = self.operation.op
        transpose = self.operation.transposes_in_kernel
        self.backends = [discovery.load(name) for name in selection.backends] or discovery.defaults(op, transpose)
        self._offered = [(each, method) for each in self.backends for method in each.backend.methods(op, transpose)]
        self._methods = [] if SAME_LAYOUT in selection.layouts else self._select(self._offered)

    def run_file(self, path: str, surroundings: Surroundings | None = None) -> list[Ranking]:
        """A report for each width."""
        context = self.resources.context(surroundings or Surroundings())
        changes = self.operation.changes_beforehand.replace(**self.reshaping.given)
        second = None
        if self.operation.second:
            with load(self.operation.second, ReadOptions(), context) as other:
                second = other.matrix()
        named_inputs = [*self.reading.paths(), *changes.without_saving().paths()]
        with (
            load(path, self.reading, context, duplicates=changes.duplicates) as dataset,
            changed_with_side_files(dataset.alone(), changes, named_inputs) as result,
        ):
            header = result.require_main().header
            assert header
            matrix = result.matrix()
            return [each.run_matrix(path, matrix, second) for each in self._for_stored(header)._each_width()]

    def _each_width(self) -> Iterator["Bench"]:
        for operation in self.operation.each_width():
            bench = copy(self)
            bench.operation = operation
            yield bench

    def _for_stored(self, header: Header) -> "Bench":
        """With `--format same` replaced by this file's layout and its parameters."""
        if SAME_LAYOUT not in self.selection.layouts:
            return self
        bench = copy(self)
        layouts = [header.layout if name == SAME_LAYOUT else name for name in self.selection.layouts]
        bench.selection = self.selection.replace(layouts=layouts)
        bench.given = same_layout.resolved(self.given.replace(layout=SAME_LAYOUT), header).replace(layout=None)
        bench._methods = bench._select(self._offered)
        return bench

    def run_matrix(self, path: str, matrix: Matrix, second: Matrix | None) -> Ranking:
        context = matrix.context
        dtype = self._working_dtype([each for each in (matrix, second) if each])
        typed = retyped(matrix, dtype)
        second = second and retyped(second, dtype)
        rows = self._try_order(path, Ordered(typed), second)
        if self.selection.tune_orderings:
            for ordered in other_orders(typed):
                rows += self._try_order(path, ordered, second)
        if all(row.status == "skipped" for row in rows):
            raise RequestError(f"nothing could be timed: {rows[0].label}: {rows[0].reason}")
        sizes = (*matrix.shape, matrix.nnz)
        operation = self.operation.as_reported()
        if words := self.reshaping.without_saving().words():  # a baseline must have had the same
            operation["changes"] = words
        report = Ranking(SCHEMA, path, *sizes, dtype, operation, self._versions(), self._devices(context), rows)
        report.backends = [loaded.name for loaded in self.backends]
        findings = Findings()  # of this width alone
        rank(report, findings)
        for device in report.devices:
            if device.best_stored is not None and self.operation.op != "convert":
                device.convert_command = self._convert_command(path, rows[device.best_stored], matrix, dtype)
        if self.baseline:
            self.baseline.compare(report, findings)
        report.notices = notices_of(context.findings) + notices_of(findings)
        return report

    def references(self) -> list[Reference]:
        """The methods that a summary can be measured against. Under `--format same`, the files decide among them."""
        methods = self._methods or self._offered
        return [Reference(loaded.name, method.layout, method.algorithm) for loaded, method in methods]

    def _select(self, offered: list[tuple[Loaded, Method]]) -> list[tuple[Loaded, Method]]:
        """Each backend, layout and algorithm that was named must be left with a row."""
        layouts = self.selection.layouts
        algorithms = self.selection.algorithms
        self.given.require_parameters_of([LAYOUTS[name] for name in layouts or LAYOUTS])
        chosen = [
            (loaded, method)
            for loaded, method in offered
            if method.layout in (layouts or LAYOUTS) and (not algorithms or method.algorithm in algorithms)
        ]
        found = {word for loaded, method in chosen for word in (loaded.name, method.layout, method.algorithm)}
        backends = [loaded.name for loaded in self.backends] if self.selection.backends else []
        for word in (*algorithms, *layouts, *backends):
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

    def _try_order(self, path: str, ordered: Ordered, second: Matrix | None) -> list[Trial]:
        workload = workload_for(ordered.matrix, self.operation, second)
        tried = [
            options
            for layout in dict.fromkeys(method.layout for _, method in self._methods)
            for options in candidates(workload.matrix, layout, self.given, self.selection.tune)
        ]
        stage = f"layouts after {ordered.reorder}" if ordered.reorder else "layouts"
        rows: list[Trial] = []
        for done, options in enumerate(tried):
            ordered.matrix.context.progress(stage, done, len(tried))
            rows += self._try_layout(path, workload, options, ordered.reorder)
        for row in rows:
            row.reorder_seconds = ordered.seconds
        return rows

    def _try_layout(self, path: str, workload: Workload, options: LayoutOptions, reorder: str | None) -> list[Trial]:
        methods = [(loaded, method) for loaded, method in self._methods if method.layout == options.layout]
        rows = [self._row(path, loaded, method, options, reorder) for loaded, method in methods]
        is_conversion = self.operation.op == "convert"
        try:
            plan, plan_seconds = timed(lambda: self._plan(workload.matrix, options))
            types = LayoutOptions(index_type=options.index_type, pointer_type=options.pointer_type, base=options.base)
            layout, build_seconds = timed((plan_layout(workload.matrix, types) if is_conversion else plan).build)
            if any(method.algorithm == FROM_DENSE for _, method in methods):
                dense = self._plan(workload.matrix, LayoutOptions(layout="dense")).build()
        except (RequestError, UsageError, MemoryError) as refusal:
            for row in rows:
                row.status = "skipped"
                row.reason = str(refusal) or "out of memory"
            return rows
        for row, (loaded, method) in zip(rows, methods, strict=True):
            free = loaded.device.memory_bytes
            if free is not None and plan.nbytes + workload.dense_bytes > free:
                row.status = "skipped"
                row.reason = f"it takes {format_size(plan.nbytes)}, and the device has {format_size(free)} free"
                continue
            row.convert_seconds = 0.0 if is_conversion or options.layout == "csr" else plan_seconds + build_seconds
            source = dense if method.algorithm == FROM_DENSE else layout
            problem = workload.problem(source, method.algorithm, options.given if is_conversion else {})
            run_trial(row, loaded.backend, problem, workload, plan, self.selection.max_time)
        return rows

    def _plan(self, matrix: Matrix, options: LayoutOptions) -> Plan:
        return affordable_plan(matrix, options, is_named=bool(self.selection.layouts))

    def _row(self, path: str, loaded: Loaded, method: Method, options: LayoutOptions, reorder: str | None) -> Trial:
        operation = self.operation.replace(op=None) if self.operation.op == "spmv" else self.operation
        command = shell.command_line(
            "bench",
            [path],
            *operation.words(),
            *self._reshaping_with(reorder).words(),
            *Contest(backends=[loaded.name]).words(),
            *options.replace(dialect=None).words(),
            *Contest(algorithms=[method.algorithm]).words(),
            *self.reading.words(),
            *Resources(threads=self.resources.threads).words(),
        )
        own = options.replace(layout=None, dtype=None, dialect=None).given
        if reorder:
            own = {**own, "reorder": reorder}
        return Trial(loaded.name, loaded.device.name, method.layout, own, method.algorithm, method.repacks, command)

    def _reshaping_with(self, reorder: str | None) -> Changes:
        changes = self.reshaping.without_saving()
        return changes.replace(reorder=reorder) if reorder else changes

    def _convert_command(self, path: str, row: Trial, matrix: Matrix, dtype: str) -> str:
        operation = self.operation
        parameters = dict(row.options)
        reorder = parameters.pop("reorder", None)
        layout = LayoutOptions(
            layout=row.layout,
            pad=any(side % block for side, block in zip(matrix.shape, parameters.get("block", (1, 1)), strict=True)),
            dtype=None if dtype == matrix.dtype.name else dtype,
            **parameters,
        )
        usual_triangle = "lower" if operation.op in (*SOLVES, "ic0") else None
        changes = operation.changes_beforehand.replace(triangle=operation.triangle or usual_triangle)
        changes = changes.replace(**self._reshaping_with(reorder).given)
        is_tall_dia = row.layout == "dia" and matrix.shape[0] > matrix.shape[1]
        needs_npz = is_tall_dia or layout.index_type == "u16"  # rocsparseio has no room for these
        output = shell.output_name(path, row.layout, "npz" if needs_npz else "rsio")
        words = ["--output", output, *layout.words(), *changes.words(), *self.reading.words()]
        return shell.command_line("convert", [path], *words)

    def _devices(self, context: Context) -> list[DeviceReport]:
        thread_count = context.threads.count
        most_bytes = context.budget.usable // 2 if context.budget.is_given else None  # the matrix has the other half
        devices: dict[str, DeviceReport] = {}
        for loaded, _ in self._methods:
            if (name := loaded.device.name) not in devices:
                count = thread_count if name == host.processor_name() else None
                if count and most_bytes and most_bytes < host.bytes_to_read():
                    message = f"the bandwidth is measured on {format_size(most_bytes)}, so the cache may inflate it"
                    context.findings.note("bandwidth_in_cache", message, hint="a higher --memory-limit avoids that")
                with host.measured_on(thread_count, most_bytes):
                    bandwidth = _bandwidth(loaded.backend, name)
                devices[name] = DeviceReport(name, count, loaded.device.cache_bytes, bandwidth)
        return list(devices.values())

    def _versions(self) -> dict[str, str]:
        versions = {"spio": __version__, "python": platform.python_version(), "numpy": np.__version__}
        return versions | {name: str(number) for b in self.backends for name, number in b.device.versions.items()}


def _bandwidth(backend: Backend, device: str) -> float:
    try:
        return max(backend.bandwidth(), 1) / 1e9
    except Exception as error:
        raise RequestError(f"cannot measure the bandwidth of {device}: {error}") from error
