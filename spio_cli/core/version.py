"""The version of spio."""

__version__ = "1.1.0"
