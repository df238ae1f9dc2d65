"""`--manifest`: hold each object of a file to the fingerprint that its line gives."""

from dataclasses import replace

from spio_cli.analysis.fingerprint import fingerprint
from spio_cli.analysis.label_marks import graph_fingerprint, texts_fingerprint
from spio_cli.checks.compare import partners
from spio_cli.checks.compare.label_columns import not_kept_otherwise
from spio_cli.checks.compare.losses import NOUNS, Party, report_missing, report_missing_columns, report_no_labels
from spio_cli.checks.verify.drift import Figures, LabelFigures, figures_of, label_drift, matrix_drift
from spio_cli.checks.verify.inspected import Inspected
from spio_cli.checks.verify.manifest import UPDATE_HINT, Pinned, PinnedLabels
from spio_cli.codecs.beside import ANNDATA_GROUPS, BOTH_AXES
from spio_cli.codecs.registry import CODECS
from spio_cli.core.context import Context
from spio_cli.core.findings import Finding, Findings
from spio_cli.core.rules import Rule
from spio_cli.core.units import listed
from spio_cli.dataset.orienting import is_swapped, oriented
from spio_cli.matrix.labels import Labels
from spio_cli.matrix.matrix import Matrix

_NO_ORDER_HINT = "if it is a copy that only numbers its names otherwise, --against compares it by name"


def check_fingerprint(matrix: Matrix, expected: str, findings: Findings) -> None:
    if not _has_fingerprint(matrix, expected):
        findings.error(Rule.FINGERPRINT_DIFFERS, f"the fingerprint is {fingerprint(matrix)}, not {expected}")


def _has_fingerprint(matrix: Matrix, expected: str) -> bool:
    """That of a graph whose nodes go by their names will do as well."""
    return fingerprint(matrix) == expected or graph_fingerprint(matrix) == expected


def check_pinned(own: Inspected, pin: Pinned, context: Context) -> list[Finding]:
    assert own.picked and own.dataset.contents
    objects = partners.listing(own.dataset)
    codec = own.dataset.contents.codec
    party = Party("the file", codec, must_be_whole=True)
    holder = party.holding(own.picked)._replace(is_swapped=is_swapped(own.dataset, _axis_names(pin)))
    is_same_format = holder.has_format(CODECS.get(pin.codec or ""))
    is_original = is_same_format and pin.is_at(own.dataset.name or "")
    picked = own.picked.position
    if holder.is_swapped and own.matrix:
        alone = replace(own.dataset, main=own.picked.holding(own.matrix), companions=())
        own = own._replace(matrix=oriented(alone, _axis_names(pin)).matrix())
    hint_on_change = UPDATE_HINT
    if own.dataset.is_numbered_by_spio:
        pin = pin._replace(graph_fingerprint=pin.list_fingerprint)
        hint_on_change = _NO_ORDER_HINT if all(pin.labels) and not is_same_format else UPDATE_HINT
    by_name_only = party.shares_names_with(CODECS.get(pin.codec or ""))
    pairs = partners.partners(objects, pin.objects, by_name_only=by_name_only) if pin.covers_several else {}
    expected: dict[int, str | None] = {picked: pin.fingerprint}
    if own.is_narrowed and picked in pairs:
        expected = {picked: pin.fingerprints[pairs[picked]]}
    elif pin.covers_several and not own.is_narrowed:
        expected = {left: pin.fingerprints[right] for left, right in pairs.items()}
        missing = partners.unpaired(pin.objects, pairs.values())
        report_missing([each for each in missing if not each.is_main], objects[picked], party, context.findings)
        if any(each.is_main for each in missing):
            message = "no object has the name or the shape of the manifest's main matrix"
            context.findings.error(Rule.FINGERPRINT_DIFFERS, message)
    is_all_meant = not (own.is_narrowed and pin.covers_several)
    unpinned = [
        each.label for each in objects if not expected.get(each.position) and (is_all_meant or each.position == picked)
    ]
    if unpinned:
        message = f"the manifest has no fingerprint for {listed(unpinned)}"
        is_added_by_format = codec.adds_objects and not is_same_format
        if pin.is_complete and not is_added_by_format and (pin.covers_several or not own.is_narrowed):
            context.findings.error(Rule.NOT_IN_MANIFEST, message, hint=UPDATE_HINT)
        else:
            hint = "`spio info --json` without --object gives one for each"
            context.findings.note("not_compared", message, hint=hint)
    pinned_shapes = {left: pin.objects[right].shape for left, right in pairs.items()}
    found = []
    for position, value in expected.items():
        if value and (matrix := own.matrix_of(position, context)):
            findings = Findings()
            is_described = not pin.covers_several or (position in pairs and pin.objects[pairs[position]].is_main)
            own_labels = pin.object_labels[pairs[position]] if position in pairs else (None, None)
            labels = pin.labels if is_described else own_labels
            if is_described and pin.graph_fingerprint and all(matrix.notes.labels):
                _check_graph(matrix, pin, findings)
            else:
                if not _has_fingerprint(matrix, value):
                    pinned = pin.figures if is_described else Figures(pinned_shapes.get(position))
                    drift = matrix_drift(pinned, figures_of(matrix, is_dense=objects[position].is_dense))
                    findings.error(Rule.FINGERPRINT_DIFFERS, f"the matrix has changed: {drift}", hint=hint_on_change)
                _check_ids(matrix, pin._replace(labels=labels), holder, findings, is_original=is_original)
            for axis, pinned_labels in enumerate(labels):
                if pinned_labels:
                    _check_columns(matrix, axis, pinned_labels, holder, findings, is_same_format=is_same_format)
            found += own.labelled(findings.all(), position)
    return found


