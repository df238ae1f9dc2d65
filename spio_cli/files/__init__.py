"""Bytes coming in and going out: sources, archives, compression, and sinks that are atomic."""
