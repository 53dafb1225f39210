"""What the parts of one call to `faultlens.score` share."""

from pathlib import Path
from typing import NamedTuple

from faultlens.config.reading import Reading
from faultlens.errors import InputError
from faultlens.scoring.given import Ledger
from faultlens.scoring.history import History
from faultlens.scoring.models import Models
from faultlens.scoring.outcome import Options, Outcome


class Call(NamedTuple):
    models: Models
    settings: Reading  # of the first model, with the call's changes
    options: Options
    history: History
    ledger: Ledger
    outcome: Outcome
    scratch: Path


def other_model(history: History, remedy: str) -> InputError:
    whose = f" of {history.asset}" * bool(history.asset)
    return InputError(f"The output folder holds another model's results{whose}. {remedy}")
