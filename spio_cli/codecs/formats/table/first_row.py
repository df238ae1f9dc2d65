"""The first row of a dense table may be no row, but a header in numbers. Where it could be, the user is asked."""

from spio_cli.codecs.text.tables.cells import Cell, Row
from spio_cli.codecs.text.tables.sample import Sample
from spio_cli.codecs.undecided import Alternative, UndecidedError

_LONGEST_ROUND_NUMBER = 4  # letters, as in 0.25


def is_pivot_header(rows: list[Row]) -> bool:
    """As "user,10,20" is, above labelled rows whose values all have decimals."""
    if len(rows) < 2 or not all(row[0].is_word for row in rows):
        return False
    names = rows[0].cells[1:]
    are_ids = all(cell.is_integer for cell in names) and len({cell.text for cell in names}) == len(names) > 1
    return are_ids and not any(cell.is_integer for row in rows[1:] for cell in row.cells[1:])


def require_row(sample: Sample, header: Row | None, body: list[Row], label_columns: int) -> None:
    """Raises UndecidedError unless the body surely starts with a row."""
    if len(body) < 2:
        return
    number = body[0].line.number
    without = Alternative({"input_skip": number}, f"without line {number}")
    if header and not body[0].has_numbers and body[1].has_numbers and len(body[0].cells) > 1:
        choices = [Alternative({"input_skip": number - 1}, f"line {number} names the columns"), without]
    elif header and label_columns and _could_be_second_header(header, body, label_columns):
        choices = [without, Alternative({"input_header": True}, f"line {number} is a row")]
    elif not header and _could_be_header(sample, body, label_columns):
        as_names = [Alternative({"input_header": True}, f"line {number} names the columns")] if label_columns else []
        choices = [without, *as_names, Alternative({"input_skip": number - 1}, f"line {number} is a row")]
    else:
        return
    raise UndecidedError("this could be a header or a row of values", choices, line=number)


def _could_be_second_header(header: Row, body: list[Row], label_columns: int) -> bool:
    """pandas writes a line for each level of the columns. It has an empty corner, or tells apart equal names above."""
    first, *later = body
    if not (first[0].text or first[0].is_quoted):
        return all(row[0].text for row in later)
    names = header.texts[label_columns:]
    cells = first.cells[label_columns:]
    if not header[0].text or len(set(names)) == len(names) or not all(cell.is_integer for cell in cells):
        return False
    numbers = [cell.whole or 0 for cell in cells]
    are_consecutive = max(numbers, default=0) - min(numbers, default=0) < len(set(numbers))
    return are_consecutive and len(set(zip(names, numbers, strict=False))) == len(names)


def _could_be_header(sample: Sample, body: list[Row], label_columns: int) -> bool:
    first, *later = body
    width = sample.width - label_columns
    values = first.cells[label_columns:]
    are_whole = all(cell.is_integer for cell in values)
    stands_out = are_whole and not any(row[label_columns].is_integer for row in later)
    is_length = sample.width == 1 and (first[0].whole == len(later) > 1 or (stands_out and not sample.is_whole))
    is_numbered = [cell.text for cell in values] == list(map(str, range(width)))
    # Above labelled rows, "id,2019,2020" and "dose,0.1,0.5" are as likely headers as rows.
    are_distinct = len({cell.text for cell in values}) == width
    could_be_names = bool(label_columns) and are_distinct and (are_whole or _could_be_scale(values))
    return (is_length and are_whole) or could_be_names or (is_numbered and (width > 1 or stands_out))


def _could_be_scale(cells: list[Cell]) -> bool:
    """Times, doses and wavelengths come in order, or are round."""
    numbers = [cell.number.real for cell in cells if cell.number is not None]
    is_in_order = numbers in (sorted(numbers), sorted(numbers, reverse=True))
    are_round = all(len(cell.text) <= _LONGEST_ROUND_NUMBER for cell in cells)
    return len(numbers) == len(cells) > 1 and (is_in_order or are_round)
