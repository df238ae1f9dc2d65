"""One conversion, from opening the input to renaming the output."""

import os
import time
from contextlib import AbstractContextManager, ExitStack, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from spio_cli.assembly import changes
from spio_cli.assembly.assemble import assemble, stored_entry_bytes
from spio_cli.codecs.objects import Output, StoredObject, Writing
from spio_cli.codecs.opening import Opened, naming, open_input, recognise_path
from spio_cli.codecs.registry import Codec
from spio_cli.conversion import planner, target
from spio_cli.core.budget import Budget
from spio_cli.core.errors import RequestError, UsageError
from spio_cli.core.findings import Finding, Findings
from spio_cli.core.options import INDEX_TYPES, Changes, LayoutOptions, ReadOptions, WriteOptions
from spio_cli.files import sinks
from spio_cli.files.sources import Source
from spio_cli.layouts.registry import LAYOUTS
from spio_cli.layouts.shared.base import index_types


@dataclass(frozen=True, eq=False)
class Conversion:
    """What was written. Where there are several objects, the figures are the first one's."""

    file: str | None
    input_codec: str | None
    output: str
    codec: str
    layout: str
    rows: int
    cols: int
    nnz: int
    dtype: str
    index_type: str | None
    pointer_type: str | None
    base: int
    symmetry: str
    parameters: dict[str, Any]
    padding: int
    layout_bytes: int
    file_bytes: int
    objects: int
    in_bands: bool
    seconds: float
    notices: list[Finding]


class Request(NamedTuple):
    layout: LayoutOptions
    changes: Changes
    write: WriteOptions
    budget: Budget


