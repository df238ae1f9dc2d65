"""Reports as strict JSON, a line each."""

import json
import math
from dataclasses import fields, is_dataclass
from typing import Any

from spio_cli.core.errors import Place, SpioError


def as_data(value: Any) -> Any:
    """Dicts, lists and scalars. A number that JSON lacks becomes "nan", "inf" or "-inf", and a complex [re, im]."""
    if isinstance(value, Place):
        return {key: part for key, part in value._asdict().items() if part is not None}
    if is_dataclass(value):
        return {field.name: as_data(getattr(value, field.name)) for field in fields(value) if field.repr}
    if hasattr(value, "_asdict"):
        return as_data(value._asdict())
    if isinstance(value, dict):
        return {key: as_data(part) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return [as_data(part) for part in value]
    if hasattr(value, "tolist"):
        return as_data(value.tolist())
    if isinstance(value, complex):
        return [as_data(value.real), as_data(value.imag)]
    if isinstance(value, str):  # undecodable bytes are kept as lone surrogates, which strict parsers refuse
        return value if value.isascii() else value.encode(errors="surrogateescape").decode(errors="backslashreplace")
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    return value


def error_record(file: str | None, error: SpioError) -> dict[str, Any]:
    details = {"message": error.message, "hint": error.hint, "file": error.file, "place": error.place}
    return {"file": file, "error": {"exit_code": error.exit_code, **details}}


def json_line(report: Any) -> str:
    return json.dumps(as_data(report), allow_nan=False)
