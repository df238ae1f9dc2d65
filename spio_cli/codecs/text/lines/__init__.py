"""Cutting text into chunks, lines and words, on threads."""