class Converter:
    """The options are checked when it is made, so that a mistake shows before a long read."""

    def __init__(self, output: str, request: Request) -> None:
        self._started, self._path, self._request = time.perf_counter(), output, request
        self._findings = Findings()
        self._codec = target.choose_codec(output, request.write, request.layout.layout, self._findings)
        target.check_codec_options(self._codec, request.layout, request.changes, request.write)

    def convert_file(self, path: str, options: ReadOptions, replaces_own_codec: bool) -> Conversion:
        with open_input(path, options, self._findings, self._request.budget) as opened:
            in_place = path != "-" and os.path.exists(self._path) and os.path.samefile(path, self._path)
            if not (replaces_own_codec or in_place or self._request.write.append):
                self._refuse_sibling(opened.codec)
            main, others = self._choose(opened, options.object)
            outputs = [self._prepare(item, opened.codec) for item in main]
            outputs += filter(None, [self._prepare_companion(item, opened, outputs[0]) for item in others])
            return self._write(outputs, in_place, path, opened.codec.name)

    def convert_item(self, item: StoredObject, keeps_layout: bool) -> Conversion:
        """With `keeps_layout`, what no option says is taken from the item, as far as the codec allows."""
        asked, header, codec = self._request.layout, item.header, self._codec
        if keeps_layout and asked.layout is None and header.layout in codec.layouts:
            widths = {name: word for word, name in INDEX_TYPES.items() if word in codec.index_types}
            own = planner.own_options(header)._replace(
                base=header.base if header.base in codec.bases else None,
                index_type=widths.get(header.index_type or ""),
                pointer_type=widths.get(header.pointer_type or ""),
            )
            given = {name: value for name, value in asked._asdict().items() if value is not None and value is not False}
            self._request = self._request._replace(layout=own._replace(**given))
        return self._write([self._prepare(item, self._codec)], False, None, None)

    def _refuse_sibling(self, codec: Codec) -> None:
        if not sinks.is_stream(self._path) and recognise_path(self._path, self._request.budget) is codec:
            raise UsageError(
                f"it exists and is in the input's own codec, {codec.name}, so it may be a second input",
                file=self._path,
                hint="to replace it, name it with -o; to convert many files, use --out-dir",
            )

    def _choose(self, opened: Opened, wanted: str | int | None) -> tuple[list[StoredObject], list[StoredObject]]:
        """The objects that the options apply to, and those that are carried along."""
        codec = self._codec
        if wanted is not None:
            return [opened.pick(wanted)], []
        if codec.several == "objects" and not opened.obvious():
            main = [item for item in opened.items if not item.header.is_vector] or opened.items
        else:
            main = [opened.pick(None)]
        can_follow = getattr(codec.module, "can_follow", lambda *headers: True)
        others, left = list[StoredObject](), list[str]()
        for position, item in enumerate(opened.items):
            if not any(item is chosen for chosen in main):
                has_room = codec.several == "objects" or (codec.several == "vectors" and item.header.layout == "dense")
                if has_room and can_follow(main[0].header, item.header, [other.header for other in others]):
                    others.append(item)
                else:
                    left.append(item.header.name or f"object {position}")
        if left:
            names = ", ".join(left[:10]) + (", …" if len(left) > 10 else "")
            message = f"took {opened.label(main[0])}; {codec.name} has no room for {names}"
            self._findings.note("objects_left", message, hint="--object picks another")
        return main, others

    def _prepare(self, item: StoredObject, source_codec: Codec) -> Output:
        options, asked, _, budget = self._request
        header, size = item.header, stored_entry_bytes(item.header)
        obstacle = planner.unbanded_part(self._codec, options.layout or self._codec.layouts[0])
        if obstacle and not LAYOUTS[header.layout].padded and (header.stored or 0) > budget.capacity(size):
            raise budget.refusal_to_hold(header.stored or 0, size, obstacle, planner.BANDED_HINT)
        matrix = changes.apply(
            assemble(item, self._findings, budget, asked.duplicates), asked, options.dtype, self._findings
        )
        return planner.prepare(matrix, header, self._codec, options, source_codec is self._codec, self._findings)

    def _prepare_companion(self, item: StoredObject, opened: Opened, main: Output) -> Output | None:
        """It keeps its layout where it can, and follows the main matrix in base, index width and asked-for type."""
        asked, codec, header = self._request.layout, self._codec, item.header
        dtype = main.plan.dtype.name if codec.one_dtype else asked.dtype
        keeps_layout = header.layout in codec.layouts and (opened.codec is codec or header.layout == "dense")
        options = planner.own_options(header) if keeps_layout else LayoutOptions()
        options = options._replace(index_type=None if asked.index_type == "u16" else asked.index_type, base=asked.base)
        if asked.dialect in codec.dialects:
            options = options._replace(dialect=asked.dialect, order=None)
        matrix = assemble(item, self._findings, self._request.budget)
        try:
            if codec.one_dtype and main.plan.dtype == bool:
                raise RequestError(f"in {codec.name}, nothing can follow a pattern")
            if dtype:
                with suppress(*([] if codec.one_dtype else [RequestError])):
                    matrix = changes.retyped(matrix, dtype, self._findings, may_round=bool(asked.dtype))
                    options = options._replace(dtype=dtype)
            return planner.prepare(matrix, header, codec, options, opened.codec is codec, self._findings)
        except RequestError as error:
            self._findings.warn(
                "object_left",
                f"{opened.label(item)} is left out: {error.message}",
                hint="--dtype or another codec may keep it",
            )
            return None

    def _write(self, outputs: list[Output], in_place: bool, path: str | None, input_codec: str | None) -> Conversion:
        write, codec = self._request.write, self._codec
        if write.output_name is not None:
            outputs[0] = outputs[0]._replace(name=write.output_name)
        with ExitStack() as stack:
            existing, count = self._existing(outputs, stack) if write.append else (None, 0)
            with self._open(outputs, count, sync=in_place or bool(existing)) as sink:
                asked = self._request.layout
                codec.module.write(sink, outputs, Writing(self._findings, asked.dialect, existing, asked.index_type))
        first, plan = outputs[0], outputs[0].plan
        index_type, pointer_type = index_types(plan.arrays)
        return Conversion(
            file=path,
            input_codec=input_codec,
            output=self._path,
            codec=codec.name,
            layout=plan.layout,
            rows=plan.shape[0],
            cols=plan.shape[1],
            nnz=first.full.nnz,
            dtype=plan.dtype.name,
            index_type=index_type,
            pointer_type=pointer_type,
            base=plan.base,
            symmetry=first.symmetry,
            parameters=plan.parameters,
            padding=plan.padding,
            layout_bytes=plan.nbytes,
            file_bytes=sink.file_bytes,
            objects=len(outputs),
            in_bands=not first.matrix.in_memory,
            seconds=time.perf_counter() - self._started,
            notices=self._findings.all(),
        )

    def _open(self, outputs: list[Output], objects_before: int, sync: bool) -> AbstractContextManager[Any]:
        budget, check = self._request.budget, None
        if self._request.write.verify:
            from spio_cli.conversion.read_back import read_back

            check = partial(read_back, self._path, self._codec, outputs, objects_before, self._request.layout.dialect)
        if self._codec.folder:
            return sinks.open_folder(self._path, budget, self._codec.module.is_replaceable, sync, check)
        return sinks.open_sink(self._path, budget, sync, check, self._request.write.to_codec or "")

    def _existing(self, outputs: list[Output], stack: ExitStack) -> tuple[Source | None, int]:
        """The file to append to, and how many objects it has."""
        if sinks.is_stream(self._path):
            raise RequestError("--append needs a file, not a pipe or a device", file=self._path)
        if not os.path.exists(self._path) or not os.path.getsize(self._path):
            return None, 0
        if recognise_path(self._path, self._request.budget) is not self._codec:
            raise RequestError(f"cannot append: this is no {self._codec.name} file", file=self._path)
        with ExitStack() as inner, naming(self._path):
            opened = inner.enter_context(open_input(self._path, ReadOptions(), Findings(), self._request.budget))
            taken = {item.header.name for item in opened.items} & {output.name for output in outputs} - {None}
            if taken:
                raise RequestError(
                    f"it already has an object called {taken.pop()!r}", hint="pass another --output-name"
                )
            stack.callback(inner.pop_all().close)
        return opened.source, len(opened.items)
