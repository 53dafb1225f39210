"""Alarms from machinery sensor logs, each with the sensors and hours that caused it."""

import lazy_loader

__version__ = "0.1.0"
__getattr__, __dir__, __all__ = lazy_loader.attach(
    __name__,
    submodules=["explain", "logs", "vibration"],
    submod_attrs={"scoring.api": ["score"]},
)