def _axis_names(pin: Pinned) -> tuple[str, str] | None:
    """What the rows and the columns of the pinned matrix are. An embedding has not the axes of its file."""
    codec = CODECS.get(pin.codec or "")
    name = next((each.name for each in pin.objects if each.is_main), None) or ""
    has_its_files = ANNDATA_GROUPS.get(name.partition("/")[0], BOTH_AXES) == BOTH_AXES
    return codec.axes if codec and has_its_files else None


def _has_ids(labels: Labels, pinned: PinnedLabels, party: Party) -> bool:
    """After the swap, genes may go by their names where the pinned ones went by their ids."""
    if texts_fingerprint(labels) == pinned.fingerprint:
        return True
    if not party.is_swapped or "gene_ids" not in labels.columns or "gene_ids" in dict(pinned.columns):
        return False
    return texts_fingerprint(labels.columns["gene_ids"]) == pinned.fingerprint


def _check_graph(matrix: Matrix, pin: Pinned, findings: Findings) -> None:
    if graph_fingerprint(matrix) == pin.graph_fingerprint:
        return
    if fingerprint(matrix) == pin.fingerprint:
        drift = "its nodes have other names"
    else:
        drift = matrix_drift(pin.figures, figures_of(matrix, is_dense=False))
    findings.error(Rule.FINGERPRINT_DIFFERS, f"the graph has changed: {drift}", hint=UPDATE_HINT)


def _check_ids(matrix: Matrix, pin: Pinned, party: Party, findings: Findings, *, is_original: bool) -> None:
    """The file that was pinned had room for its labels, if only in the files beside it."""
    for axis, (labels, pinned) in enumerate(zip(matrix.notes.labels, pin.labels, strict=True)):
        if pinned is None:
            continue
        if labels is None and is_original:
            findings.error(Rule.LABELS_DIFFER, f"the {NOUNS[axis]} labels are gone", hint=UPDATE_HINT)
        elif labels is None:
            if pinned.fingerprint != texts_fingerprint(Labels.numbered(matrix.shape[axis])):
                report_no_labels(axis, party, findings, are_of_a_graph=pin.graph_fingerprint is not None)
        elif not _has_ids(labels, pinned, party):
            drift = label_drift(pinned.figures, _label_figures(labels))
            findings.error(Rule.LABELS_DIFFER, f"the {NOUNS[axis]} labels have changed: {drift}", hint=UPDATE_HINT)


def _check_columns(
    matrix: Matrix, axis: int, pinned: PinnedLabels, party: Party, findings: Findings, *, is_same_format: bool
) -> None:
    if not pinned.columns:
        return
    labels = matrix.notes.labels[axis] or Labels.numbered(matrix.shape[axis])
    if _has_ids(labels, pinned, party):  # otherwise the cells are in another order, or are others
        for name, expected in pinned.columns:
            if name in labels.columns and texts_fingerprint(labels.columns[name]) != expected:
                findings.error(Rule.LABELS_DIFFER, f"the {NOUNS[axis]} labels' {name!r} has changed", hint=UPDATE_HINT)
    elif matrix.notes.labels[axis] is None:
        return  # the loss of the ids has been told
    marks = {name: mark for name, mark in pinned.columns if name not in labels.columns}
    names = list(marks) if is_same_format else not_kept_otherwise(marks, labels, ids=pinned.fingerprint)
    has_any_room = is_same_format and matrix.notes.labels[axis] is not None
    report_missing_columns(names, axis, party, findings, is_same_format=has_any_room)


def _label_figures(labels: Labels | None) -> LabelFigures | None:
    return LabelFigures(len(labels), labels[0], labels[-1]) if labels else None
