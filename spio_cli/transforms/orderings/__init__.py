"""A module for each way to find the order p of --reorder."""
