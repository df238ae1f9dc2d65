"""Reading one number, in any spelling."""
