"""The columns of labels, such as a cell's cluster, that one side of a comparison has and the other lacks."""

from collections.abc import Mapping

from spio_cli.analysis.label_marks import texts_fingerprint
from spio_cli.codecs.features import as_features, made_unique
from spio_cli.codecs.spec import CodecSpec
from spio_cli.matrix.labels import Labels
from spio_cli.matrix.texts import Texts


def missing_columns(having: Labels, lacking: Labels, *, is_same_format: bool) -> list[str]:
    names = [name for name in having.columns if name not in lacking.columns]
    if is_same_format:
        return names
    marks = {name: texts_fingerprint(having.columns[name]) for name in names}
    if "name" in marks and made_unique(Texts.of(having.columns["name"])) == lacking.ids:  # as scanpy keeps them
        del marks["name"]
    return not_kept_otherwise(marks, lacking, ids=texts_fingerprint(having)) if marks else []


def not_kept_otherwise(marks: Mapping[str, str], lacking: Labels, *, ids: str) -> list[str]:
    """Another format may call a column otherwise, or have filled it in unasked. Columns go by their fingerprints."""
    filled_in = [as_features(Labels(lacking.ids)).columns["type"], [""] * len(lacking)]
    known = {ids, *map(texts_fingerprint, [lacking.ids, *lacking.columns.values(), *filled_in])}
    return [name for name, mark in marks.items() if mark not in known]


def has_room_for_column(codec: CodecSpec, axis: int, name: str) -> bool:
    held = codec.label_columns[axis]
    return held is None or name in held
