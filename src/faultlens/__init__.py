"""Alarms from machinery sensor logs, each with the sensors and hours that caused it."""

import os

import lazy_loader

from faultlens.garbage import collect_seldom

if "FAULTLENS_JOB" in os.environ:  # a script's own first line would come after its imports
    collect_seldom()

__version__ = "0.3.0"
__getattr__, __dir__, __all__ = lazy_loader.attach(
    __name__,
    submodules=["explain", "logs", "vibration"],
    submod_attrs={"scoring.api": ["score"]},
)
