"""The kind `compound`."""
