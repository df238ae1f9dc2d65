"""The reports of `bench`."""
