"""What a solve or a factorisation found in a row. A blocked row needs one that is not fine, so it is not judged."""

FINE, MISSING, ZERO, NEGATIVE, OVERFLOW, BLOCKED = range(6)
