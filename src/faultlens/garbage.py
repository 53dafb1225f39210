"""Spare a short process most of Python's searches for cyclic garbage."""

import atexit
import gc


def collect_seldom() -> None:
    """The libraries' imports make a million objects that all stay. By default, searching them
    again and again, and once more at exit, takes a quarter of a short process's time."""
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)
