"""A dataset of vibration recordings, and the simulated pump that makes one."""

from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from faultlens.config.base import Names, OneOrMore, Settings
from faultlens.config.public import SOURCES

SHEET = "runs.csv"  # the name of a simulator's sheet
# The keys of a dataset that mean something for recordings. The last five apply to text signals.
DATASET_KEYS = (
    *("recordings", "simulate", "public"),
    *("encoding", "separator", "decimal", "thousands", "header_row"),
)
Column = NonNegativeInt | str


class Recordings(Settings):
    """A sheet with a row per recording. The keys below stand in for its empty or absent cells."""

    files: Names = []
    """The sheet, or several: `file`, `labels` (a;b), `group`, and any of the next five keys."""
    sample_rate: PositiveFloat | None = None
    """Samples per second. WAV files, and text with a column of seconds, state their own."""
    rpm: PositiveFloat | None = None
    """A constant shaft speed."""
    rpm_channel: Column | None = None
    """The signal's column that holds the speed in rpm: a number from 0, or a name."""
    tachometer: Column | None = None
    """The signal's column that holds tachometer pulses: a number from 0, or a name."""
    pulses_per_rev: PositiveInt | None = None
    """The tachometer's pulses in one turn. Default: 1."""
    channels: Annotated[list[Column], OneOrMore, Field(min_length=1)] | None = None
    """The columns that hold vibration. Default: all but the time and the speed."""
    axes: Names | None = None
    """Names for those columns, in tables and figures. Default: the file's own."""
    variable: str | None = None
    """The variable to read from MAT files. Default: all of the longest ones."""
    normal: Names = ["normal", "healthy", "none", "ok", "good", "baseline", "no fault"]
    """The labels that mean that nothing is wrong."""


def check_recordings(dataset: Any) -> None:
    """Refuse a second source, and the keys for logs, which would silently do nothing."""
    made = dataset.simulate or dataset.public
    if bool(dataset.recordings.files) + bool(dataset.simulate) + bool(dataset.public) != 1:
        raise ValueError("give exactly one of a sheet under 'recordings', 'simulate' and 'public'.")
    if made and not (isinstance(made, Pump) or (dataset.public and SOURCES[dataset.public].sheet)):
        raise ValueError("this source has logs, so 'recordings' does not apply to it.")
    if others := sorted(dataset.model_fields_set - set(DATASET_KEYS)):
        raise ValueError(
            f"'{others[0]}' is for logs, and does not apply to recordings. Their keys go under "
            "'recordings', as in {files: runs.csv, channels: [0, 1]}."
        )


class Pump(Settings):
    """A fuel supply pump on a test bed, healthy and with five single and three compound faults."""

    machine: Literal["pump"] = "pump"
    """Which simulator to run."""
    recordings: int = Field(3, ge=1, le=60)
    """Recordings of each condition at each speed. Each has its own mounting and severity."""
    turns: int = Field(120, ge=4, le=20_000)
    """Whole turns in each recording."""
    speeds: Annotated[
        list[Annotated[float, Field(ge=300, le=6000)]], OneOrMore, Field(min_length=1)
    ] = [1770]
    """Target speeds in rpm. Several become the sheet's `group`."""
    sample_rate: int = Field(25_600, ge=22_050, le=200_000)
    """Samples per second."""

    has_events: ClassVar[bool] = False

    def reading(self) -> dict[str, Any]:
        """The dataset's settings for the files that this simulator writes."""
        return {"recordings": {"axes": ["horizontal", "vertical", "axial"]}}
