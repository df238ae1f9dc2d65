"""The objects that are carried along with the main matrix, such as a right-hand side. Only reshaping changes them."""

from spio_cli.assembly.assemble import assemble
from spio_cli.codecs.contents import Contents
from spio_cli.codecs.contract import Output
from spio_cli.codecs.objects import Header, StoredObject
from spio_cli.conversion.planning import completed, own_options, plan_output
from spio_cli.conversion.request import Request
from spio_cli.conversion.roles import lies_on_its_side
from spio_cli.conversion.zero_signs import with_exact_symmetry
from spio_cli.core.context import Context
from spio_cli.core.errors import RequestError
from spio_cli.core.rules import Rule
from spio_cli.layouts.registry import LayoutOptions
from spio_cli.matrix import derive
from spio_cli.matrix.band import Shape
from spio_cli.matrix.matrix import Matrix
from spio_cli.transforms.value_type import retyped


def plan_companions(
    companions: list[StoredObject], contents: Contents, mains: list[Output], request: Request, context: Context
) -> list[Output]:
    """Those that can follow the main matrix. A warning names each of the others."""
    planned = []
    for stored in companions:
        if len(mains) > 1 and request.changes.reshapes:
            message = f"{contents.label(stored)} is left out: spio cannot tell which matrix it belongs to"
            context.findings.warn(Rule.OBJECT_LEFT, message)
        elif output := _plan_companion(stored, contents, mains[0], request, context):
            planned.append(output)
    return planned


def _plan_companion(
    stored: StoredObject, contents: Contents, main: Output, request: Request, context: Context
) -> Output | None:
    """None, with a warning, for one that the codec cannot hold beside this main matrix."""
    matrix = assemble(stored, context)
    label = contents.label(stored)
    return plan_beside(main, matrix, stored.header, request, label=label, is_same_codec=contents.codec is request.codec)


def plan_beside(
    main: Output, matrix: Matrix, header: Header, request: Request, *, label: str, is_same_codec: bool
) -> Output | None:
    """For one that is assembled. None if it cannot follow."""
    context = matrix.context
    if request.is_in_parts:  # only a column can be cut as the rows are
        matrix, header = as_column(matrix, header, main.full.notes.first_shape or main.full.shape)
    options = _options_for(header, request, is_same_codec)
    if main.full.notes.steps:
        from spio_cli.conversion.systems import followed

        follower = followed(matrix, label, main.full, is_dense=header.layout == "dense")
        if follower is None:
            return None
        matrix = follower
    matrix = with_exact_symmetry(matrix, request.codec)
    try:
        if main.full.notes.steps and request.codec.several == "vectors" and matrix.shape[0] != main.plan.shape[0]:
            raise RequestError(f"in {request.codec.name}, a vector must be as long as the matrix has rows")
        if in_type := _in_type_of(main, matrix, request):
            matrix = in_type
            options = options.replace(dtype=matrix.dtype.name)
        return plan_output(matrix, header, request.codec, options, is_same_codec)
    except RequestError as error:
        message = f"{label} is left out: {error.message}"
        context.findings.warn(Rule.OBJECT_LEFT, message, hint="--dtype or another file format may keep it")
        return None


def as_column(matrix: Matrix, header: Header, main_shape: Shape) -> tuple[Matrix, Header]:
    """A vector that is stored as one row is stood up, and anything else stays as it is."""
    if not lies_on_its_side(matrix.shape, main_shape):
        return matrix, header
    column = derive.transpose_of(matrix)
    return column, header._replace(shape=column.shape, is_vector=True)


def _options_for(header: Header, request: Request, is_same_codec: bool) -> LayoutOptions:
    """It keeps its layout where it can, and follows the main matrix in base and index width."""
    codec = request.codec
    asked = request.layout
    if codec.several == "vectors":
        return LayoutOptions(layout="dense", order="column")
    keeps_layout = header.layout in codec.layouts and (is_same_codec or header.layout == "dense")
    options = own_options(header) if keeps_layout else LayoutOptions()
    options = options.replace(index_type=None if asked.index_type == "u16" else asked.index_type, base=asked.base)
    if asked.dialect in codec.dialects:
        options = options.replace(dialect=asked.dialect, order=None)
    return completed(options, header, codec, is_same_codec)


def _in_type_of(main: Output, matrix: Matrix, request: Request) -> Matrix | None:
    """The companion in the type that the codec or --dtype sets; None if it is free to keep its own."""
    asked = request.layout.dtype
    if request.codec.one_dtype:
        if main.plan.dtype == bool:
            raise RequestError(f"in {request.codec.name}, nothing can follow a pattern")
        return retyped(matrix, main.plan.dtype.name, may_round=bool(asked))
    try:
        return retyped(matrix, asked) if asked else None
    except RequestError:
        return None  # --dtype was meant for the main matrix, and this one's values do not fit it
