"""A dataset: where its files come from, how to read them, and what is known of its faults."""

from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, TypeAdapter, ValidationError, model_validator

from faultlens.config.base import Names
from faultlens.config.furnace import Furnace
from faultlens.config.injection import Injection
from faultlens.config.labelled import Labelled
from faultlens.config.public import SOURCES, PublicName
from faultlens.config.reading import Events, Reading
from faultlens.config.recordings import Pump, Recordings, check_recordings
from faultlens.config.simulation import Engine, Radar


def _shorthand_for(key: str) -> BeforeValidator:
    return BeforeValidator(lambda value: {key: value} if isinstance(value, str | list) else value)


Machine = Annotated[
    Engine | Radar | Pump | Furnace, Field(discriminator="machine"), _shorthand_for("machine")
]


class Dataset(Labelled, Reading):
    """Give one of `files`, `recordings`, `simulate` and `public`. The last two bring defaults."""

    files: Annotated[Names, Field(min_length=1)] | None = None
    """A file, folder or glob, or a list of them. `{asset}` in a path tells machines apart."""
    recordings: Annotated[Recordings, _shorthand_for("files")] | None = None
    """Vibration recordings: the sheet that lists them, or a section."""
    simulate: Machine | None = None
    """A simulator: `engine`, `radar`, `pump` or `furnace`, or a section that has `machine`."""
    public: PublicName | None = None
    """A public dataset to download."""
    events: Annotated[Events, _shorthand_for("files")] | None = None
    """Known faults: a file, or a section. They score alarms, and label a `diagnosis`."""
    healthy: bool = False
    """No fault occurred, so every alarm counts as false."""
    inject: Injection | None = None
    """Faults to add to the readings, with their truth recorded."""

    @model_validator(mode="before")
    @classmethod
    def _add_the_sources_defaults(cls, values: Any) -> Any:
        if isinstance(values, str | list):
            return {"files": values}
        if not isinstance(values, dict):
            return values
        if source := SOURCES.get(str(values.get("public"))):
            return source.defaults | values
        if values.get("simulate"):
            try:
                return TypeAdapter(Machine).validate_python(values["simulate"]).reading() | values
            except ValidationError:
                pass  # the field's own validation reports it, under its key
        return values

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if self.recordings:
            check_recordings(self)
        elif sum(source is not None for source in (self.files, self.simulate, self.public)) != 1:
            raise ValueError(
                "give exactly one of 'files', 'simulate' and 'public', or 'recordings'."
            )
        if self.asset and any("{asset}" in pattern for pattern in self.files or []):
            raise ValueError("use either '{asset}' in 'files' or an 'asset' column, not both.")
        if self.healthy and (self.events or self.truth):
            raise ValueError("'healthy' contradicts 'events' and 'truth'. Remove one of them.")
        self.check_labelled()
        return self

    @property
    def has_truth(self) -> bool:
        """Whether the faults are known, so that alarms can be judged true or false."""
        return bool(self.events or self.truth or self.inject or self.simulate or self.healthy)
