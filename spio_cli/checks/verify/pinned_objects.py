"""`--manifest`: hold each object of a file to the fingerprint that its line gives."""

from spio_cli.analysis.fingerprint import fingerprint
from spio_cli.analysis.label_marks import graph_fingerprint, texts_fingerprint
from spio_cli.checks.compare import partners
from spio_cli.checks.compare.label_columns import not_kept_otherwise
from spio_cli.checks.compare.losses import NOUNS, Party, report_missing, report_missing_columns, report_no_labels
from spio_cli.checks.verify.drift import Figures, LabelFigures, figures_of, label_drift, matrix_drift
from spio_cli.checks.verify.inspected import Inspected
from spio_cli.checks.verify.manifest import UPDATE_HINT, Pinned, PinnedLabels
from spio_cli.codecs.registry import CODECS
from spio_cli.core.context import Context
from spio_cli.core.findings import Finding, Findings
from spio_cli.core.rules import Rule
from spio_cli.core.units import listed
from spio_cli.matrix.labels import Labels
from spio_cli.matrix.matrix import Matrix


def check_fingerprint(matrix: Matrix, expected: str, findings: Findings) -> None:
    if not _has_fingerprint(matrix, expected):
        findings.error(Rule.FINGERPRINT_DIFFERS, f"the fingerprint is {fingerprint(matrix)}, not {expected}")


def _has_fingerprint(matrix: Matrix, expected: str) -> bool:
    """That of a graph whose nodes go by their names will do as well."""
    return fingerprint(matrix) == expected or graph_fingerprint(matrix) == expected


def check_pinned(own: Inspected, pin: Pinned, context: Context) -> list[Finding]:
    assert own.picked and own.dataset.contents
    objects = partners.listing(own.dataset)
    party = Party("the file", own.dataset.contents.codec, must_be_whole=True)
    holder = party.holding(own.picked)
    is_same_format = holder.has_format(CODECS.get(pin.codec or ""))
    is_original = is_same_format and pin.is_at(own.dataset.name or "")
    picked = own.picked.position
    pairs = partners.partners(objects, pin.objects) if pin.covers_several else {}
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
        is_added_by_format = own.dataset.contents.codec.adds_objects and not is_same_format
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
            if is_described and pin.graph_fingerprint and all(matrix.notes.labels):
                _check_graph(matrix, pin, findings)
            else:
                if not _has_fingerprint(matrix, value):
                    pinned = pin.figures if is_described else Figures(pinned_shapes.get(position))
                    drift = matrix_drift(pinned, figures_of(matrix, is_dense=objects[position].is_dense))
                    findings.error(Rule.FINGERPRINT_DIFFERS, f"the matrix has changed: {drift}", hint=UPDATE_HINT)
                if is_described:
                    _check_ids(matrix, pin, holder, findings, is_original=is_original)
            for axis, pinned_labels in enumerate(pin.labels):
                if is_described and pinned_labels:
                    _check_columns(matrix, axis, pinned_labels, holder, findings, is_same_format=is_same_format)
            found += own.labelled(findings.all(), position)
    return found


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
        elif texts_fingerprint(labels) != pinned.fingerprint:
            drift = label_drift(pinned.figures, _label_figures(labels))
            findings.error(Rule.LABELS_DIFFER, f"the {NOUNS[axis]} labels have changed: {drift}", hint=UPDATE_HINT)


def _check_columns(
    matrix: Matrix, axis: int, pinned: PinnedLabels, party: Party, findings: Findings, *, is_same_format: bool
) -> None:
    if not pinned.columns:
        return
    labels = matrix.notes.labels[axis] or Labels.numbered(matrix.shape[axis])
    if texts_fingerprint(labels) == pinned.fingerprint:  # otherwise the cells are in another order, or are others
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
