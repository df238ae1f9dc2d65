"""Hand planned outputs to their codec, with their labels, and read them back if that is asked for."""

from collections.abc import Sequence
from contextlib import ExitStack

from spio_cli.codecs.beside import Extra
from spio_cli.codecs.contract import Output, Share, Writing
from spio_cli.dataset.model import Dataset
from spio_cli.files.paths import Location
from spio_cli.files.sources import Source
from spio_cli.files.transaction import Transaction
from spio_cli.saving import labelling
from spio_cli.saving.appending import open_existing
from spio_cli.saving.plans.rocm_readers import remark_for_rocalution, warn_of_rocsparse
from spio_cli.saving.report import Part
from spio_cli.saving.target import Target


class Writer:
    """Writes the matrix files of one target, and keeps what the report says of them."""

    def __init__(self, dataset: Dataset, target: Target, extras: Sequence[Extra], files: Transaction) -> None:
        self.dataset = dataset
        self.target = target
        self.file_bytes = 0
        self.parts: list[Part] = []
        origin = dataset.main.origin if dataset.main else None
        self.remarks = [origin.stored.remark] if origin and origin.stored.remark else []
        self._extras = extras
        self.files = files

    def write(self, outputs: list[Output], output: Location, block: int = 0) -> int:
        """One whole file, which is that block of the matrix if there are several. Returns its size."""
        self._remark_on_readers(outputs[0])
        held = labelling.as_held(outputs, self.dataset, self.target)
        with ExitStack() as stack:
            existing = None
            if self.target.write.append:
                self.files.lock(str(output))  # until the new file has taken the name
                existing = open_existing(outputs, self.target, self.dataset.context, stack)
            size = self._write(
                held, output, self._writing(existing=existing.source if existing else None), is_key=not block
            )
        self.write_labels(outputs[0], block)
        self.read_back(held, str(output), objects_before=len(existing.objects) if existing else 0)
        return size

    def write_rank(self, output: Output, path: str, share: Share, *, is_key: bool) -> int:
        return self._write([output], path, self._writing(share=share), is_key=is_key)

    def write_labels(self, main: Output, block: int = 0) -> None:
        self.remarks += labelling.write_labels(main.matrix, block, self.dataset, self.target, self.files)

    def read_back(self, outputs: list[Output], path: str, *, objects_before: int = 0) -> None:
        if self.target.write.verify:
            from spio_cli.saving.read_back import read_back

            read_back(self.files.staged(path), self.target, outputs, self._extras, objects_before=objects_before)

    def _remark_on_readers(self, main: Output) -> None:
        target = self.target
        if target.codec.name != "rocsparseio" or main.is_vector:
            return
        if target.is_for_rocalution:
            self.remarks.append(
                remark_for_rocalution(main.plan, dialect=target.layout.dialect, is_asked=target.is_dialect_asked)
            )
        else:
            warn_of_rocsparse(main.plan, self.dataset.context.findings)

    def _writing(self, *, existing: Source | None = None, share: Share | None = None) -> Writing:
        layout = self.target.layout
        return Writing(
            findings=self.dataset.context.findings,
            remarks=self.remarks,
            variant=self.target.variant,
            dialect=layout.dialect,
            index_type=layout.index_type or self._own_index_type(),
            existing=existing,
            share=share,
            extras=self._extras,
        )

    def _own_index_type(self) -> str | None:
        """A file keeps its wide indices when it is changed in place."""
        header = self.dataset.subjects[0].header
        return "i64" if self.target.room.is_in_place and header and header.index_type == "int64" else None

    def _write(self, outputs: list[Output], output: Location, writing: Writing, *, is_key: bool) -> int:
        codec = self.target.codec
        code = codec.code
        parameters = self.target.write.values_of(codec.write_options)
        if code.write_folder and code.folder:
            with self.files.folder(output, code.folder) as folder:
                code.write_folder(folder, outputs, writing, **parameters)
            size = folder.file_bytes
        else:
            assert code.write
            is_key = is_key and len(self.target.names.matrix) + len(self.target.names.vectors) > 1
            with self.files.sink(output, suffix=self.target.write.to_codec or "", is_key=is_key) as sink:
                code.write(sink, outputs, writing, **parameters)
            size = sink.file_bytes
        self.file_bytes += size
        return size
