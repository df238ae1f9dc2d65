"""A folder of Parquet parts, as Spark, Dask and Arrow write one table. No NumPy here."""

from spio_cli.files.input_folders import InputFolder


def parts_in(folder: InputFolder, *, is_one_input: bool = False) -> list[str]:
    """Their names, in order. None if the folder holds anything else, or if its files may be tables of their own."""
    every = folder.names()
    names = sorted(name for name in every if not name.startswith((".", "_")))
    is_marked = is_one_input or "_SUCCESS" in every or folder.path.rstrip("/").endswith(".parquet")
    are_parts = all(name.endswith(".parquet") and (is_marked or name.startswith("part")) for name in names)
    return names if are_parts and all(map(folder.has, names)) else []
