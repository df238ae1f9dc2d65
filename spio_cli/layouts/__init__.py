"""Arrays in memory, one module a layout. `registry` declares them all, and says what a module must have."""
