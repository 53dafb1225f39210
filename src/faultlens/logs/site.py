"""Put the times that a user writes, in the config or an events file, on the readings' clock."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Self, TypeVar

from faultlens.config.base import Settings, to_clock
from faultlens.errors import InputError

Section = TypeVar("Section", bound=Settings)


@dataclass(frozen=True)
class Site:
    """What is known of the wall clock where an asset stands."""

    timezone: str | None = None  # the dataset's, or one that changes its offset as the logs do
    offsets: tuple[str, ...] = ()  # of its logs' stamps, such as +09:00

    @classmethod
    def of(cls, timezone: str | None, quality: Mapping[str, Any]) -> Self:
        return cls(timezone or quality.get("fitting_zone"), tuple(quality.get("utc_offsets", ())))

    @property
    def zone(self) -> str | None:
        """The `timezone`, or else the logs' only offset."""
        return self.timezone or (self.offsets[0] if len(self.offsets) == 1 else None)

    def place(self, moment: datetime, what: str) -> datetime:
        """`what` names the time in a message."""
        if moment.tzinfo and not (self.timezone or self.offsets):
            raise InputError(
                f"{what} is in UTC or has an offset, but the logs' stamps have no zone. Set "
                "`timezone` to theirs."
            )
        if self.offsets and not (moment.tzinfo or self.timezone):
            if len(self.offsets) > 1:
                raise InputError(
                    f"{what} has no offset, and the logs' stamps have several that fit no zone "
                    f"({', '.join(self.offsets)}). Set `timezone`, or write it with its offset."
                )
            moment = datetime.fromisoformat(moment.isoformat() + self.offsets[0])
        return to_clock(moment, self.timezone)

    def trained_until(self, training: Section) -> Section:
        """Some settings, with their `train_until` on the readings' clock."""
        until = dict(training)["train_until"]
        placed = until and self.place(until, f"`train_until` ({until})")
        return training.model_copy(update={"train_until": placed})
