"""Paths as they go into a command that the user may run."""


def as_argument(path: str) -> str:
    """A name that starts with a dash would be taken for an option."""
    return f"./{path}" if path.startswith("-") and path != "-" else path
