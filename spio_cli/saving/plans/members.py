"""The plans of a dataset's members. The options are for its matrices, and a companion keeps its own form."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from spio_cli.assembly.assemble import stored_entry_bytes
from spio_cli.codecs import registry
from spio_cli.codecs.beside import BOTH_AXES, Axes, Role
from spio_cli.codecs.contract import Output
from spio_cli.codecs.objects import Header
from spio_cli.codecs.spec import CodecSpec
from spio_cli.core.arrays import DType
from spio_cli.core.errors import RequestError
from spio_cli.core.names import INDEX_TYPES, VALUE_TYPES
from spio_cli.dataset.model import Dataset, Member, Stale
from spio_cli.dataset.roles import length_along, standing
from spio_cli.layouts.registry import LAYOUTS, LayoutOptions
from spio_cli.matrix.band import Shape
from spio_cli.matrix.labels import ABSENT
from spio_cli.matrix.matrix import Matrix
from spio_cli.matrix.selecting import taken
from spio_cli.saving.plans import same_layout
from spio_cli.saving.plans.feasibility import require_piecewise
from spio_cli.saving.plans.notices import report_negative_zeros, report_replaced, report_unused
from spio_cli.saving.plans.planning import completed, in_type_of, plan_output, with_exact_symmetry
from spio_cli.saving.target import Target
from spio_cli.transforms.value_type import exactly_in, retyped


class Planned(NamedTuple):
    member: Member
    output: Output
    options: LayoutOptions  # complete, so that a block of its rows can be planned alike


class Plans(NamedTuple):
    planned: list[Planned]
    left_out: list[str]  # the companions that there was room for, and that could not follow


def plan_members(dataset: Dataset, target: Target) -> Plans:
    room = target.room
    stale = [each for each in dataset.stale if each.member.position in room.positions]
    planned = [_plan_subject(member, dataset, target) for member in dataset.subjects]
    main = planned[0].output
    if target.names.numbered and len({each.output.full.shape[0] for each in planned}) > 1:
        raise RequestError(
            "matrices with different rows cannot be cut into the same parts", hint="pick one with --object"
        )
    report_unused(target.layout, main.plan, target.codec, dataset.context.findings)
    for member in room.followers(dataset):
        try:
            planned.append(_plan_follower(member, main, dataset, target))
        except RequestError as error:
            is_needed = (room.is_same_format or member.role is Role.RHS) and "pattern" not in target.changes.given
            stale.append(Stale(member, error.message, "--dtype or another file format may keep it", is_needed))
    for each in stale:
        room.leave(each, dataset)
    if room.is_in_place:
        for one in planned:
            _require_own_type(one, target)
    return Plans(planned, left_out=[each.member.label for each in stale])


def options_for(member: Member, target: Target) -> LayoutOptions:
    """For a matrix that the options are about."""
    asked = same_layout.resolved(target.layout, member.header)
    codec = target.codec
    header = member.header
    if (
        member.origin
        and header
        and _keeps_form(member, target)
        and asked.layout is None
        and header.layout in codec.layouts
    ):
        if find_base := member.origin.stored.find_base:
            header = header._replace(base=find_base())
        asked = _stored_form(header, codec).replace(**asked.given)
    return completed(asked, member, codec, is_at_home=_is_at_home(member, codec))


def refuse_too_large(dataset: Dataset, target: Target) -> None:
    """Where a header shows that a matrix will not fit, a refusal need not wait for the reading."""
    budget = dataset.context.budget
    for member in dataset.subjects:
        header = member.header
        if header and header.stored and member.is_as_stored and not LAYOUTS[header.layout].padded:
            size = stored_entry_bytes(header)
            if header.stored > budget.capacity(size):
                require_piecewise(
                    target.codec, options_for(member, target).layout or "csr", budget, header.stored, size
                )


def _plan_subject(member: Member, dataset: Dataset, target: Target) -> Planned:
    codec = target.codec
    header = member.header
    options = options_for(member, target)
    with member.blamed(dataset.words):
        matrix = _named(member.read(), target.room.name_of(member, dataset))
        declared = header.symmetry if header else "general"
        # Any other symmetry that is asked for has warned of its zeros.
        if target.stores_one_triangle and target.changes.given.get("symmetry") in (None, "auto", declared):
            matrix = with_exact_symmetry(matrix, codec)
        matrix = _typed(_wide_enough_for_the_others(matrix, dataset, target), member, options, target)
        output = plan_output(matrix, target, options, is_vector=member.is_vector)
    if target.layout.layout or not _keeps_form(member, target):
        asked = same_layout.resolved(target.layout, header)
        report_replaced(header, asked, output.plan, matrix.context.findings)
    report_negative_zeros(matrix, header, output.plan.layout)
    output = output._replace(
        original=_original_of_subject(member, target), stored_dtype=_stored_dtype(member, matrix, target)
    )
    return Planned(member, output, options)


def _plan_follower(member: Member, main: Output, dataset: Dataset, target: Target) -> Planned:
    codec = target.codec
    if (
        target.names.numbered or codec.several == "vectors" or codec.rhs_by_position
    ):  # only a column can be cut as the rows are, or pass for b
        member = standing(member)
    options = _follower_options(member, target)
    matrix = with_exact_symmetry(_named(member.read(), target.room.name_of(member, dataset)), codec)
    if main.plan.shape != main.full.shape:
        matrix = _padded(matrix, member.axes, main.plan.shape)
    if dataset.words and codec.several == "vectors" and matrix.shape[0] not in main.plan.shape:
        raise RequestError(f"in {codec.name}, a vector must be as long as the matrix has rows")
    if target.names.numbered and not codec.by_rank and matrix.shape[0] != main.full.shape[0]:
        raise RequestError("it has other rows than the matrix, so it cannot be cut into the same parts")
    is_bound = member.role is not Role.ANNOTATION or member.axes == BOTH_AXES or codec.one_dtype
    if is_bound and (in_type := _in_type_of_main(main, matrix, target)):
        matrix = in_type
        options = options.replace(dtype=matrix.dtype.name)
    output = plan_output(_typed(matrix, member, options, target), target, options, is_vector=member.is_vector)
    original = None if target.layout.dtype else _original(member, target)
    return Planned(
        member,
        output._replace(role=member.role, original=original, stored_dtype=_stored_dtype(member, matrix, target)),
        options,
    )


def _padded(matrix: Matrix, axes: Axes, shape: Shape) -> Matrix:
    """As --pad has padded the main matrix."""
    sides = [length_along(axis, shape) if axis else side for axis, side in zip(axes, matrix.shape, strict=True)]
    rows, cols = (np.arange(new) for new in sides)
    height, width = matrix.shape
    return taken(matrix, np.where(rows < height, rows, ABSENT), np.where(cols < width, cols, ABSENT))


def _follower_options(member: Member, target: Target) -> LayoutOptions:
    """It keeps its layout where it can, and follows the main matrix in base and index width."""
    codec = target.codec
    asked = target.layout
    header = member.header
    if codec.family and member.axes == BOTH_AXES and asked.layout:  # a layer
        return options_for(member, target)
    if codec.several == "vectors":
        return LayoutOptions(layout="dense", order="column")
    is_at_home = _is_at_home(member, codec)
    options = LayoutOptions()
    if header and header.layout in codec.layouts and (is_at_home or header.layout == "dense"):
        options = _stored_form(header, codec) if target.room.is_in_place else same_layout.own_options(header)
    elif member.role is Role.RHS and member.is_vector and "dense" in codec.layouts:
        options = LayoutOptions(layout="dense")
    shared = LayoutOptions(index_type=None if asked.index_type == "u16" else asked.index_type, base=asked.base)
    options = options.replace(**shared.given)
    if asked.dialect in codec.dialects and options.layout in (None, "dense", "bsr"):
        options = options.replace(dialect=asked.dialect, order=None)
    return completed(options, member, codec, is_at_home=is_at_home)


def _stored_form(header: Header, codec: CodecSpec) -> LayoutOptions:
    """Its layout, base and index widths, as far as the codec has them."""
    widths = {name: word for word, name in INDEX_TYPES.items() if word in codec.index_types}
    return same_layout.own_options(header).replace(
        base=header.base if header.base in codec.bases else None,
        index_type=widths.get(header.index_type or ""),
        pointer_type=widths.get(header.pointer_type or ""),
    )


def _is_at_home(member: Member, codec: CodecSpec) -> bool:
    """It comes from a file of this codec, or a Python caller has chosen its form."""
    return member.origin is not None and member.origin.codec in (codec, registry.LAYOUT, registry.ARRAYS)


def _typed(matrix: Matrix, member: Member, options: LayoutOptions, target: Target) -> Matrix:
    if options.dtype:
        return matrix
    fills = LAYOUTS[options.layout or "csr"].fills
    return in_type_of(target, matrix, is_at_home=_is_at_home(member, target.codec), fills=fills)


def _wide_enough_for_the_others(matrix: Matrix, dataset: Dataset, target: Target) -> Matrix:
    """Where a file has one type, integers or a pattern become real numbers for the sake of a real right-hand side."""
    if not target.codec.one_dtype or target.layout.dtype or "pattern" in target.changes.given:
        return matrix
    others = [
        member.header.dtype for member in target.room.followers(dataset) if member.header and member.role is Role.RHS
    ]
    kinds = [dtype.kind for dtype in (matrix.dtype, *others)]
    if "c" in kinds and matrix.dtype.kind != "c":
        return exactly_in(matrix, np.dtype(np.complex128)) or matrix
    if others and matrix.dtype.kind in "bi" and set(kinds) != {"i"}:
        return exactly_in(matrix, np.dtype(np.float64)) or matrix
    return matrix


def _in_type_of_main(main: Output, matrix: Matrix, target: Target) -> Matrix | None:
    """The companion in the type that the codec or --dtype sets; None if it is free to keep its own."""
    asked = target.layout.dtype
    if target.codec.one_dtype:
        if main.plan.dtype == bool:
            raise RequestError(f"in {target.codec.name}, nothing can follow a pattern")
        return retyped(matrix, main.plan.dtype.name, may_round=bool(asked))
    try:
        return retyped(matrix, asked) if asked else None
    except RequestError:
        return None  # --dtype was meant for the main matrix, and this one's values do not fit it


def _stored_dtype(member: Member, matrix: Matrix, target: Target) -> DType | None:
    """A format may have types that spio only reads, such as uint16. Values that still fit theirs get it back."""
    header = member.header
    codec = target.codec
    if not (header and header.layout in codec.restores_types and target.room.is_same_format) or target.layout.dtype:
        return None
    dtype = header.dtype if header.own_dtype is None else header.own_dtype
    if (dtype.name in VALUE_TYPES and dtype.name in codec.dtypes) or (matrix.dtype.kind == "c") != (dtype.kind == "c"):
        return None
    with np.errstate(all="ignore"):
        values = (band.values for band in matrix.small_bands())
        fits = all(np.array_equal(some.astype(dtype), some, equal_nan=True) for some in values)
    return dtype if fits else None


def _named(matrix: Matrix, name: str | None) -> Matrix:
    return replace(matrix, notes=matrix.notes._replace(name=name))


def _original(member: Member, target: Target) -> object:
    """What lets the codec copy the member as it is stored."""
    is_copy = member.is_as_stored and target.room.is_same_format and not target.names.numbered
    return member.original if is_copy else None


def _original_of_subject(member: Member, target: Target) -> object:
    """It is written anew, sorted and in the usual form, unless it lies inside an extra or is there to be kept."""
    if target.layout.given or target.changes.given or target.write.output_name:
        return None
    original = _original(member, target)
    is_inside = original is not None and original in target.room.copied
    return original if is_inside or target.room.is_in_place or member.is_dense else None


def _keeps_form(member: Member, target: Target) -> bool:
    is_callers_layout = member.origin is not None and member.origin.codec is registry.LAYOUT
    is_in_its_family = bool(target.codec.family) and target.room.is_same_format
    return (
        target.room.is_in_place
        or is_callers_layout
        or is_in_its_family
        or _original_of_subject(member, target) is not None
    )


def _require_own_type(planned: Planned, target: Target) -> None:
    """A step may change a type, but the mere writing may not."""
    member, output, _ = planned
    if member.header is None or output.original is not None or output.stored_dtype is not None or target.layout.dtype:
        return
    changes_values = target.changes.given.keys() & {"scale", "shift", "symmetrize", "pattern", "diagonal"}
    was_counted = member.header.dtype == bool  # the repeats of a pattern add up
    if output.plan.dtype != member.header.dtype and not (changes_values or was_counted):
        message = f"changing it in place would turn {member.label} from {member.header.dtype} into {output.plan.dtype}"
        raise RequestError(message, hint=f"name another output, or pass --dtype {output.plan.dtype}")
