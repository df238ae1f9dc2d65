"""Tar and ZIP files, whose members have formats of their own."""
