"""Column names: when two are the same, and which ones a pattern means. Standard library only."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache


@lru_cache(maxsize=16_384)
def key(name: str) -> str:
    """The form in which names are compared: without letter case, padding or a final full stop."""
    plain = " ".join(unicodedata.normalize("NFKC", name).split()).casefold()
    return plain.rstrip(". ") or plain


def matching(patterns: Iterable[str], names: Iterable[str]) -> list[str]:
    """The names that fit any pattern, in their own order and spelling. Only `*` is special."""
    keys = {key(pattern) for pattern in patterns}
    wild = [".*".join(map(re.escape, re.split(r"\*+", k))) for k in keys if "*" in k]
    fits = re.compile("|".join(wild) or "(?!)").fullmatch
    return [name for name in names if key(name) in keys or fits(key(name))]


def listed(names: Sequence[str], most: int = 6) -> str:
    """Some names, and how many more there are."""
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def counted(number: int, noun: str) -> str:
    """Such as "1 row" or "1,200 rows"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
