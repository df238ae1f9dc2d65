"""File formats, one module or package each. A codec's module has up to three functions:

- `recognise(source) -> bool`, unless the signature in the registry settles it;
- `objects(source, options, findings) -> list[StoredObject]`, which reads headers only;
- `write(sink, outputs, writing)`, which gets each object's plan before any of its entries.

One that holds several objects may add `can_follow(main, other, following) -> bool`, which judges headers. One that
writes a folder names its describing file in `DESCRIPTION`, and has `is_replaceable(folder) -> bool`.
"""
