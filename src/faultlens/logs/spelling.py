"""When two labels name the same class."""

import pandas as pd

from faultlens.logs.names import key


def one_spelling(names: pd.Series) -> pd.Series:
    """`Bearing` and `bearing.`, or `2` and `2.0`, are one class, spelled as most rows spell it."""
    names = names.str.normalize("NFC").str.replace(r"^(-?\d+)[.,]0+$", r"\1", regex=True)
    usual: dict[str, str] = {}
    spelled = {name: usual.setdefault(key(name), name) for name in names.value_counts().index}
    return names.map(spelled).astype("str")
