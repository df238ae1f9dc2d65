"""pyarrow, which is an optional extra."""

from typing import Any

from spio_cli.core.errors import missing_extra

METADATA_KEY = b"spio"


def pyarrow() -> Any:
    try:
        import pyarrow.parquet
    except ImportError as error:
        raise missing_extra("Parquet", "parquet") from error
    return pyarrow
