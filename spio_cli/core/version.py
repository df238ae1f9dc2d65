"""The version of spio."""

__version__ = "2.0.0"
