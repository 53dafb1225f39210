"""The kind `forecast`."""
