"""Waves: each time is a complete observation, in which an actor may be away or give no answer."""

import numpy as np
import pandas as pd

from tiecast.io.edges import Edges
from tiecast.io.table import counted, examples
from tiecast.network.ids import rows_of
from tiecast.network.links import pair_keys

MOST_WAVES = 1000


def in_waves(
    edges: Edges, events: pd.DataFrame, directed: bool, actors: pd.Series
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The events with their `until`, and the absences, which cover all the `actors`.

    A tie ends at the next wave that has an answer about its pair, or that one of the two has left. An actor who is
    in no row of a wave was not there; each wave is judged alone, so that no snapshot learns who will come back.
    """
    table, count = edges.table, len(edges.ids)
    rows = pd.concat([events[["source", "target", "time"]].assign(answered=True), edges.untied]).dropna()
    waves = np.unique(rows["time"])
    if len(waves) > MOST_WAVES:
        raise table.error(
            events.index[0], f"its {len(waves):,} times are past the limit of {MOST_WAVES:,} waves."
        )
    source, target, time = (events[name].to_numpy() for name in ("source", "target", "time"))
    keys, until, absences = pair_keys(source, target, count, directed), np.full(len(events), np.nan), []
    places = rows_of(actors, edges.ids)
    for wave, seen in rows.groupby("time"):
        answers, gaps = seen[seen["answered"]], seen[~seen["answered"]]
        real = answers[(answers["source"] != answers["target"]) | edges.two_mode]
        named = [] if edges.two_mode else [answers["target"]]
        present = _marked(count, answers["source"], gaps["source"][gaps["target"] < 0], *named)
        silent = _marked(count, gaps["source"]) & ~_marked(
            count, real["source"], *([] if directed else named)
        )
        unknown = silent[source] | (silent[target] & (not directed))
        pairs = [
            pair_keys(each["source"], each["target"], count, directed)
            for each in (gaps[gaps["target"] >= 0], real)
        ]
        unknown = (unknown | np.isin(keys, pairs[0])) & ~np.isin(keys, pairs[1])
        left = ~present[source] | (~present[target] & (not edges.two_mode))
        until[(time < wave) & np.isnan(until) & (left | ~unknown)] = wave
        gone, mute = np.append(~present, True)[places], np.append(silent, False)[places]
        absences.append(pd.DataFrame({"node": actors.array, "time": wave, "left": gone})[gone | mute])
    if (away := actors[gone]).size:
        table.note(
            f"took as away {counted(len(away), 'actor')} in no row of the last wave: {examples(away)}. To keep "
            "one who was there without ties, add a row with the target 'nobody'."
        )
    if "until" in events:
        table.note("waves say when a tie ends, so its own ends are left out.")
    if (lost := waves[~np.isin(waves, time)]).size:
        table.note(f"found no tie in {counted(len(lost), 'wave')}.")
    return events.assign(until=until), pd.concat(absences)


def _marked(count: int, *places: pd.Series) -> np.ndarray:
    return np.isin(np.arange(count), np.concatenate(places))
