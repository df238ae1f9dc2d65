"""What had to be assumed about a table's first lines, with the way to the other reading."""

from spio_cli.codecs.formats.table.head import TableHead, TableLine
from spio_cli.codecs.text.lines import lenient
from spio_cli.codecs.text.tables.named import is_word
from spio_cli.codecs.text.tables.sample import is_number
from spio_cli.core.findings import Findings

_EDGE_ROLES = {2: "_,row,col", 3: "_,row,col,value"}


def state_assumptions(head: TableHead, findings: Findings, *, is_guessed: bool, may_skip: bool) -> None:
    if not head.sample:
        return
    if may_skip and len(head.sample) > 1 and _could_be_header(head):
        _alert_of_first_row(head.sample[0], "a header", findings)
    if head.header and _could_be_row(head, head.header):
        message = f"line {head.header.place.number} and the first column are read as labels"
        findings.alert("assumed", message, hint="if they are values, write nan in the empty first cell")
    if head.header and _could_lack_corner(head, head.header):
        message = f"the first cell of line {head.header.place.number} is read as the corner above the row labels"
        hint = "if it names a column, and the last column is empty, start the line with a separator"
        findings.alert("assumed", message, hint=hint)
    if is_guessed and head.header and _could_list_edges(head):
        options = f"--from edges --input-skip {head.header.place.number} --input-columns {_EDGE_ROLES[head.width]}"
        findings.alert("assumed", "read as a dense table with labels", hint=f"pass {options} if it lists edges")


def state_line_of_length(head: TableHead, height: int, findings: Findings) -> None:
    """Many programs write a vector's length above its values."""
    first = head.sample[0]
    if not head.header and height > 1 and first.cells == [str(height - 1)]:
        _alert_of_first_row(first, "the vector's length", findings)


def _alert_of_first_row(first: TableLine, what: str, findings: Findings) -> None:
    number = first.place.number
    hint = f"pass --input-skip {number} if it is {what}"
    findings.alert("assumed", f"line {number} is read as a row of values", hint=hint)


def _could_be_header(head: TableHead) -> bool:
    """Of the first row."""
    first = head.sample[0]
    if head.header:  # pandas writes a line with an empty corner for each level of the columns
        return head.has_row_labels and first.cells[0] == "" and all(line.cells[0] for line in head.sample[1:])
    # Above labelled rows, "id,2019,2020" is as likely a header as a row.
    return head.has_row_labels or _are_numbered(first.cells[-head.width :])


def _could_be_row(head: TableHead, header: TableLine) -> bool:
    """A bare table whose first value is missing looks as if it had an empty corner."""
    labels = [*header.cells[1:], *(line.cells[0] for line in head.sample)]
    is_bare = not any(line.starts_quoted for line in (header, *head.sample))
    return header.cells[0] == "" and is_bare and all(map(is_number, labels)) and not _are_numbered(header.cells[1:])


def _could_lack_corner(head: TableHead, header: TableLine) -> bool:
    """R writes no corner. If the last column is empty too, the rows seem as wide as the header."""

    def ends_in_separator(line: TableLine) -> bool:
        return line.place.raw.rstrip(b" ").endswith(head.separator.encode())

    has_named_corner = head.has_row_labels and header.cells[0] != ""
    seems_as_wide = max(len(line.cells) for line in head.sample) == len(header.cells)
    is_wider = all(map(ends_in_separator, head.sample)) and not ends_in_separator(header)
    return has_named_corner and seems_as_wide and is_wider


def _could_list_edges(head: TableHead) -> bool:
    if not head.has_row_labels or head.width not in _EDGE_ROLES or is_word(head.sample[0].cells[0]):
        return False
    return all(lenient.whole(cell) is not None for line in head.sample for cell in line.cells[1:3])


def _are_numbered(cells: list[str]) -> bool:
    """As pandas calls columns without names."""
    return cells == [str(number) for number in range(len(cells))]
