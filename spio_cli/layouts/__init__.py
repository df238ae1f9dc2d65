"""Arrays in memory, one module a layout. Each module has its class and two functions:

- `plan(matrix, options, types) -> Plan` sizes the layout from row bands, and can then emit it in pieces;
- `scan(layout, reading) -> Iterator[Entries]` validates arrays as stored, and yields their entries.
"""
