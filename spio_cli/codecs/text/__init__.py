"""Lines of numbers, read and written on threads: what the text codecs share. This is no codec itself."""
