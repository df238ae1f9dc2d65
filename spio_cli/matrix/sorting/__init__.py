"""Entries in any order to sorted rows, in memory or through scratch files."""
