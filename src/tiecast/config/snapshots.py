"""Where a timed network is cut."""

import re
from datetime import UTC, date, datetime
from typing import Annotated, Self

from pydantic import Field, StringConstraints, model_validator

from tiecast.config.base import Settings
from tiecast.errors import InputError

SECONDS = {"s": 1, "min": 60, "h": 3600, "d": 86400, "w": 7 * 86400, "y": 365.25 * 86400}
DURATION = rf"^(\d*\.?\d+) ?({'|'.join(SECONDS)})?$"


class SnapshotSettings(Settings):
    intervals: int = Field(5, ge=2, le=50)
    """How many intervals to cut from the end of the history."""
    share: float = Field(0.1, gt=0, le=0.4)
    """The share of all links that each interval holds."""
    horizon: Annotated[str, StringConstraints(pattern=DURATION)] | Annotated[float, Field(gt=0)] | None = None
    """Cut by duration instead: a number with s, min, h, d, w or y, such as 30d, or a number of periods."""
    at: tuple[float | datetime | date, ...] = ()
    """Cut at these times instead: dates (in UTC unless they say otherwise) or numbers."""

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if self.at and self.horizon is not None:
            raise ValueError("give either `horizon` or `at`, not both")
        return self

    def horizon_on(self, clock: str) -> float | None:
        """The horizon in the network's own unit of time."""
        if self.horizon is None:
            return None
        number, unit = (
            re.findall(DURATION, self.horizon)[0] if isinstance(self.horizon, str) else (self.horizon, "")
        )
        if float(number) == 0:
            raise InputError("The horizon must be longer than zero.")
        if clock == "seconds" and not unit:
            raise InputError(f"The times are dates, so the horizon needs a unit, as in {float(number):g}d.")
        if clock != "seconds" and unit:
            raise InputError(f"The times are plain numbers, so the horizon takes no unit, as in {number}.")
        return float(number) * SECONDS.get(unit, 1)

    def cut_times(self) -> list[float]:
        return [_timestamp(time) if isinstance(time, date) else time for time in self.at]


def _timestamp(time: date) -> float:
    moment = datetime.fromisoformat(time.isoformat())
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
