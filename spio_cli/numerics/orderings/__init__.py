"""A module for each way to find an order of the rows and columns."""
