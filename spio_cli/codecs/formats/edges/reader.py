"""Read an edge list on the threaded parser, and state all that had to be assumed."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from spio_cli.codecs import registry
from spio_cli.codecs.beside import Extra
from spio_cli.codecs.formats.edges.head import EdgesHead, Told
from spio_cli.codecs.formats.edges.rewriting import SEPARATOR, Rewriting
from spio_cli.codecs.objects import StoredObject
from spio_cli.codecs.text.lines import body
from spio_cli.codecs.text.lines.encoding import plain_text
from spio_cli.codecs.text.lines.form import INTEGER, REAL, Form
from spio_cli.codecs.text.node_names import Nodes
from spio_cli.codecs.text.tables import columns, dialects, guessing, named
from spio_cli.codecs.text.tables.sample import is_data, read_table
from spio_cli.core import limits
from spio_cli.core.errors import InputError
from spio_cli.core.findings import Findings
from spio_cli.core.rules import Rule
from spio_cli.core.units import entries
from spio_cli.files.sources import Source
from spio_cli.layouts.shared.scanning import Entries, Extent, Reading, through
from spio_cli.matrix.band import Shape, Triplets, index_dtype
from spio_cli.matrix.matrix import NO_LABELS, LabelPair

_MEANINGS = ("the row", "the column", "the value", "its imaginary part")
_WARNINGS = body.WARNINGS | body.ROUNDING


def recognise(source: Source) -> bool:
    source = plain_text(source)
    if b"\0" in source.read(0, 1024):
        return False
    table = read_table(source)
    promised = registry.for_path(source.name)
    is_named_so = promised and promised.last_resort
    if (
        any(map(dialects.is_own, table.comments))
        or dialects.own_header(table)
        or (is_named_so and (table.titles or table.sample))
    ):
        return True
    # Most lines must be data, and a title counts as a quarter of a line.
    data_lines = sum(is_data(row.cells) for row in table.sample)
    if 2 * data_lines > len(table.sample) + len(table.titles) // 4:
        return True
    of_words = named.read_table(source, skip=0)
    if dialects.own_header(of_words):
        return True
    return named.has_names(of_words, nodes=None) and named.looks_like_edges(of_words)


def objects(
    source: Source,
    findings: Findings,
    is_guessed: bool = True,
    *,
    input_base: int | None,
    input_columns: str | None,
    input_dtype: str | None,
    input_dialect: str | None,
    input_shape: Shape | str | None,
    input_skip: int | None,
) -> list[StoredObject | Extra]:
    told = Told(
        base=input_base,
        columns=input_columns,
        dtype=input_dtype,
        dialect=input_dialect,
        shape=input_shape,
        skip=input_skip,
        is_guessed=is_guessed,
    )
    source = plain_text(source, findings)
    head = EdgesHead(source, told)
    reader = _EdgesReader(source, head)
    stored = StoredObject(head.header, reader.scan, comments=head.comments, state_guess=reader.state_first_guess)
    if head.has_names:
        stored = replace(stored, labels=reader.labels)
    if head.known.is_symmetry_open and (triangle := reader.only_triangle()):
        symmetry = "hermitian" if head.header.dtype.kind == "c" else "symmetric"
        findings.detail("assumed", f"only the {triangle} triangle is stored, which for CHOLMOD means {symmetry}")
        stored = stored.with_header(symmetry=symmetry, triangle=triangle)
    return [stored, *head.extras()]


class _EdgesReader:
    def __init__(self, source: Source, head: EdgesHead) -> None:
        self._source = source
        self._head = head
        self._nodes: Nodes | None = None  # as the last scan numbered them

    def labels(self, shape: Shape) -> LabelPair:
        return self._nodes.labels() if self._nodes else NO_LABELS

    def state_first_guess(self, findings: Findings) -> None:
        """As far as the first lines show it."""
        table = self._head.table
        if not table.sample:
            return
        nodes = self._head.columns.picked[:2]
        has_zero = any(row.cells[k : k + 1] == ["0"] for row in table.sample for k in nodes)
        later_entries = len(table.sample) - 1 if table.is_whole else None
        self._state_assumptions(findings)
        self._guess(later_entries, reach=None, has_zero=has_zero or None).state(findings)

    def only_triangle(self) -> str | None:
        """It takes a pass of its own, which ends once both triangles have shown."""
        self._source.size()  # a pipe is kept for the second pass
        triangles = set()
        for part in self._lines(Findings(thorough=True)):
            rows, cols, _ = part.data.triplets()
            if (rows > cols).any():
                triangles.add("lower")
            if (rows < cols).any():
                triangles.add("upper")
            if len(triangles) > 1:
                return None
        return next(iter(triangles), None)

    def scan(self, reading: Reading) -> Iterator[Entries]:
        head = self._head
        header = head.header
        findings = reading.findings
        count = 0
        reach = (0, 0)
        has_zero = False
        self._state_assumptions(findings)
        shape = header.shape or reach
        try:
            for part in self._lines(findings):
                if head.known.has_closing_zero:
                    part = self._without_closing_zero(part, count)
                    if not part.data.nnz:
                        continue
                rows, cols, _ = part.data.triplets()
                if head.is_base_assumed and not has_zero:
                    has_zero = not (rows.all() and cols.all())
                if header.shape is None:
                    reach = (max(reach[0], int(rows.max()) + 1), max(reach[1], int(cols.max()) + 1))
                    shape = reach if self._is_fitted else (max(reach), max(reach))
                    index = index_dtype(*reach)
                    rows = rows.astype(index, copy=False)
                    cols = cols.astype(index, copy=False)
                count += len(rows)
                data = Triplets(rows, cols, body.narrowed(part, header.dtype))
                yield Entries(data, part.locate, Extent(shape, stored=count))
        except InputError as error:
            if error.rule in (Rule.INVALID_ENTRY, Rule.INVALID_INDEX):
                head.add_hints(error)
            raise
        self._check_count(count, findings)
        if count:
            self._guess(count - 1, reach=reach, has_zero=has_zero).state(findings)

    @property
    def _is_fitted(self) -> bool:
        head = self._head
        return head.shape == "fit" and head.header.symmetry == "general" and head.columns.direction is None

    def _lines(self, findings: Findings) -> Iterator[Entries]:
        head = self._head
        table = head.table
        if not table.sample:
            return iter(())
        picked = head.columns.picked
        has_rest = head.columns.width > len(picked)
        are_leading = picked == tuple(range(len(picked)))
        # The parser takes a run of tabs for one, so an empty cell would let an ignored column slip into its place.
        could_slip = has_rest and table.separator == "\t"
        has_words = head.has_names or head.columns.has_dict or head.columns.direction is not None
        if has_words or could_slip or not are_leading or head.point == table.separator:
            return self._rewritten_lines(findings)
        first = table.sample[0].line
        form = self._form(table.separator)._replace(ignores_rest=has_rest)
        return self._parsed(self._source, first.start, form, findings)

    def _parsed(self, source: Source, offset: int, form: Form, findings: Findings) -> Iterator[Entries]:
        table = self._head.table
        first_line = table.sample[0].line.number
        is_own = any(map(dialects.is_own, table.comments))
        return body.parse_body(source, offset, first_line, form, findings, _WARNINGS, needs_last_newline=is_own)

    def _rewritten_lines(self, findings: Findings) -> Iterator[Entries]:
        head = self._head
        if head.has_names:
            self._nodes = Nodes(self._source.context.budget, are_two_kinds=self._is_fitted)
        rewriting = Rewriting(self._source, head.table, head.columns, self._nodes)
        for part in self._parsed(rewriting.source(), 0, self._form(SEPARATOR), findings):
            if head.columns.direction is None or findings.damaged:
                yield part
                continue
            # Gephi says of each edge whether it is undirected, so a header's symmetry could not say it.
            edges = part.data.triplets()
            undirected = rewriting.undirected_among(edges)
            both_ways = Triplets.joined([edges, edges.select(undirected).transposed()])
            yield Entries(both_ways, through(np.append(np.arange(edges.nnz), undirected), part.locate))

    def _form(self, separator: str) -> Form:
        head = self._head
        header = head.header
        rows, cols = header.shape or (limits.DIMENSION, limits.DIMENSION)
        return Form(
            index_fields=2,
            value_fields=head.columns.value_fields,
            kind=INTEGER if header.dtype.kind == "i" else REAL,
            base=header.base,
            rows=rows,
            cols=cols,
            separator=0 if separator in " \t" else ord(separator),
            point=ord(head.point),
            quotes=True,
            other_comment=ord("#"),
        )

    def _without_closing_zero(self, part: Entries, before: int) -> Entries:
        """It stands in the corner that the comments declare, whatever --input-shape says."""
        known = self._head.known
        data = part.data.triplets()
        is_one_more = before + data.nnz - 1 == known.entries
        is_corner = (data.rows[-1] + 1, data.cols[-1] + 1) == known.shape
        if is_one_more and is_corner and data.values[-1] == 0:
            return part._replace(data=data.select(slice(-1)))
        return part

    def _state_assumptions(self, findings: Findings) -> None:
        head = self._head
        names, line = columns.header_of(head.table)
        picked = head.columns.picked
        is_told = head.told.columns is not None
        if line and head.table.sample and not is_told and not all(columns.role_of(names[k]) for k in picked):
            readings = [f"{names[k]!r} is read as {meaning}" for k, meaning in zip(picked, _MEANINGS, strict=False)]
            findings.note("assumed", ", ".join(readings))
        if head.columns.remark:
            findings.note("assumed", head.columns.remark)
        if head.point == ",":
            findings.note("assumed", "commas in values are read as decimal marks")
        if head.known.is_undirected and head.header.symmetry == "general":
            message = "the graph is undirected, and each edge is read in the direction listed"
            findings.note("assumed", message, hint="--input-dialect undirected adds the other direction")

    def _guess(self, later_entries: int | None, *, reach: Shape | None, has_zero: bool | None) -> guessing.Guess:
        head = self._head
        guess = guessing.Guess()
        for other in head.other_readings(later_entries):
            guess.offer(other)
        if head.has_names:
            self._guess_of_names(guess)
        elif head.is_base_assumed and not (has_zero and dialects.own_header(head.table)):
            guess.take_base(head.header.base, has_zero)
        if reach and head.shape is None and not head.has_names:
            is_graph = head.header.symmetry != "general" or head.columns.has_dict or head.columns.direction is not None
            guess.take_square((max(reach), max(reach)) if is_graph else reach)
        if head.columns.is_imaginary_guessed:
            guess.take("the fourth column as the imaginary part", "--input-columns row,col,value,_ if it is not")
        return guess

    def _guess_of_names(self, guess: guessing.Guess) -> None:
        head = self._head
        if head.known.is_binding or dialects.own_header(head.table):
            return
        guess.take("names for nodes, numbered as they first appear")
        row_column, col_column = head.columns.picked[:2]
        sample = [row for row in head.table.sample if len(row.cells) > max(row_column, col_column)]
        sources = [row.cells[row_column] for row in sample]
        targets = [row.cells[col_column] for row in sample]
        if len(sample) < 2:
            return
        is_first_alone = {sources[0], targets[0]}.isdisjoint(sources[1:] + targets[1:])
        could_have_header = head.told.skip is None and not head.table.titles and not head.columns.has_dict
        # pandas calls a column of values without a name 0.
        could_name_columns = not head.columns.value_fields or sample[0].cells[2:] == ["0"]
        if is_first_alone and could_have_header and could_name_columns:
            guess.offer(guessing.skip_for(sample[0], "a header"))
        is_graph = head.columns.is_headed or head.header.symmetry != "general"
        if head.shape is None and not is_graph and set(sources).isdisjoint(targets):
            guess.offer("--input-shape fit if rows and columns are different kinds of thing")
        if head.told.is_guessed and not is_graph and not any(map(named.is_word, targets)):
            guess.offer(guessing.AS_TABLE)

    def _check_count(self, count: int, findings: Findings) -> None:
        declared = self._head.known.entries
        if declared is None or declared == count or findings.damaged:
            return
        message = f"the header declares {entries(declared)}, and there are {count:,}"
        if self._head.known.is_binding:
            hint = "the file may be cut short; if lines were added or removed on purpose, correct the header"
            findings.fail(Rule.TRUNCATED if count < declared else Rule.COUNT_MISMATCH, message, hint=hint)
        else:
            findings.warn(Rule.COUNT_MISMATCH, message)
