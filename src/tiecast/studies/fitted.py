"""The model that a user keeps: it predicts, scores and explains for the network that it is given."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache, cached_property
from html import escape
from importlib.metadata import version
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from threadpoolctl import ThreadpoolController

from tiecast.config.base import Settings
from tiecast.config.snapshots import SnapshotSettings
from tiecast.dimensions.store import DimensionStore
from tiecast.errors import InputError, NotApplicable
from tiecast.models.base import Explanation
from tiecast.models.own import Method, OwnMethod
from tiecast.models.queries import Queries, as_table
from tiecast.models.storage import load_data, read_about, reading_model, save_data
from tiecast.network.network import Network
from tiecast.network.ready_graph import Dataset
from tiecast.network.snapshots import ShortHistory, cut_by, describe_horizon
from tiecast.runtime.cache import per_object
from tiecast.runtime.plain_data import PlainData
from tiecast.runtime.progress import showing_progress
from tiecast.studies.base import Study, actors_of, picked
from tiecast.studies.registry import study_class
from tiecast.studies.selection import Selected, fit_selected

BASELINE = "baseline"
MOST_NEIGHBOURS = 10
_thread_pools = cache(ThreadpoolController)


@contextmanager
def working(title: str) -> Iterator[None]:
    """Show progress, and give BLAS one thread as the workflow does, since its sums depend on how many it has."""
    with showing_progress(title), _thread_pools().limit(limits=1, user_api="blas"):
        yield


def check_top(top: object) -> None:
    if not isinstance(top, Integral) or int(top) < 1:
        raise InputError(f"top must be at least 1, and a whole number, not {top!r}.")


def with_cuts(dataset: Dataset, snapshots: SnapshotSettings) -> Dataset:
    """Cut into intervals, unless it has no times or brings cuts that the settings do not overrule."""
    if not isinstance(dataset, Dataset):
        raise InputError(
            f"A study takes a Network, not a {type(dataset).__name__}. "
            "Get one from load, read_network, from_pandas, from_networkx or from_scipy."
        )
    if not isinstance(dataset, Network):
        return dataset
    if not dataset.timed:
        return cut_by(dataset, snapshots)
    current = dataset.cuts and dataset.cuts[-1] == dataset.events["time"].iloc[-1]
    return dataset if current and snapshots.horizon is None else _cut(dataset, snapshots)


@per_object
def _cut(network: Network, snapshots: SnapshotSettings) -> Network:
    return replace(cut_by(network, snapshots))


@dataclass(frozen=True, eq=False, repr=False)
class FittedModel(PlainData):
    """A chosen, calibrated and fitted model. Get one from `tiecast.fit` or `tiecast.load_model`.

    It holds no network. Each call takes the network to answer for, which may have later events, new actors and
    other row numbers than the one that it was fitted on.

    Attributes:
        study: "behavior", "ties", "links", "closure" or "interactions".
        horizon: how far ahead it looked on the network that it was fitted on, in words, if it looks ahead.
        omissions: what of that network it left out, each with the reason.
        labels: the labels or tie types that it learned.

    Examples:
        >>> import tiecast
        >>> network = tiecast.demo_network(n_actors=150, n_links=1200)
        >>> model = tiecast.fit(network, "links", horizon="60d")
        >>> best = model.predict(network, actors=network.ids[:1], top=3)
        >>> list(best.columns), len(best)
        (['source', 'target', 'probability', 'reason'], 3)
        >>> bool(np.allclose(model.score(network, best[["source", "target"]])["probability"], best["probability"]))
        True
        >>> model.explain(network, best)["reason"].iloc[0]
        'baseline'
    """

    study: str
    settings: Settings
    snapshots: SnapshotSettings
    dimensions: DimensionStore
    selected: Selected
    horizon: str | None = None
    omissions: tuple[tuple[str, str], ...] = ()
    labels: tuple[str, ...] = ()

    @classmethod
    def fit(cls, study: Study, dataset: Dataset, snapshots: SnapshotSettings, seed: int) -> Self:
        """`dataset` has been cut by `snapshots`."""
        if reason := study.blocker(dataset):
            raise NotApplicable(reason)
        selected = fit_selected(study, dataset, seed)
        ahead = isinstance(dataset, Network) and "label" not in study.columns
        horizon = describe_horizon(study.prepared(dataset)) if ahead else None
        omissions, labels = tuple(study.omissions(dataset)), study.labels(dataset)
        return cls(
            study.name,
            study.settings,
            snapshots,
            study.dimensions,
            selected,
            horizon,
            omissions,
            () if labels is None else tuple(labels),
        )

    @property
    def method(self) -> str:
        """The name of the method that won on the validation data."""
        return self.selected.choice.method

    @cached_property
    def question(self) -> Study:
        """The study, with the settings that the model was fitted with."""
        return study_class(self.study)(self.settings, self.dimensions, fitted_labels=self.labels)

    def _given(self, network: Dataset) -> Dataset:
        """Labels do not look ahead, so their studies need no intervals. Only a pace needs a whole one."""
        labelled = "label" in self.question.columns and isinstance(network, Dataset)
        try:
            dataset = network if labelled else with_cuts(network, self.snapshots)
        except ShortHistory:
            if self.question.paced:
                raise
            short = actors_of(network)
            dataset = replace(short, cuts=(short.now,), horizon=self.snapshots.horizon_on(short.clock))
        if caveat := self.question.caveat(dataset):
            warnings.warn(caveat, stacklevel=3)
        return dataset

    def predict(
        self, network: Dataset, *, actors: Iterable[Any] | None = None, top: int = 10
    ) -> pd.DataFrame:
        """The table of `predictions.csv`.

        Args:
            network: the network to predict for.
            actors: the ids of the actors to predict for; all of them by default.
            top: how many predictions to list per actor.
        """
        check_top(top)
        dataset, rows = self._given(network), None
        if actors is not None:
            ids = list(actors) if isinstance(actors, Iterable) and not isinstance(actors, str) else [actors]
            rows = actors_of(dataset).rows_of(ids)
            if (rows < 0).any():
                raise InputError(f"The network has no actor {str(ids[rows.argmin()])!r}.")
            rows = np.unique(rows)
        with working("Predicting"):
            return self.question.predict(dataset, self.selected, rows, top)

    def predict_in_blocks(self, network: Dataset, *, top: int = 10) -> Iterator[pd.DataFrame]:
        """The table of `predict` for all actors, in consecutive blocks, for when it is too long to hold whole."""
        check_top(top)
        blocks = self.question.predict_in_blocks(self._given(network), self.selected, top)
        while True:
            with working("Predicting"):
                block = next(blocks, None)
            if block is None:
                return
            yield block

    def score(self, network: Dataset, queries: Queries) -> pd.DataFrame:
        """The queries in their order, with `probability` added. It is NaN for an actor that the network lacks.

        Args:
            network: the network to answer for.
            queries: ids, as `node, label` for behavior, `source, target, label` for ties, and `source, target`
                for the other studies.
        """
        with working("Scoring"):
            return self.question.score(
                self._given(network), self.selected, as_table(queries, self.question.columns)
            )

    def score_pairs(self, network: Dataset, pairs: Queries) -> pd.DataFrame:
        """The table of `pairs.csv`, for rows of `source, target`."""
        listed = as_table(pairs, ("source", "target"))[["source", "target"]].reset_index(drop=True)
        with working("Scoring"):
            return self.question.score_pairs(self._given(network), self.selected, listed)

    def features(self, network: Dataset, queries: Queries) -> pd.DataFrame:
        """The model's inputs by name, with the index of `queries`, for use in a model of your own."""
        study, table = self.question, as_table(queries, self.question.columns)
        seen = actors_of(study.prepared(self._given(network)))
        examples, rows, _ = study.locate(seen, table)
        with working("Computing features"):
            found = self.selected.features(seen, examples)
        return found.set_axis(rows).reindex(np.arange(len(table))).set_axis(table.index)

    def explain(self, network: Dataset, queries: Queries) -> pd.DataFrame:
        """A row per query and reason, the strongest first, after a row for the baseline.

        A query's `contribution`s add up to the log odds of its probability. `detail` says what is true of the
        query, and `neighbours` names the actors concerned. A query about an unknown actor gets one row of NaN.
        """
        study, table = self.question, as_table(queries, self.question.columns)
        seen = actors_of(study.prepared(self._given(network)))
        examples, rows, columns = study.locate(seen, table)
        unknown = np.setdiff1d(np.arange(len(table)), rows)
        parts = [pd.DataFrame({"query": unknown, "reason": BASELINE, "contribution": np.nan})]
        if len(rows):
            with working("Explaining"):
                parts += _reason_rows(self.selected.explain(seen, examples), seen, rows, columns)
        reasons = pd.concat(parts, ignore_index=True).reindex(columns=[*parts[0], "detail", "neighbours"])
        order = np.lexsort((-reasons["contribution"].abs(), reasons["reason"] != BASELINE, reasons["query"]))
        texts = {name: reasons[name].astype("str").fillna("") for name in ("detail", "neighbours")}
        reasons = reasons.assign(**texts).take(order).reset_index(drop=True)
        asked = table[[name for name in (*study.columns, "time") if name in table]].take(reasons.pop("query"))
        return pd.concat([asked.reset_index(drop=True), reasons], axis=1)

    def save(self, folder: str | PathLike[str]) -> None:
        """Write the model into `folder`, as JSON and NumPy arrays with checksums. It holds no actor's ties."""
        about = {"study": self.study, "method": self.method, "horizon": self.horizon}
        save_data(self, Path(folder), tiecast=version("tiecast"), **about)

    def __repr__(self) -> str:
        return f"<{self.study} model: {self.method}{f', {self.horizon} ahead' if self.horizon else ''}>"

    def _repr_html_(self) -> str:
        left_out = "".join(f"<p>Left out: {escape(what)}. {escape(why)}</p>" for what, why in self.omissions)
        return f"<p><b>{escape(repr(self)[1:-1])}</b></p>{self.selected.choice.table().to_html(index=False)}{left_out}"


