"""The built-in backends. Each module exports `backend`, as any plugin does."""
