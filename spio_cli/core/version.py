"""The version of spio."""

__version__ = "1.0.0"