def _reason_rows(
    why: Explanation, network: Network, queries: np.ndarray, columns: np.ndarray | None
) -> list[pd.DataFrame]:
    parts = []
    for reason, values in {BASELINE: np.asarray(why.baseline), **why.contributions}.items():
        part = pd.DataFrame({"query": queries, "reason": reason, "contribution": picked(values, columns)})
        if reason in why.details:
            part["detail"] = pd.Series(why.details[reason]).astype("str")
        if concerned := why.neighbours.get(reason):
            found = (concerned(row, 0 if columns is None else columns[row]) for row in range(len(queries)))
            part["neighbours"] = ["; ".join(network.ids.take(actors[:MOST_NEIGHBOURS])) for actors in found]
        parts.append(part)
    return parts


def load_model(folder: str | PathLike[str], *, methods: Iterable[Method | type | str] = ()) -> FittedModel:
    """Open a model that `save`, `tiecast fit` or a run wrote. No code in the folder is run or imported.

    Args:
        folder: the model's folder.
        methods: if a method of your own was chosen, give it here again, since the folder holds only its name.

    Examples:
        >>> import tempfile, tiecast
        >>> network = tiecast.demo_network(n_actors=150, n_links=1200)
        >>> model = tiecast.fit(network, "behavior")
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     model.save(folder)
        ...     loaded = tiecast.load_model(folder)
        >>> loaded.predict(network).equals(model.predict(network))
        True
    """
    with reading_model(path := Path(folder)):
        study_class(read_about(path)["study"])
        if not isinstance(model := load_data(path), FittedModel):
            raise TypeError("it holds something else than a model")
        chosen = model.selected.model
    if not isinstance(chosen, OwnMethod):
        return model
    for own in map(OwnMethod.of, methods):
        if own.name == chosen.name:
            return replace(model, selected=replace(model.selected, model=own))
    raise InputError(
        f"The model in {folder} uses your own method {chosen.name}. Give it again, as `methods` of load_model "
        "or as --method module:Class."
    )
