"""The objects of one file, and picking one of them."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from spio_cli.codecs import registry
from spio_cli.codecs.beside import FORM, Extra
from spio_cli.codecs.objects import StoredObject
from spio_cli.codecs.options import ReadOptions
from spio_cli.codecs.recognising import require_signature, unrecognised
from spio_cli.codecs.registry import CODECS
from spio_cli.codecs.spec import CodecSpec
from spio_cli.codecs.undecided import Alternative, UndecidedError
from spio_cli.core import limits
from spio_cli.core.errors import InputError, SpioError, UsageError
from spio_cli.core.findings import Findings
from spio_cli.core.rules import Rule
from spio_cli.files.sources import Source

if TYPE_CHECKING:
    from spio_cli.codecs.binary.named_arrays import Arrays

NO_MATRIX = "the file holds no matrix"
_MOST_LISTED = 20
_HALVES = {"symmetric": "the other triangle mirrors it", "general": "the matrix is triangular"}


class Contents(NamedTuple):
    codec: CodecSpec
    source: Source
    objects: list[StoredObject]
    extras: Sequence[Extra] = ()
    forms: Sequence[str] = ()  # ways of storing that spio reads and does not write, so it must not replace the file
    placeholder: StoredObject | None = None
    label_members: Sequence[str] = ()  # of an archive: the tables that were read as labels

    def codec_of(self, stored: StoredObject) -> CodecSpec:
        """The file's own, or inside an archive the member's."""
        return CODECS[stored.member_codec] if stored.member_codec else self.codec

    def label(self, stored: StoredObject) -> str:
        return stored.name or f"object {self.objects.index(stored)}"

    def main_matrix(self) -> StoredObject | None:
        """The object that the format calls the matrix, or else the only one that could be."""
        main = [stored for stored in self.objects if stored.is_main]
        free = [stored for stored in self.objects if stored.role is None]
        matrices = [stored for stored in free if not stored.header.is_vector]
        sparse = [stored for stored in matrices if stored.header.layout != "dense"]
        return next((group[0] for group in (main, sparse, matrices, free) if len(group) == 1), None)

    def pick(self, wanted: str | int | None) -> StoredObject:
        if wanted is None:
            if main := self.main_matrix():
                return main
            raise self.no_main_matrix()
        named = [stored for stored in self.objects if stored.name == wanted]
        named = named or [stored for stored in self.objects if wanted in stored.aliases]
        if len(named) == 1:
            return named[0]
        if not named and re.fullmatch(r"[0-9]{1,9}", str(wanted)) and int(wanted) < len(self.objects):
            return self.objects[int(wanted)]
        message = f"{len(named) or 'no'} objects are called {wanted!r}; there are: {self.listing()}"
        raise UsageError(message, hint="--object takes a name, or the number in front of it")

    def has(self, name: str) -> bool:
        return any(name == stored.name or name in stored.aliases for stored in self.objects)

    def no_main_matrix(self) -> SpioError:
        if not self.objects:
            return InputError(NO_MATRIX, rule=Rule.TRUNCATED)
        hint = "\n".join(["pick one with --object", *self._sparse_readings()])
        return UsageError(f"there are {len(self.objects)} objects: {self.listing()}", hint=hint)

    def _sparse_readings(self) -> list[str]:
        if self.codec.name not in ("mat", "npz") or not self.codec.code.arrays:
            return []
        from spio_cli.codecs.binary.named_arrays import proposals

        with suppress(SpioError):  # an array may be damaged, or too large to look into
            choices = proposals(self.codec.code.arrays(self.source), in_floats=True)
            return [f"{choice} reads these arrays as one sparse matrix" for choice in choices]
        return []

    def listing(self) -> str:
        parts = []
        for position, stored in enumerate(self.objects[:_MOST_LISTED]):
            shape = " × ".join(map(str, stored.header.shape or ("?", "?")))
            name = f" {stored.name}" if stored.name else ""
            parts.append(f"[{position}]{name} ({stored.header.layout}, {shape})")
        if len(self.objects) > _MOST_LISTED:
            parts.append("…")
        return ", ".join(parts)


def read_contents(codec: CodecSpec | None, source: Source, options: ReadOptions) -> Contents:
    """The objects of a file, from their headers. Without a codec it is a bare table, or nothing that spio knows."""

    def main_object(tried: ReadOptions, findings: Findings) -> StoredObject:
        return _read(codec, source, tried, findings).pick(options.object)

    try:
        return _read(codec, source, options, source.context.findings)
    except UndecidedError as doubt:
        from spio_cli.codecs.readings import settled

        return _read(codec, source, settled(doubt, source, options, main_object), source.context.findings)


def _read(codec: CodecSpec | None, source: Source, options: ReadOptions, findings: Findings) -> Contents:
    if "input_arrays" in options.given:
        codec = CODECS["arrays"]
    elif options.from_codec and (codec is None or codec.last_resort):
        codec = registry.named(options.from_codec)
    elif codec is None or codec.last_resort:
        from spio_cli.codecs.text.tables.kinds import only_kind

        kind = only_kind(source, options.given)
        codec = CODECS[kind] if kind else codec
    if codec is None:
        raise unrecognised(source)
    if not codec.reads:
        raise UsageError(f"spio writes {codec.name} files but does not read them")
    require_signature(codec, source)
    read = codec.code.objects
    assert read
    found = read(source, findings, **options.values_of(codec.read_options))
    objects = [each for each in found if isinstance(each, StoredObject)]
    _require_readable(objects, options.object)
    # A MAT file is a whole workspace, where vectors called i and j are no reason to doubt a dense matrix.
    is_in_doubt = options.object is None and codec.name != "mat"
    if is_in_doubt and codec.code.arrays and all(each.header.layout == "dense" for each in objects):
        _refuse_sparse_arrays(codec.code.arrays(source))
    if not options.input_symmetry and any(each.may_be_half for each in objects):
        choices = [Alternative({"input_symmetry": kind}, meaning) for kind, meaning in _HALVES.items()]
        raise UndecidedError("all entries lie in one triangle, which may stand for both", choices)
    return checked_contents(codec, source, objects, extras=[each for each in found if isinstance(each, Extra)])


def _refuse_sparse_arrays(arrays: "Arrays") -> None:
    from spio_cli.codecs.binary import named_arrays

    if named_arrays.proposals(arrays):
        raise named_arrays.refusal("this looks like a sparse matrix, though --object could pick a dense one", arrays)


def _require_readable(objects: list[StoredObject], wanted: str | int | None) -> None:
    """A damaged object fails the file, unless --object names a sound one."""
    faults = [stored.fault for stored in objects if stored.fault]
    if not faults:
        return
    named = [stored for stored in objects if wanted is not None and stored.name == wanted]
    named = named or [stored for position, stored in enumerate(objects) if str(wanted) == str(position)]
    fault = named[0].fault if named else faults[0]
    if fault:
        if len(faults) < len(objects):
            fault.hint = "; ".join(filter(None, [fault.hint, "--object can still read the sound objects"]))
        raise fault


def checked_contents(
    codec: CodecSpec, source: Source, objects: list[StoredObject], extras: Sequence[Extra] = ()
) -> Contents:
    placeholder = next((stored for stored in objects if stored.is_placeholder), None)
    objects = [stored for stored in objects if stored is not placeholder]
    if not (objects or placeholder) and not source.context.findings.damaged:
        raise InputError(NO_MATRIX, rule=Rule.TRUNCATED)
    if len(objects) + len(extras) > limits.OBJECTS:
        raise InputError(f"the file has more than {limits.OBJECTS:,} objects", rule=Rule.LIMIT)
    forms = list(dict.fromkeys(extra.name for extra in extras if extra.kind == FORM))
    return Contents(codec, source, objects, [extra for extra in extras if extra.kind != FORM], forms, placeholder)
