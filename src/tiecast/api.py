"""Each study as one call on a Network: the functions that the workflow's rules call, with no files."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import pandas as pd
from threadpoolctl import threadpool_limits

from tiecast.config.snapshots import SnapshotSettings
from tiecast.config.synthetic import SyntheticSettings
from tiecast.config.validation import validated
from tiecast.dimensions.store import DimensionStore
from tiecast.errors import InputError, NotApplicable
from tiecast.evaluation.conclude import conclude
from tiecast.evaluation.contract import Context, Tables
from tiecast.evaluation.evaluate import evaluate
from tiecast.network.network import Network
from tiecast.network.ready_graph import Dataset
from tiecast.network.snapshots import cut_by
from tiecast.network.synthetic import generate
from tiecast.studies.loading import make_study

Pairs = Iterable[tuple[Any, Any]]
Horizon = str | float | None


@dataclass(frozen=True, eq=False, repr=False)
class StudyResult:
    """`tables` holds what a run writes as CSV files, by the same names."""

    tables: Tables

    @property
    def metrics(self) -> pd.DataFrame:
        return self.tables["metrics"]

    @property
    def predictions(self) -> pd.DataFrame:
        return self.tables["predictions"]

    def __repr__(self) -> str:
        return f"<StudyResult with the tables {', '.join(self.tables)}>"


def predict_behavior(network: Network, *, top: int = 10, seed: int = 0, **settings: Any) -> StudyResult:
    """The `top` labels of each unlabelled actor. `settings` are the config's keys under `behavior`."""
    return _run("behavior", network, settings, seed, top=top)


def predict_ties(
    network: Dataset,
    *,
    transfer_from: Dataset | None = None,
    pairs: Pairs | None = None,
    top: int = 10,
    seed: int = 0,
    **settings: Any,
) -> StudyResult:
    """The likeliest type of each unlabelled tie, and of `pairs` of ids, and a test of `transfer_from`."""
    sources = {} if transfer_from is None else {"source": transfer_from}
    return _run(
        "ties", network, settings | {"transfer_from": tuple(sources)}, seed, top, pairs, sources=sources
    )


def predict_links(
    network: Network,
    *,
    horizon: Horizon = None,
    pairs: Pairs | None = None,
    top: int = 10,
    seed: int = 0,
    **settings: Any,
) -> StudyResult:
    """Each actor's `top` new links within the `horizon` (such as "30d"), and the chances of `pairs` of ids."""
    return _run("links", network, settings, seed, top, pairs, horizon)


def predict_closure(
    network: Network, *, horizon: Horizon = None, top: int = 10, seed: int = 0, **settings: Any
) -> StudyResult:
    """The open triads likeliest to close within the `horizon`."""
    return _run("closure", network, settings, seed, top, horizon=horizon)


def demo_network(seed: int = 0, **settings: Any) -> Network:
    """The demo's generated network. `settings` are the config's keys under `source.synthetic`."""
    return generate(validated(SyntheticSettings, settings), seed)


def _run(
    name: str,
    dataset: Dataset,
    settings: dict[str, Any],
    seed: int,
    top: int,
    pairs: Pairs | None = None,
    horizon: Horizon = None,
    sources: dict[str, Dataset] | None = None,
) -> StudyResult:
    for given in (dataset, *(sources or {}).values()):
        if not isinstance(given, Dataset):
            raise InputError(
                f"A study takes a Network, not a {type(given).__name__}. "
                "Get one from load, read_network, from_pandas, from_networkx or from_scipy."
            )
    if top < 1:
        raise InputError(f"top must be at least 1, not {top}.")
    listed = None
    if isinstance(dataset, Network):
        if horizon is not None or not dataset.cuts:
            dataset = cut_by(dataset, validated(SnapshotSettings, {"horizon": horizon}))
        listed = None if pairs is None else _with_rows(pairs, dataset)
    study = make_study(name, settings, Context(DimensionStore(seed=seed), sources or {}, top))
    if reason := study.blocker(dataset):
        raise NotApplicable(reason)
    # As in the workflow: BLAS's sums depend on how many threads it has.
    with threadpool_limits(1, "blas"):
        return StudyResult(conclude(study, dataset, [evaluate(study, dataset, seed)], seed, listed))


def _with_rows(pairs: Pairs, network: Network) -> pd.DataFrame:
    if isinstance(pairs, pd.DataFrame):
        named = {"source", "target"} <= set(pairs)
        pairs = (pairs[["source", "target"]] if named else pairs).itertuples(index=False, name=None)
    rows = list(pairs)
    if any(isinstance(row, str) or len(row) != 2 for row in rows):
        raise InputError("pairs must be pairs of ids, or a DataFrame with the columns source and target.")
    table = pd.DataFrame(rows, columns=["source", "target"], dtype=object).astype("str")
    return table.assign(**{f"{end}_row": network.ids.get_indexer(table[end]) for end in ("source", "target")})
