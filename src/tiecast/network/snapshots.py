"""Choose where a timed network is cut."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tiecast.config.snapshots import SnapshotSettings
from tiecast.errors import InputError
from tiecast.network.links import distinct_links
from tiecast.network.network import Network
from tiecast.runtime.arrays import sorted_distinct

MOST_PERIODS = 24
STRAGGLERS = 0.1
"""Events after a silence longer than the horizon are stragglers, if they are under this share of an interval's."""


class ShortHistory(InputError):
    """The network does not reach one horizon back."""


def cut_snapshots(
    network: Network,
    *,
    intervals: int = 5,
    share: float = 0.1,
    horizon: float | None = None,
    at: Sequence[float] | None = None,
) -> Network:
    """The network with its `cuts` set, the last of them at its last event.

    Cuts fall at the times `at`, or else every `horizon` back from the last event, or else so that each
    of the last `intervals` holds `share` of the links. Equal times stay together, and data in at most
    `MOST_PERIODS` periods keeps its periods. No interval of a `horizon` is empty: a silence joins the next one.
    A network without times gets no cuts.
    """
    if not network.timed:
        if horizon is not None or at:
            raise InputError("Snapshots were asked for by time, but the network has no times.")
        return network
    times = sorted_distinct(network.events["time"].to_numpy())
    # Ties that have since ended count too.
    history = network.positive_only().events[["source", "target", "time"]]
    formed = np.sort(distinct_links(history, network.n_actors, network.directed)["first"])
    if not len(formed):
        return network
    if at:
        cuts = np.asarray(at, dtype=float)
        if cuts.min() < times[0] or cuts.max() > times[-1]:
            raise InputError(
                f"Cut points must lie within the data's times, {times[0]:.15g} to {times[-1]:.15g}."
            )
    elif horizon is not None:
        if times[-1] - horizon < formed[0]:
            raise ShortHistory(
                "The horizon is longer than the whole history, so nothing is left to learn from."
            )
        cuts = _cuts_by_duration(network.events["time"].to_numpy(), horizon, intervals, formed[0])
    elif len(times) <= MOST_PERIODS or network.waves:
        cuts = times[-MOST_PERIODS:]
    else:
        counts = np.round(len(formed) * (1 - share * np.arange(1, intervals + 1))).astype(int)
        cuts = formed[counts[counts > 0] - 1]
    return replace(
        network,
        cuts=tuple(np.union1d(cuts[cuts >= formed[0]], times[-1:]).tolist()),
        horizon=None if at else horizon,
    )


def _cuts_by_duration(times: np.ndarray, horizon: float, intervals: int, earliest: float) -> np.ndarray:
    """The starts of intervals that each hold a `horizon` of activity, latest first. `times` are sorted.

    Neither a silence nor a few events after one, such as a row with a mistyped year, make an interval. They
    would set the expected number of links to almost nothing.
    """
    silences = np.flatnonzero(np.diff(times) > horizon)
    before = silences + 1 - np.searchsorted(times, times[silences] - horizon, "right")
    ends = times[silences[len(times) - 1 - silences <= STRAGGLERS * before]]
    ends = ends[ends - horizon >= earliest]
    cuts = [ends[0] if len(ends) else times[-1]]
    while len(cuts) <= intervals and (start := cuts[-1] - horizon) >= times[0]:
        latest = times[np.searchsorted(times, start, "right") - 1]
        cuts.append(start if latest > start - horizon else latest)
    return np.array(cuts[1:])


def cut_by(network: Network, settings: SnapshotSettings) -> Network:
    """`cut_snapshots` as the config words it."""
    horizon, at = settings.horizon_on(network.clock), settings.cut_times()
    return cut_snapshots(network, intervals=settings.intervals, share=settings.share, horizon=horizon, at=at)


def describe_horizon(network: Network) -> str | None:
    """How far ahead the predictions look: a length of time or, where the intervals' lengths differ, of links."""
    if len(network.cuts) < 2:
        return None
    lengths = np.diff(network.cuts)
    if network.waves and network.horizon is None:
        return "1 wave"
    length = network.horizon or lengths[-1]
    units = (
        {"day": 86400, "hour": 3600, "minute": 60, "second": 1}
        if network.clock == "seconds"
        else {"period": 1}
    )
    unit = next((name for name, size in units.items() if length >= size), list(units)[-1])
    count = np.format_float_positional(length / units[unit], precision=3, fractional=False, trim="-")
    duration = f"{count} {unit}{'' if count == '1' else 's'}"
    if network.horizon or np.allclose(lengths, length):
        return duration
    new_links = (network.positive_only().links["first"] > network.cuts[-2]).sum()
    return f"about {new_links:,} new links (which last took {duration})"
