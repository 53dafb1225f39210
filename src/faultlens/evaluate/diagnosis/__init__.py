"""The kind `diagnosis`."""
