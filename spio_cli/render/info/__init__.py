"""The reports of `info`."""
